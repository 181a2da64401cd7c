#pragma once

// A cluster's local coordinates.

#include "backend/cluster_kernels.hpp"

namespace rbfmap::kernels
{

/// The rungs after the roughest function pull sites in, as far as it takes to meet max-amplification.
inline constexpr int last_rung = roughest_rung + 3;

RBFMAP_INLINE Point larger_magnitudes(Point a, Point b)
{
  return {max(a.x, std::fabs(b.x)), max(a.y, std::fabs(b.y)), max(a.z, std::fabs(b.z))};
}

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
  }

  Point axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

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

RBFMAP_INLINE Point local(const Shape &shape, Point point)
{
  const Point offset = (1 / shape.scale) * (point - shape.mean);
  return {dot(offset, shape.axes[0]), dot(offset, shape.axes[1]), dot(offset, shape.axes[2])};
}

RBFMAP_INLINE Shape find_shape(const Recipe &recipe, const Vertex *centres, int size, const Cluster &cluster)
{
  // An axis is flat if the centres' spread along it is below this part of the widest. That leaves out the noise of
  // single precision. The slight curvature that it may leave out too is a smooth function of the other axes.
  constexpr double flat = 1e-5;
  const double share = 1.0 / size;
  const Point anchor = recipe.centres[centres[0]];
  Point sum;
  for (int j = 0; j < size; ++j) {
    sum = sum + (recipe.centres[centres[j]] - anchor);
  }
  Shape shape{};
  shape.mean = anchor + share * sum;

  Point squares;
  Point products;
  double farthest = 0;
  for (int j = 0; j < size; ++j) {
    // Far from the origin, the mean is rounded. Measured from that, a plane would seem to tilt.
    const Point d = (recipe.centres[centres[j]] - anchor) - share * sum;
    squares = squares + Point{d.x * d.x, d.y * d.y, d.z * d.z};
    products = products + Point{d.y * d.z, d.x * d.z, d.x * d.y};
    farthest = max(farthest, dot(d, d));
  }
  shape.scale = farthest > 0 ? std::sqrt(farthest) : 1;
  const double unit = 1 / (shape.scale * shape.scale);
  const PrincipalAxes principal(unit * squares, unit * products);
  for (int axis = 0; axis < 3; ++axis) {
    shape.axes[axis] = principal.axes[axis];
  }

  squares = {};
  for (int j = 0; j < size; ++j) {
    const Point u = local(shape, recipe.centres[centres[j]]);
    squares = squares + Point{u.x * u.x, u.y * u.y, u.z * u.z};
    shape.extent = larger_magnitudes(shape.extent, u);
  }
  shape.spread = {std::sqrt(share * squares.x), std::sqrt(share * squares.y), std::sqrt(share * squares.z)};
  const double thinnest = flat * shape.spread.x;
  shape.rank = farthest == 0 ? 0 : shape.spread.y <= thinnest ? 1 : shape.spread.z <= thinnest ? 2 : 3;
  for (Vertex slot = cluster.first_slot; slot < cluster.first_slot + cluster.sites; ++slot) {
    shape.reach = larger_magnitudes(shape.reach, local(shape, recipe.sites[recipe.site(slot)]));
  }
  if (recipe.degree < 1) { // Without a slope to extrapolate with, no axis is flat and no site out of bounds.
    shape.rank = 3;
    shape.extent = larger_magnitudes(shape.extent, shape.reach);
  }
  return shape;
}

/// The largest local coordinates that a cluster evaluates at. A site beyond them counts as lying on them: the slope
/// along that axis is unknown, or known too badly to extrapolate with. No centre lies beyond, except across a flat
/// axis.
RBFMAP_INLINE Point bounds(const Cluster &cluster, double max_amplification)
{
  const Shape &shape = cluster.shape;
  const int steps = cluster.rung - roughest_rung;
  const double trusted = max_amplification * (steps <= 0 ? 1 : steps == 1 ? 0.5 : steps == 2 ? 0.25 : 0);
  const auto bound = [&](int axis, double spread, double extent, double reach) {
    const double spreads = reach <= max_amplification * spread ? trusted : min(trusted, 3.0);
    return axis < shape.rank ? max(extent * (1 + 1e-12), spreads * spread) : 0.0;
  };
  return {bound(0, shape.spread.x, shape.extent.x, shape.reach.x),
          bound(1, shape.spread.y, shape.extent.y, shape.reach.y),
          bound(2, shape.spread.z, shape.extent.z, shape.reach.z)};
}

RBFMAP_INLINE Point clamp(Point u, Point bound)
{
  return {min(max(u.x, -bound.x), bound.x), min(max(u.y, -bound.y), bound.y), min(max(u.z, -bound.z), bound.z)};
}

/// How far the bounds move a site at most, in local units; 0 if that is as little as the thickness of a flat axis.
RBFMAP_INLINE double unspanned(const Cluster &cluster, double max_amplification)
{
  const Point reach = cluster.shape.reach;
  const double distance = std::sqrt(squared_distance(reach, clamp(reach, bounds(cluster, max_amplification))));
  return distance > 1e-4 * cluster.shape.spread.x ? distance : 0;
}

} // namespace rbfmap::kernels
