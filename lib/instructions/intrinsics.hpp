#pragma once

// What kernels do with other instructions on each executor. Another GPU gets the portable forms.

#include <rbfmap/parallel/config.hpp>

#include <cmath>

#ifdef __CUDACC__
/// Precedes a template that calls host code when the host calls it.
#define RBFMAP_HOST_OR_KERNEL RBFMAP_PRAGMA(nv_exec_check_disable)
#else
#define RBFMAP_HOST_OR_KERNEL
#endif

#ifdef RBFMAP_GPU_CODE
#define RBFMAP_GPU_UNROLL(count) RBFMAP_PRAGMA(unroll count)
#else
#define RBFMAP_GPU_UNROLL(count)
#endif

namespace rbfmap
{

/// A GPU's thread waits for a load only where it uses the value, so a short loop should start so many first.
#ifdef __CUDACC__
inline constexpr int loads_abreast = 4;
#else
inline constexpr int loads_abreast = 1;
#endif

/// The length of a short loop whose body checks its own index. A GPU takes the most, so that it can unroll the loop.
RBFMAP_INLINE int padded_length([[maybe_unused]] int length, [[maybe_unused]] int most)
{
#ifdef RBFMAP_GPU_BUILD
  return most;
#else
  return length;
#endif
}

template <class Integer>
RBFMAP_INLINE int trailing_zeros(Integer value)
{
#ifdef __CUDA_ARCH__
  return (sizeof(value) > 4 ? __ffsll(static_cast<long long>(value)) : __ffs(static_cast<int>(value))) - 1;
#else
  return sizeof(value) > 4 ? __builtin_ctzll(value) : __builtin_ctz(static_cast<unsigned>(value));
#endif
}

/// 1 or 0. A CPU branches for it, and so runs ahead on its guess in place of waiting for the condition.
RBFMAP_INLINE int guessed(bool holds)
{
#ifdef RBFMAP_GPU_BUILD
  return holds ? 1 : 0;
#else
  int result = 0;
  if (holds) {
    result = 1;
    asm volatile("" : "+r"(result));
  }
  return result;
#endif
}

RBFMAP_INLINE double inverse_root(double value)
{
#ifdef __CUDA_ARCH__
  return rsqrt(value);
#else
  return 1 / std::sqrt(value);
#endif
}

/// For a value between 1e-300 and 1e300.
RBFMAP_INLINE double plain_root(double value)
{
#ifdef __CUDA_ARCH__
  double inverse = 0; // good to 20 bits; each step adds as many
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(value));
  const double half = 0.5 * inverse;
  double root = value * inverse;
  root = fma(fma(-root, root, value), half, root);
  return fma(fma(-root, root, value), half, root);
#else
  return std::sqrt(value);
#endif
}

/// The same for the magnitude of b. A GPU's own division also pays for the extremes of the range.
RBFMAP_INLINE double plain_quotient(double a, double b)
{
#ifdef __CUDA_ARCH__
  double inverse = 0; // good to 20 bits; the cubic step triples them
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
  const double error = fma(-b, inverse, 1.0);
  const double estimate = a * inverse;
  return fma(estimate, fma(error, error, error), estimate);
#else
  return a / b;
#endif
}

/// Reads what other threads may be changing by atomic operations.
template <class Integer>
RBFMAP_INLINE Integer peek(const Integer *address)
{
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile Integer *>(address);
#else
  return __atomic_load_n(address, __ATOMIC_RELAXED);
#endif
}

/// Requests a line of the cache.
RBFMAP_INLINE void prefetch(const void *address)
{
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#else
  __builtin_prefetch(address);
#endif
}

} // namespace rbfmap
