#pragma once

#include <rbfmap/parallel/config.hpp>

#include <cstddef>
#include <type_traits>

namespace rbfmap
{

/// The indices from 0 up to an extent along each axis. The first index is the contiguous one.
template <int Rank>
struct Range {
  Index extent[Rank];
  /// About how many nanoseconds one call of the body takes on a CPU. Threads start only where they pay.
  Index cost = 1;

  template <class... Extents>
  explicit Range(Extents... extents) requires(sizeof...(Extents) == Rank && (std::is_integral_v<Extents> && ...))
      : extent{max<Index>(static_cast<Index>(extents), 0)...}
  {
  }

  [[nodiscard]] Range costing(Index nanoseconds) const
  {
    Range result = *this;
    result.cost = max<Index>(nanoseconds, 1);
    return result;
  }

  [[nodiscard]] Index size() const
  {
    Index product = 1;
    for (const Index length : extent) {
      product *= length;
    }
    return product;
  }

  /// The extent along an axis, which is 1 beyond the rank.
  [[nodiscard]] RBFMAP_KERNEL Index along(int axis) const { return axis < Rank ? extent[axis] : 1; }
};

using Range1D = Range<1>;
using Range2D = Range<2>;
using Range3D = Range<3>;

/// The indices listed in an array in the executor's memory.
template <class Integer>
struct Subset {
  const Integer *indices;
  Index count;
  Index cost = 1; ///< as in `Range`
};

template <class Integer>
Subset(const Integer *, Index) -> Subset<Integer>;

/// One running index, split into its parts by division: no thread idles.
struct Flat {
};

/// A grid of tiles of at most 1024 indices: no division, but threads idle where a tile overhangs the range.
struct Tiled {
  int x = 32;
  int y = 8;
  int z = 1;
};

/// How many bytes of scratch memory a team needs. Add the arrays in the order in which the kernel takes them.
struct ScratchSize {
  std::size_t bytes = 0;

  /// Arrays start on cache lines on a CPU, and on 16-byte loads on a GPU.
  static constexpr std::size_t alignment = 64;

  template <class T>
  [[nodiscard]] RBFMAP_KERNEL constexpr ScratchSize add(Index count) const
  {
    return {bytes + round_up(static_cast<std::size_t>(count) * sizeof(T), alignment)};
  }
};

/// `count` independent teams.
struct TeamRange {
  Index count = 0;
  ScratchSize scratch{};
  int threads = 128;  ///< per team on a GPU: a multiple of 32, up to 256. On a CPU a team is one thread.
  Index cost = 10000; ///< per team, as in `Range`
};

// Operations for reductions.

struct Sum {
  template <class T>
  RBFMAP_KERNEL T operator()(T a, T b) const
  {
    return a + b;
  }
};

struct Min {
  template <class T>
  RBFMAP_KERNEL T operator()(T a, T b) const
  {
    return min(a, b);
  }
};

struct Max {
  template <class T>
  RBFMAP_KERNEL T operator()(T a, T b) const
  {
    return max(a, b);
  }
};

namespace detail
{

/// Calls a body with as many indices as the range has axes.
template <int Rank, class Body>
RBFMAP_INLINE void call(const Body &body, Index i, Index j, Index k)
{
  if constexpr (Rank == 2) {
    body(i, j);
  } else {
    body(i, j, k);
  }
}

template <class Integer, class Body>
struct OverSubset {
  const Integer *indices;
  Body body;

  RBFMAP_KERNEL void operator()(Index i) const { body(static_cast<Index>(indices[i])); }
};

} // namespace detail
} // namespace rbfmap
