#pragma once

#include "base/points.hpp"

namespace rbfmap
{

inline constexpr int highest_degree = 6;

/// Coordinates in which a polynomial is well scaled: along the principal axes of a point set, without its flat ones.
struct Frame {
  Point origin{};
  Point axes[3]{}; ///< orthogonal, and divided by the points' spread along them; 0 from `rank` on
  int rank = 0;

  [[nodiscard]] RBFMAP_KERNEL Point local(Point point) const
  {
    const Point offset = point - origin;
    return {dot(offset, axes[0]), dot(offset, axes[1]), dot(offset, axes[2])};
  }
};

/// The number of monomials in `rank` variables up to a total degree; 0 for degree -1.
RBFMAP_INLINE constexpr int monomial_count(int rank, int degree)
{
  int count = degree < 0 ? 0 : 1;
  for (int i = 1; i <= rank; ++i) {
    count = count * (degree + i) / i;
  }
  return count;
}

/// Writes the monomials of the first `rank` coordinates, `stride` apart, in order of degree.
RBFMAP_INLINE void write_monomials(Point point, int rank, int degree, double *values, Index stride)
{
  if (degree < 0) {
    return;
  }
  values[0] = 1;
  // Those of one degree are x times all of the degree before, y times those without x, and z times the one in z alone.
  int from_x = 0;
  int from_y = 0;
  int from_z = 0;
  int next = 1;
  for (int reached = 0; reached < degree; ++reached) {
    const int end = next;
    const auto extend = [&](int &from, double factor) {
      const int begin = from;
      from = next;
      for (int term = begin; term < end; ++term) {
        values[next++ * stride] = factor * values[term * stride];
      }
    };
    if (rank > 0) {
      extend(from_x, point.x);
    }
    if (rank > 1) {
      extend(from_y, point.y);
    }
    if (rank > 2) {
      extend(from_z, point.z);
    }
  }
}

} // namespace rbfmap
