#pragma once

#include "base/points.hpp"

namespace rbfmap
{

inline constexpr int highest_degree = 6;

/// Coordinates in which a polynomial is well scaled: along the principal axes of a point set, without its flat ones.
struct Subspace {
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

/// Lists the monomials of the first `rank` coordinates in order of degree. The first is 1; for each of the others it
/// calls `multiply(term, earlier, axis)`, since that term is an earlier one times a coordinate.
template <class Multiply>
RBFMAP_INLINE void list_monomials(int rank, int degree, const Multiply &multiply)
{
  // Those of one degree are x times all of the degree before, y times those without x, and z times the one in z alone.
  int from_x = 0;
  int from_y = 0;
  int from_z = 0;
  int next = 1;
  for (int reached = 0; reached < degree; ++reached) {
    const int end = next;
    const auto extend = [&](int &from, int axis) {
      const int begin = from;
      from = next;
      for (int term = begin; axis < rank && term < end; ++term) {
        multiply(next++, term, axis);
      }
    };
    extend(from_x, 0);
    extend(from_y, 1);
    extend(from_z, 2);
  }
}

/// Writes those monomials, `stride` apart.
RBFMAP_INLINE void write_monomials(Point point, int rank, int degree, double *values, Index stride)
{
  if (degree >= 0) {
    values[0] = 1;
  }
  list_monomials(rank, degree, [&](int term, int earlier, int axis) {
    values[term * stride] = along(point, axis) * values[earlier * stride];
  });
}

} // namespace rbfmap
