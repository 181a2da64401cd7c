#include "executors/modules.hpp"

#include "base/failure.hpp"
#include "executors/cpu/forks.hpp"

#include <rbfmap/communicator.hpp>

#include <dlfcn.h>

#include <filesystem>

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

/// Found on loading, since the path may be relative and the host may change its directory later.
const std::filesystem::path folder = find_folder();

struct GpuModule {
  MakeGpuBackend *make = nullptr;
  std::string failure;
  int forks = fork_count();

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

template <std::size_t Row = 0>
const GpuModule &module_of(const ExecutorRow &row)
{
  if constexpr (Row + 1 < std::size(executors)) {
    if (&row != &executors[Row]) {
      return module_of<Row + 1>(row);
    }
  }
  static const GpuModule module(row);
  return module;
}

} // namespace

MakeGpuBackend &load_module(const ExecutorRow &row)
{
  const GpuModule &module = module_of(row);
  if (module.make == nullptr) {
    throw Error(ErrorCode::ExecutorUnavailable, module.failure);
  }
  if (module.forks != fork_count()) {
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
