#include "api/executors.hpp"

#include "api/modules.hpp"
#include "base/failure.hpp"
#include "base/kinds.hpp"
#include "distributed/sharing.hpp"
#include "executors/cpu/cpu_backend.hpp"
#include "executors/cpu/device_pointers.hpp"
#include "executors/cpu/forks.hpp"

#include <rbfmap/basis/table.h>
#include <rbfmap/system.hpp>

#include <dlfcn.h>
#include <omp.h>

#include <cstdlib>

namespace rbfmap
{
namespace
{

struct CudaModule {
  MakeCudaBackend *make = nullptr;
  std::string failure;
  int forks = fork_count();

  CudaModule()
  {
    const std::filesystem::path module_path = module_folder() / "librbfmap_cuda.so";
    std::error_code ignored;
    if (!std::filesystem::exists(module_path, ignored)) {
      failure = fmt::format("There is no {}. Build rbfmap where the CUDA toolkit's nvcc is on the PATH.",
                            module_path.string());
    } else if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
      failure = "The NVIDIA driver (libcuda.so.1) is not installed. Run on a machine with a GPU and its driver.";
    } else if (void *module = dlopen(module_path.c_str(), RTLD_NOW | RTLD_LOCAL); module != nullptr) {
      make = reinterpret_cast<MakeCudaBackend *>(dlsym(module, "rbfmap_make_cuda_backend"));
      failure = fmt::format("{} is not rbfmap's CUDA module. Install rbfmap again.", module_path.string());
    } else {
      failure = fmt::format("The CUDA module does not load: {}. Put the CUDA toolkit's libraries on LD_LIBRARY_PATH.",
                            dlerror());
    }
  }
};

/// 0 leaves it to OpenMP. Ranks on one machine share its cores, unless the user has set a count.
int threads_for(const Options &options)
{
  const int share = options.communicator ? min(share_of_cores(*options.communicator), omp_get_max_threads()) : 0;
  return options.n_threads.value_or(std::getenv("OMP_NUM_THREADS") != nullptr ? 0 : share);
}

std::unique_ptr<Backend> make_cuda_backend(const Options &options, int threads)
{
  static const CudaModule module;
  if (module.make == nullptr) {
    throw Error(ErrorCode::ExecutorUnavailable, module.failure);
  }
  if (module.forks != fork_count()) {
    fail(ErrorCode::ExecutorUnavailable,
         "This process was forked from one that uses CUDA. Start it afresh, as Python's "
         "method \"spawn\" does.");
  }
  std::unique_ptr<Backend> backend(module.make(RBFMAP_VERSION, options.gpu_device_id.value_or(-1),
                                               options.communicator ? options.communicator->place_on_node().rank : -1,
                                               has_forked() ? 1 : threads));
  if (is_global(options.method)) { // it throws here if its libraries are missing
    const Visit visit(*backend);
    backend->dense();
  }
  return backend;
}

ExecutorKind requested_executor(const Options &options)
{
  const char *variable = std::getenv("RBFMAP_EXECUTOR");
  if (options.executor != ExecutorKind::Auto || variable == nullptr || *variable == '\0') {
    return options.executor;
  }
  try {
    Options parsed;
    parsed.set("executor", variable);
    return parsed.executor;
  } catch (const Error &error) {
    fail(error.code(), "In the environment variable RBFMAP_EXECUTOR: {}", error.what());
  }
}

std::unique_ptr<Backend> choose_backend(const Options &options, int threads)
{
  const ExecutorKind executor = requested_executor(options);
  const bool cpu_only = options.custom_basis != nullptr && options.custom_basis->has_cuda == 0;
  if (cpu_only && executor == ExecutorKind::Cuda) {
    fail(ErrorCode::ExecutorUnavailable,
         "The custom basis function has no GPU code. Compile it with nvcc, or set \"executor: cpu\".");
  }
  if (executor != ExecutorKind::Cpu && !cpu_only) {
    try {
      return make_cuda_backend(options, threads);
    } catch (const Error &error) {
      if (error.code() != ErrorCode::ExecutorUnavailable) {
        throw;
      }
      if (executor == ExecutorKind::Cuda) {
        fail(error.code(), "The cuda executor is not available. {} Or set \"executor: cpu\".", error.what());
      }
    }
  }
  return make_cpu_backend(threads);
}

} // namespace

std::unique_ptr<Backend> make_backend(const Options &options)
{
  std::unique_ptr<Backend> backend = choose_backend(options, threads_for(options));
  if (options.communicator) {
    backend->sharers = count_sharers(*options.communicator, backend->memory_name());
  }
  return backend;
}

bool is_small(const Options &options, const Mesh &source, const Mesh &target)
{
  // From the suite "small" of the benchmarks, for both meshes together.
  const Index threads = options.n_threads.value_or(omp_get_max_threads());
  const Index most = is_global(options.method) ? 1000 : threads > 1 ? 4500 : 3000;
  const auto is_plain = [](const Mesh &mesh) {
    return !mesh.coordinates.empty() && mesh.cells.empty() && !mesh.subset &&
           memory_kind(mesh.coordinates.data()) == MemoryKind::Host;
  };
  return requested_executor(options) == ExecutorKind::Auto && !options.gpu_device_id && !options.communicator &&
         is_plain(source) && is_plain(target) &&
         std::ssize(source.coordinates) + std::ssize(target.coordinates) <= most * source.dimensions;
}

ExecutorStatus executor_status(ExecutorKind executor)
{
  const detail::FloatingPointScope environment;
  try {
    const auto backend =
        executor == ExecutorKind::Cuda ? make_cuda_backend({}, 0) : make_backend({.executor = executor});
    return {true, backend->description()};
  } catch (const Error &error) {
    return {false, error.what()};
  }
}

std::string_view version()
{
  return RBFMAP_VERSION;
}

} // namespace rbfmap
