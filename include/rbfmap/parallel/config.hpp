#pragma once

#include <cstdint>

#ifdef __CUDACC__
/// Marks a lambda or function that kernels call.
#define RBFMAP_KERNEL __host__ __device__
/// Launches compiled by nvcc can do more than the others, so the two must not share symbols.
#ifdef RBFMAP_CUDA_ONLY
#define RBFMAP_LAUNCHES cuda_launches
#else
#define RBFMAP_LAUNCHES dual_launches
#endif
#else
#define RBFMAP_KERNEL
#define RBFMAP_LAUNCHES host_launches
#endif

#define RBFMAP_INLINE RBFMAP_KERNEL inline
#define RBFMAP_PRAGMA(text) _Pragma(#text)

#ifdef __CUDACC__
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
