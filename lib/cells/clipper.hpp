#pragma once

// Cuts out the part of a source's facet that lies in a target's prism, for use inside kernels.

#include "base/unset.hpp"
#include "cells/facet_search.hpp"

namespace rbfmap::kernels
{

/// Where a height that runs linearly from a to b is 0.
RBFMAP_INLINE Point between(Point a, double height_a, Point b, double height_b)
{
  return a + (height_a / (height_a - height_b)) * (b - a);
}

/// Whether one side of a target's prism cuts off all of a source's facet. This is far quicker than to clip it.
RBFMAP_INLINE bool lies_beside(const Facet &source, const FacetsView &targets, Index number)
{
  const Facet &target = targets.facets[number];
  for (int side = 0; side < target.count; ++side) {
    const Point inward = targets.prisms[number].inward[side];
    double highest = -infinity;
    for (int k = 0; k < source.count; ++k) {
      highest = max(highest, dot(inward, source.corners[k] - source.corners[0]));
    }
    if (highest < dot(inward, target.corners[side] - source.corners[0])) {
      return true;
    }
  }
  return false;
}

/// Positions count from the first corner of the source's facet.
class Clipper
{
public:
  /// With a negative number of the target's facet, nothing is cut off.
  RBFMAP_KERNEL Clipper(const Facet &source, const FacetsView &targets, Index number)
      : source_(source), dimension_(targets.dimension)
  {
    // A side is open if no neighbour takes what lies beyond it. These come last, so that they cut only what is lost.
    count_ = number >= 0 ? targets.facets[number].count : 0;
    const double sign = number >= 0 && dot(source.facing(), targets.facets[number].facing()) < 0 ? -1 : 1;
    for (int k = 0, last = count_ - 1; k < count_; ++k) {
      const Prism &prism = targets.prisms[number];
      const Vertex neighbor = prism.neighbors[k];
      const bool is_open = neighbor < 0 || !faces_alike(source, targets.facets[neighbor], sign);
      const int place = is_open ? last-- : first_open_++;
      normals_[place] = prism.inward[k];
      levels_[place] = dot(prism.inward[k], targets.facets[number].corners[k] - source.corners[0]);
    }
  }

  /// Calls `visit(corners, measure)` for simplices that make up the piece. A segment is a polygon with one edge.
  template <class Visit>
  RBFMAP_KERNEL void visit(const Visit &visit)
  {
    constexpr int most = 10; // a cut adds one corner, or two to a warped quadrilateral
    Unset<Point[most], 2> rings;
    int size = source_.count;
    for (int k = 0; k < size; ++k) {
      rings[0][k] = source_.corners[k] - source_.corners[0];
    }
    Point *ring = rings[0];
    Point *spare = rings[1];
    for (int side = 0; side < count_; ++side) {
      double heights[most];
      double lowest = 0;
      for (int k = 0; k < size; ++k) {
        heights[k] = height(side, ring[k]);
        lowest = min(lowest, heights[k]);
      }
      if (lowest == 0) {
        continue;
      }
      int kept = 0;
      for (int k = 0, previous = size - 1; k < size && kept + 2 <= most; previous = k++) {
        if ((heights[previous] < 0) != (heights[k] < 0) && (dimension_ == 2 || k == 1)) {
          spare[kept++] = between(ring[previous], heights[previous], ring[k], heights[k]);
        }
        spare[kept] = ring[k];
        kept += heights[k] >= 0 ? 1 : 0;
      }
      size = kept;
      if (size <= dimension_) {
        return;
      }
      Point *const cut = spare;
      spare = ring;
      ring = cut;
    }
    for (int k = 1; k + dimension_ <= size; ++k) {
      const Point corners[4] = {ring[0], ring[k], ring[k + dimension_ - 1], ring[0]};
      const Point extent = dimension_ == 1 ? ring[1] - ring[0] : 0.5 * cross(ring[k] - ring[0], ring[k + 1] - ring[0]);
      visit(corners, max(dot(extent, source_.direction), 0.0));
    }
  }

  /// The farthest that an open side has cut into the facet.
  double deepest_cut = 0;

private:
  RBFMAP_KERNEL double height(int side, Point point)
  {
    const double value = dot(normals_[side], point) - levels_[side];
    deepest_cut = side >= first_open_ ? max(deepest_cut, -value) : deepest_cut;
    return value;
  }

  const Facet &source_;
  int dimension_;
  int count_ = 0;
  int first_open_ = 0;
  Point normals_[4];
  double levels_[4];
};

} // namespace rbfmap::kernels
