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

struct CudaModule {
  MakeGpuBackend *make = nullptr;
  std::string failure;
  int forks = fork_count();

  CudaModule()
  {
    const std::filesystem::path module_path = folder / "librbfmap_cuda.so";
    std::error_code ignored;
    if (!std::filesystem::exists(module_path, ignored)) {
      failure = fmt::format("There is no {}. Build rbfmap where the CUDA toolkit's nvcc is on the PATH.",
                            module_path.string());
    } else if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
      failure = "The NVIDIA driver (libcuda.so.1) is not installed. Run on a machine with a GPU and its driver.";
    } else if (void *module = dlopen(module_path.c_str(), RTLD_NOW | RTLD_LOCAL); module != nullptr) {
      make = reinterpret_cast<MakeGpuBackend *>(dlsym(module, "rbfmap_make_cuda_backend"));
      failure = fmt::format("{} is not rbfmap's CUDA module. Install rbfmap again.", module_path.string());
    } else {
      failure = fmt::format("The CUDA module does not load: {}. Put the CUDA toolkit's libraries on LD_LIBRARY_PATH.",
                            dlerror());
    }
  }
};

} // namespace

MakeGpuBackend &load_cuda_module()
{
  static const CudaModule module;
  if (module.make == nullptr) {
    throw Error(ErrorCode::ExecutorUnavailable, module.failure);
  }
  if (module.forks != fork_count()) {
    fail(ErrorCode::ExecutorUnavailable,
         "This process was forked from one that uses CUDA. Start it afresh, as Python's method \"spawn\" does.");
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
