#pragma once

#include "base/points.hpp"

namespace rbfmap
{

/// Diagonalises a symmetric 3 x 3 matrix by Jacobi's rotations, and orders the eigenvectors by falling eigenvalue.
class PrincipalAxes
{
public:
  /// `off` holds the entries yz, xz and xy.
  RBFMAP_KERNEL PrincipalAxes(Point diagonal, Point off)
  {
    for (int sweep = 0; sweep < 8 && dot(off, off) > 1e-34 * dot(diagonal, diagonal); ++sweep) {
      rotate(diagonal.x, diagonal.y, off.z, off.y, off.x, axes[0], axes[1]);
      rotate(diagonal.x, diagonal.z, off.y, off.z, off.x, axes[0], axes[2]);
      rotate(diagonal.y, diagonal.z, off.x, off.z, off.y, axes[1], axes[2]);
    }
    order(diagonal.x, diagonal.y, axes[0], axes[1]);
    order(diagonal.y, diagonal.z, axes[1], axes[2]);
    order(diagonal.x, diagonal.y, axes[0], axes[1]);
    variances = diagonal;
  }

  Point axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  Point variances;

private:
  /// Makes the entry pq 0. The third index is r.
  RBFMAP_KERNEL static void rotate(double &pp, double &qq, double &pq, double &pr, double &qr, Point &p, Point &q)
  {
    const double half = (qq - pp) / 2;
    const double length = std::sqrt(half * half + pq * pq);
    if (length == 0) {
      return;
    }
    const double tangent = pq / (half < 0 ? half - length : half + length);
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    const double sine = tangent * cosine;
    pp -= tangent * pq;
    qq += tangent * pq;
    pq = 0;
    const double new_pr = cosine * pr - sine * qr;
    qr = sine * pr + cosine * qr;
    pr = new_pr;
    const Point new_p = cosine * p - sine * q;
    q = sine * p + cosine * q;
    p = new_p;
  }

  RBFMAP_KERNEL static void order(double &a, double &b, Point &p, Point &q)
  {
    if (a < b) {
      const double value = a;
      const Point axis = p;
      a = b;
      p = q;
      b = value;
      q = axis;
    }
  }
};

/// The principal axes of the points `point(j)`, which should be of order 1. `mean` gets their mean.
template <class PointAt>
RBFMAP_INLINE PrincipalAxes find_principal_axes(int count, const PointAt &point, Point &mean)
{
  Point sum;
  for (int j = 0; j < count; ++j) {
    sum = sum + point(j);
  }
  mean = (1.0 / count) * sum;
  Point squares;
  Point products;
  for (int j = 0; j < count; ++j) {
    const Point d = point(j) - mean;
    squares = squares + times(d, d);
    products = products + Point{d.y * d.z, d.x * d.z, d.x * d.y};
  }
  return {(1.0 / count) * squares, (1.0 / count) * products};
}

} // namespace rbfmap
