#pragma once

#include <cstdint>

// A GPU's compiler selects its port, which defines RBFMAP_GPU_BUILD. Where it emits the GPU's code, it also defines
// RBFMAP_GPU_CODE.
#ifdef __CUDACC__
#include <rbfmap/parallel/cuda_port.cuh>
#else
/// Marks a lambda or function that kernels call.
#define RBFMAP_KERNEL
/// Launches compiled for a GPU can do more than the others, so the two must not share symbols.
#define RBFMAP_LAUNCHES host_launches
#endif

#define RBFMAP_INLINE RBFMAP_KERNEL inline
#define RBFMAP_PRAGMA(text) _Pragma(#text)

#ifdef RBFMAP_GPU_BUILD
#define RBFMAP_SIMD(...)
#else
/// Vectorises the next loop on the CPU, with the clauses of `omp simd`. On a GPU the loop is one thread's.
#define RBFMAP_SIMD(...) RBFMAP_PRAGMA(omp simd __VA_ARGS__)
#endif

namespace rbfmap
{

/// 64 bits, because the square of 46,341 overflows an int.
using Index = std::int64_t;

template <class T>
RBFMAP_INLINE constexpr T min(T a, T b)
{
  return b < a ? b : a;
}

template <class T>
RBFMAP_INLINE constexpr T max(T a, T b)
{
  return a < b ? b : a;
}

template <class T>
RBFMAP_INLINE constexpr T divide_up(T value, T divisor)
{
  return (value + divisor - 1) / divisor;
}

template <class T>
RBFMAP_INLINE constexpr T round_up(T value, T multiple)
{
  return divide_up(value, multiple) * multiple;
}

} // namespace rbfmap
