#pragma once

// Four consecutive entries of a block, as doubles. They take one load, whether the block holds floats or doubles.

#include "instructions/intrinsics.hpp"

#include <cstring>

namespace rbfmap::kernels
{

#ifdef RBFMAP_GPU_BUILD
struct alignas(16) Quad {
  double entries[4];

  RBFMAP_KERNEL double operator[](int k) const { return entries[k]; }
};

RBFMAP_INLINE void add_scaled(Quad &sum, double factor, const Quad &quad)
{
  for (int k = 0; k < 4; ++k) {
    sum.entries[k] += factor * quad[k];
  }
}

template <class Entry>
RBFMAP_INLINE Quad load_quad(const Entry *from)
{
  struct alignas(16) Stored {
    Entry entries[4];
  };
  const Stored stored = *reinterpret_cast<const Stored *>(from);
  return {{stored.entries[0], stored.entries[1], stored.entries[2], stored.entries[3]}};
}

/// For whole sectors that are read once, and should not push the fields out of the cache.
RBFMAP_INLINE Quad stream_quad(const float *from)
{
#ifdef __CUDA_ARCH__
  const float4 stored = __ldcs(reinterpret_cast<const float4 *>(from));
  return {{stored.x, stored.y, stored.z, stored.w}};
#else
  return load_quad(from);
#endif
}

RBFMAP_INLINE Quad stream_quad(const double *from)
{
  return load_quad(from);
}
#else
// An alias declaration would drop the attribute.
typedef double Quad __attribute__((vector_size(32)));

template <class Entry>
inline Quad load_quad(const Entry *from)
{
  return Quad{from[0], from[1], from[2], from[3]};
}

inline void store_quad(double *to, const Quad &quad)
{
  std::memcpy(to, &quad, sizeof(quad));
}

/// It also requests the entries 2 KiB ahead. The CPU's own prefetcher stops at every page, and while a field is
/// gathered.
template <class Entry>
inline Quad stream_quad(const Entry *from)
{
  prefetch(reinterpret_cast<const char *>(from) + 2048);
  return load_quad(from);
}
#endif

} // namespace rbfmap::kernels
