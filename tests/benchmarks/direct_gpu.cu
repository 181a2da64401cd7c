#include "base/hash.hpp"
#include "direct.hpp"
#include "support/array.hpp"

#include <cusolverDn.h>

#include <optional>

using namespace rbfmap;
using detail::cuda::check;

namespace
{

/// cuSOLVER's Cholesky factorisation alone, with its memory in place.
double bare_potrf_ms(Index n)
{
  const Executor exec = cuda_executor();
  const Index stride = round_up<Index>(n, 16);
  cusolverDnHandle_t handle = nullptr;
  cusolverDnCreate(&handle);
  double *a = nullptr;
  check(cudaMalloc(&a, n * stride * sizeof(double)), "allocate");
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  cusolverDnXpotrf_bufferSize(handle, nullptr, CUBLAS_FILL_MODE_LOWER, n, CUDA_R_64F, a, stride, CUDA_R_64F,
                              &device_bytes, &host_bytes);
  Array device(exec, std::vector<char>(device_bytes));
  Array info(exec, std::vector<int>{-1});
  std::vector<char> host(host_bytes);
  const auto entry = [=] RBFMAP_KERNEL(Index i, Index j) {
    a[i + stride * j] = (i == j ? n : 0) + scramble(static_cast<std::uint32_t>(i * j)) * 0x1p-32;
  };
  const auto fill = [&] {
    parallel_for(exec, "fill", Range2D(n, n), entry);
    synchronize(exec);
  };
  const double both = median_ms(3, [&] {
    fill();
    const auto status = cusolverDnXpotrf(handle, nullptr, CUBLAS_FILL_MODE_LOWER, n, CUDA_R_64F, a, stride, CUDA_R_64F,
                                         device.data(), device_bytes, host.data(), host_bytes, info.data());
    if (status != CUSOLVER_STATUS_SUCCESS || info.read()[0] != 0) {
      throw std::runtime_error("Xpotrf failed");
    }
  });
  const double result = both - median_ms(3, fill);
  cudaFree(a);
  cusolverDnDestroy(handle);
  return result;
}

double free_megabytes()
{
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "query free memory");
  return static_cast<double>(free) / 1e6;
}

} // namespace

void benchmark_direct()
{
  const DirectCase problem(30000, ExecutorKind::Cuda);
  problem.compare_with("cupy");
  std::optional<Mapping> mapping;
  print_row("set-up", median_set_up_ms(5, mapping, problem.meshes, problem.options), "ms", "bare Xpotrf",
            bare_potrf_ms(30000));
  for (const int components : {1, 3}) {
    const auto input = workloads::noise(components * 30000);
    auto output = input;
    print_row("each further map, " + std::to_string(components) + " component(s)",
              median_ms(11, [&] { mapping->map(input, output, components); }), "ms", "target", components == 1 ? 5 : 6);
  }
}

void benchmark_direct_large()
{
  const DirectCase problem(60000, ExecutorKind::Cuda);
  const double matrix = 60000.0 * 60000 * sizeof(double) / 1e6;
  const double before = free_megabytes();
  Mapping mapping = problem.set_up();
  const double error = workloads::rms_difference(mapping.map(problem.values), problem.exact);
  std::printf("sphere 60000: set-up %.3g s, RMS error %.2g\n", mapping.report().setup_seconds, error);
  print_row("peak memory", static_cast<double>(mapping.report().peak_memory_bytes) / 1e6, "MB", "the matrix", matrix);
  print_row("memory held, by the driver's count", before - free_megabytes(), "MB", "the matrix", matrix);
}
