#include "executors/modules.hpp"

#include "base/failure.hpp"
#include "executors/cpu/forks.hpp"

#include <rbfmap/communicator.hpp>

#include <dlfcn.h>

#include <filesystem>
#include <mutex>

namespace rbfmap
{
namespace
{

std::filesystem::path find_folder()
{
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&find_folder), &self);
  std::error_code ignored;
  return std::filesystem::weakly_canonical(self.dli_fname != nullptr ? self.dli_fname : "", ignored).parent_path();
}

/// The library's folder is found on loading, since its path may be relative and the host may change directory.
const std::filesystem::path folder = find_folder();

struct GpuModule {
  MakeGpuBackend *make = nullptr;
  std::string failure;
  int forks = fork_count;

  explicit GpuModule(const ExecutorRow &row)
  {
    const std::string path = folder / fmt::format("librbfmap_{}.so", row.name);
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) {
      failure = fmt::format("There is no {}. Build rbfmap where the {} toolkit's {} is on the PATH.", path,
                            row.platform, row.compiler);
    } else if (dlopen(row.driver, RTLD_LAZY) == nullptr) {
      failure = fmt::format("The {} driver ({}) is not installed. Run on a machine with a GPU and its driver.",
                            row.vendor, row.driver);
    } else if (void *module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); module != nullptr) {
      make = reinterpret_cast<MakeGpuBackend *>(dlsym(module, fmt::format("rbfmap_make_{}_backend", row.name).c_str()));
      failure = fmt::format("{} is not rbfmap's {} module. Install rbfmap again.", path, row.platform);
    } else {
      failure = fmt::format("The {0} module does not load: {1}. Put the {0} toolkit's libraries on LD_LIBRARY_PATH.",
                            row.platform, dlerror());
    }
  }
};

} // namespace

MakeGpuBackend &load_module(const ExecutorRow &row)
{
  static std::array<std::once_flag, std::size(executors)> once;
  static std::array<std::optional<GpuModule>, std::size(executors)> modules;
  std::call_once(once[&row - executors], [&] { modules[&row - executors].emplace(row); });
  const GpuModule &module = *modules[&row - executors];
  if (module.make == nullptr) {
    throw Error(ErrorCode::ExecutorUnavailable, module.failure);
  }
  if (module.forks != fork_count) {
    fail(ErrorCode::ExecutorUnavailable,
         "This process was forked from one that uses {}. Start it afresh, as Python's method \"spawn\" does.",
         row.platform);
  }
  return *module.make;
}

std::shared_ptr<Communicator> communicator_from_fortran(int handle)
{
  const std::filesystem::path path = folder / "librbfmap_mpi.so";
  void *module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *entry = module != nullptr ? dlsym(module, "rbfmap_make_communicator") : nullptr;
  if (entry == nullptr) {
    fail(ErrorCode::ExecutorUnavailable,
         "The MPI module does not load: {}. Build rbfmap where MPI is installed, with -DRBFMAP_MPI=ON.", dlerror());
  }
  return std::shared_ptr<Communicator>(reinterpret_cast<Communicator *(*)(int)>(entry)(handle));
}

} // namespace rbfmap
