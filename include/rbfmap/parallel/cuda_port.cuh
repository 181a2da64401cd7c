#pragma once

// All that the parallel-for layer needs to know of CUDA, apart from the launches in cuda.cuh.

#include <cstdint>
#include <type_traits>

#define RBFMAP_KERNEL __host__ __device__
#define RBFMAP_GPU_BUILD
#define RBFMAP_GPU_LAUNCHES <rbfmap/parallel/cuda.cuh>
#ifdef __CUDA_ARCH__
#define RBFMAP_GPU_CODE
#endif

// RBFMAP_CUDA_ONLY spares nvcc the host's loops, in sources that are compiled once per executor.
#ifdef RBFMAP_CUDA_ONLY
#define RBFMAP_GPU_ONLY "RBFMAP_CUDA_ONLY"
#define RBFMAP_LAUNCHES cuda_launches
#else
#define RBFMAP_LAUNCHES dual_launches
#endif

namespace rbfmap::detail::cuda
{

__device__ inline int rank()
{
  return threadIdx.x;
}

__device__ inline int size()
{
  return blockDim.x;
}

__device__ inline void barrier()
{
  __syncthreads();
}

/// The value of the thread whose number in the warp differs in these bits.
__device__ inline double swap(double value, int bits)
{
  return __shfl_xor_sync(~0U, value, bits);
}

template <bool Larger, class T>
__device__ T atomic_extreme(T *target, T value)
{
  if constexpr (std::is_same_v<T, double>) {
    auto *bits = reinterpret_cast<unsigned long long *>(target);
    unsigned long long seen = *static_cast<volatile unsigned long long *>(bits);
    while (Larger ? __longlong_as_double(seen) < value : value < __longlong_as_double(seen)) {
      const unsigned long long expected = seen;
      seen = atomicCAS(bits, expected, __double_as_longlong(value));
      if (seen == expected) {
        break;
      }
    }
    return __longlong_as_double(seen);
  } else {
    using Wide = std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>;
    using Word = std::conditional_t<sizeof(T) == 8, Wide, T>;
    auto *word = reinterpret_cast<Word *>(target);
    return Larger ? atomicMax(word, static_cast<Word>(value)) : atomicMin(word, static_cast<Word>(value));
  }
}

template <class T>
__device__ T atomic_add(T *target, T value)
{
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return atomicAdd(reinterpret_cast<unsigned long long *>(target), static_cast<unsigned long long>(value));
  } else {
    return atomicAdd(target, value);
  }
}

} // namespace rbfmap::detail::cuda

namespace rbfmap::detail
{
namespace gpu = cuda;
}
