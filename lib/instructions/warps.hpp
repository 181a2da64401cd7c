#pragma once

// What the 32 threads of a GPU's warp do together. For a tensor core they form eight groups of four.

#include <rbfmap/parallel/config.hpp>

#ifdef RBFMAP_GPU_CODE

namespace rbfmap::kernels::warp
{

__device__ inline int lane()
{
  return static_cast<int>(threadIdx.x % 32);
}

__device__ inline int group()
{
  return static_cast<int>(threadIdx.x % 32 / 4);
}

__device__ inline int member()
{
  return static_cast<int>(threadIdx.x % 4);
}

template <class T>
__device__ T from_lane(T value, int lane)
{
  return __shfl_sync(~0U, value, lane);
}

__device__ inline bool any(bool holds)
{
  return __any_sync(~0U, holds) != 0;
}

template <class Combine>
__device__ double over_group(double value, const Combine &combine)
{
  value = combine(value, __shfl_xor_sync(~0U, value, 1));
  return combine(value, __shfl_xor_sync(~0U, value, 2));
}

/// Adds the product of an 8 × 4 and a 4 × 8 matrix. A thread has entry (group, member) of the first, entry (member,
/// group) of the second, and the sums (group, 2 member) and (group, 2 member + 1). It needs compute capability 8.0.
__device__ inline void add_product([[maybe_unused]] double &even, [[maybe_unused]] double &odd,
                                   [[maybe_unused]] double a, [[maybe_unused]] double b)
{
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(even), "+d"(odd)
      : "d"(a), "d"(b));
#endif
}

} // namespace rbfmap::kernels::warp

#endif

namespace rbfmap::kernels
{

/// As `Team::sum`, of the indices for which something holds. A warp needs one vote for 32 of them.
template <class Holds>
RBFMAP_INLINE int count_in_team(int count, const Holds &holds)
{
  int total = 0;
#ifdef RBFMAP_GPU_CODE
  for (int first = 0; first < count; first += 32) {
    total += __popc(__ballot_sync(~0U, first + warp::lane() < count && holds(first + warp::lane())));
  }
#else
  for (int i = 0; i < count; ++i) {
    total += holds(i) ? 1 : 0;
  }
#endif
  return total;
}

} // namespace rbfmap::kernels
