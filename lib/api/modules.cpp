#include "api/modules.hpp"

#include "base/failure.hpp"

#include <rbfmap/communicator.hpp>

#include <dlfcn.h>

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

} // namespace

const std::filesystem::path &module_folder()
{
  return folder;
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
