#pragma once

#include <rbfmap/error.hpp>
#include <rbfmap/parallel/config.hpp>

#include <omp.h>

#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

struct CUstream_st;

namespace rbfmap
{

/// The vector instructions that CPU kernels are compiled for.
enum class Vectors { Baseline, Avx2, Avx512 };

/// The widest vectors that this processor has, or that RBFMAP_VECTORS allows.
inline Vectors best_vectors()
{
  Vectors best = Vectors::Baseline;
#if defined(__x86_64__) && !defined(RBFMAP_GPU_BUILD)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    best = wide ? Vectors::Avx512 : Vectors::Avx2;
  }
#endif
  const char *variable = std::getenv("RBFMAP_VECTORS");
  const std::string_view limit = variable == nullptr ? "" : variable;
  if (limit.empty() || limit == "avx512") {
    return best;
  }
  if (limit == "avx2" || limit == "baseline") {
    return limit == "avx2" && best != Vectors::Baseline ? Vectors::Avx2 : Vectors::Baseline;
  }
  throw Error(ErrorCode::InvalidOption, "The environment variable RBFMAP_VECTORS is \"" + std::string(limit) +
                                            "\". Set it to baseline, avx2 or avx512, or unset it.");
}

/// Where launches run. Make one with `cpu_executor` or `cuda_executor`; one thread uses it at a time.
struct Executor {
  int threads = 1;
  Vectors vectors = Vectors::Baseline;

  CUstream_st *stream = nullptr;
  std::shared_ptr<void> workspace{}; ///< device memory for scans
  int multiprocessors = 0;
  int shared_memory = 0; ///< the most that one block can have

  /// If set, the launching thread calls it every few microseconds of a CPU loop. It may throw to end the loop.
  const std::function<void()> *poll = nullptr;

  [[nodiscard]] bool is_gpu() const { return multiprocessors > 0; }
  [[nodiscard]] bool is_cuda() const { return is_gpu(); }

  /// How many threads of a team step together, and so should read neighbouring addresses.
  [[nodiscard]] int lanes() const { return is_gpu() ? 32 : 1; }

  /// So many independent tasks fill the executor several times over.
  [[nodiscard]] Index ample_tasks() const { return is_gpu() ? Index{8192} * multiprocessors : 1024; }
};

/// OpenMP threads; 0 means as many as OpenMP offers the caller.
inline Executor cpu_executor(int threads = 0)
{
  return {.threads = threads > 0 ? threads : omp_get_max_threads(), .vectors = best_vectors()};
}

} // namespace rbfmap
