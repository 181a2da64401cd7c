#pragma once

// A narrow block holds its weights as floats. What rounding takes from a row is applied to the linear function through
// four of the cluster's centres, its corners, and is stored as four more floats. So the rounding acts only on what that
// function leaves of a field. Linear fields stay exact, and the block is still one matrix with an exact transpose.
// Any other field changes by about 3e-8 of what that function leaves of it.

#include "clusters/cluster_kernels.hpp"
#include "instructions/intrinsics.hpp"

#include <cstring>

namespace rbfmap::kernels
{

/// The nearest number with a float's digits. GCC 12 drops a conversion to float and back when it vectorises.
RBFMAP_INLINE double round_to_float(double value)
{
  constexpr std::uint64_t last = std::uint64_t{1} << 29;
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof(bits));
  bits = (bits + last / 2) & ~(last - 1);
  memcpy(&value, &bits, sizeof(bits));
  return value;
}

/// Barycentric coordinates in the simplex of a cluster's corners, which may be flat.
class Simplex
{
public:
  RBFMAP_KERNEL explicit Simplex(Point first) : first_(first) {}

  /// The part of a point's offset that the first edges leave, and its multiples of their perpendicular parts.
  RBFMAP_KERNEL Point reduce(Point point, int edges, double *parts) const
  {
    Point rest = point - first_;
    for (int k = 0; k < edges; ++k) {
      parts[k] = dot(rest, edges_[k]) * per_square_[k];
      rest = rest - parts[k] * edges_[k];
    }
    return rest;
  }

  /// Adds corner `edge + 1`.
  RBFMAP_KERNEL void extend(int edge, Point corner)
  {
    edges_[edge] = reduce(corner, edge, shears_[edge]);
    // A thickness below this is not far above the round-off of the offsets. Leaving it out costs a linear field
    // 6e-8 of its change across that thickness.
    constexpr double flat = 1e-10;
    const double square = dot(edges_[edge], edges_[edge]);
    per_square_[edge] = square > max(flat * flat * dot(edges_[0], edges_[0]), 1e-300) ? 1 / square : 0;
  }

  RBFMAP_KERNEL void write_coordinates(Point point, double *to, int step) const
  {
    double parts[3];
    reduce(point, 3, parts);
    const double third = parts[2];
    const double second = parts[1] - shears_[2][1] * third;
    const double first = parts[0] - shears_[2][0] * third - shears_[1][0] * second;
    to[0] = 1 - first - second - third;
    to[step] = first;
    to[2 * step] = second;
    to[3 * step] = third;
  }

private:
  Point first_;
  Point edges_[3]{};
  double per_square_[3]{};
  double shears_[3][3]{};
};

/// Each corner is the centre that lies farthest off the earlier ones, so no centre has large coordinates. The team is
/// one warp, with four doubles of scratch memory for each centre.
RBFMAP_INLINE void find_corners(Team &team, Points points, const Vertex *list, int count, Vertex *corners)
{
  double *squares = team.scratch<double>(4 * count);
  const MutablePoints own{squares + count, count, count};
  Team::for_each(count, [&](int j) { own.set(j, points[list[j]]); });
  Team::barrier();
  const auto take_farthest = [&](int corner, const Simplex &simplex, int edges) {
    Team::for_each(count, 1, [&](int j, int) {
      double parts[3];
      const Point rest = simplex.reduce(own[j], edges, parts);
      squares[j] = dot(rest, rest);
    });
    const double largest = Team::largest(count, [&](int j) { return squares[j]; });
    const auto first =
        -static_cast<int>(Team::largest(count, [&](int j) { return squares[j] < largest ? 1 - count : -j; }));
    Team::single([&] { corners[corner] = list[first]; });
    return own[first];
  };
  Simplex simplex(take_farthest(0, Simplex(own[0]), 0));
  RBFMAP_GPU_UNROLL()
  for (int edge = 0; edge < 3; ++edge) {
    simplex.extend(edge, take_farthest(edge + 1, simplex, edge));
  }
}

RBFMAP_INLINE Simplex simplex_of(Points points, const Vertex *corners)
{
  Simplex simplex(points[corners[0]]);
  for (int edge = 0; edge < 3; ++edge) {
    simplex.extend(edge, points[corners[edge + 1]]);
  }
  return simplex;
}

} // namespace rbfmap::kernels
