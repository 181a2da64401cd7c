#pragma once

// Four consecutive entries of a block, as doubles. They take one load, whatever type the block holds.

#include "instructions/intrinsics.hpp"

#include <cstring>

namespace rbfmap::kernels
{

#ifdef RBFMAP_GPU_BUILD
/// Entries as they lie in memory.
template <class Entry, int Count>
struct alignas(min<int>(Count * sizeof(Entry), 16)) Stored {
  Entry entries[Count];

  RBFMAP_KERNEL static Stored load(const Entry *from) { return *reinterpret_cast<const Stored *>(from); }

  RBFMAP_KERNEL Entry operator[](int k) const { return entries[k]; }
  RBFMAP_KERNEL Entry &operator[](int k) { return entries[k]; }
};

using Quad = Stored<double, 4>;

/// Of the entries of some quads.
using QuadSum = double;

RBFMAP_INLINE Quad operator*(const Quad &a, const Quad &b)
{
  return {{a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}};
}

RBFMAP_INLINE void add_scaled(Quad &sum, double factor, const Quad &quad)
{
  for (int k = 0; k < 4; ++k) {
    sum[k] += factor * quad[k];
  }
}

RBFMAP_INLINE void add_products(QuadSum &sum, const Quad &a, const Quad &b)
{
  for (int k = 0; k < 4; ++k) {
    sum = fma(a[k], b[k], sum);
  }
}

RBFMAP_INLINE double total_of(QuadSum sum)
{
  return sum;
}

template <class Entry>
RBFMAP_INLINE Quad load_quad(const Entry *from)
{
  const auto stored = Stored<Entry, 4>::load(from);
  const auto wide = [&](int k) { return static_cast<double>(stored[k]); };
  return {{wide(0), wide(1), wide(2), wide(3)}};
}

RBFMAP_INLINE void store_quad(double *to, const Quad &quad)
{
  *reinterpret_cast<Quad *>(to) = quad;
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
using QuadSum = Quad;

inline void add_scaled(Quad &sum, double factor, const Quad &quad)
{
  sum += factor * quad;
}

inline void add_products(QuadSum &sum, const Quad &a, const Quad &b)
{
  sum += a * b;
}

inline double total_of(const QuadSum &sum)
{
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

template <class Entry>
inline Quad load_quad(const Entry *from)
{
  return Quad{from[0], from[1], from[2], from[3]};
}

inline Quad load_quad(const std::int16_t *from)
{
  typedef std::int32_t Integers __attribute__((vector_size(16)));
  return __builtin_convertvector(Integers{from[0], from[1], from[2], from[3]}, Quad);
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
