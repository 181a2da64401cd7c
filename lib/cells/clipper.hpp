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

/// Positions count from the first corner of the source's facet.
class Clipper
{
public:
  /// With a negative number of the target's facet, nothing is cut off.
  RBFMAP_KERNEL Clipper(const Facet &source, const FacetsView &targets, Index number)
      : source_(source), dimension_(targets.dimension)
  {
    // A side is open if no neighbour takes what lies beyond it. These come last, so that they cut only what is lost.
    for (int k = 0; number >= 0 && k < targets.facets[number].count && !is_empty_; ++k) {
      const Facet &target = targets.facets[number];
      const Prism &prism = targets.prisms[number];
      const double level = dot(prism.inward[k], target.corners[k] - source.corners[0]);
      int beyond = 0;
      for (int j = 0; j < source.count; ++j) {
        beyond += dot(prism.inward[k], source.corners[j] - source.corners[0]) < level ? 1 : 0;
      }
      is_empty_ = beyond == source.count;
      if (beyond > 0 && !is_empty_) {
        const double sign = dot(source.facing(), target.facing()) < 0 ? -1 : 1;
        const bool is_open = prism.neighbors[k] < 0 || !faces_alike(source, targets.facets[prism.neighbors[k]], sign);
        const int place = is_open ? --first_open_ : closed_++;
        normals_[place] = prism.inward[k];
        levels_[place] = level;
      }
    }
  }

  /// Calls `visit(corners, measure)` for simplices that make up the piece. A segment is a polygon with one edge.
  template <class Visit>
  RBFMAP_KERNEL void visit(const Visit &visit)
  {
    if (is_empty_) {
      return;
    }
    constexpr int most = 10; // a cut adds one corner, or two to a warped quadrilateral
    Unset<Point[most], 2> rings;
    int size = source_.count;
    for (int k = 0; k < size; ++k) {
      rings[0][k] = source_.corners[k] - source_.corners[0];
    }
    Point *ring = rings[0];
    Point *spare = rings[1];
    for (int turn = 0; turn < closed_ + 4 - first_open_; ++turn) {
      const int side = turn < closed_ ? turn : first_open_ + turn - closed_;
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
  bool is_empty_ = false;
  // The sides that cut: the closed ones from the start, and the open ones up to the end.
  int closed_ = 0;
  int first_open_ = 4;
  Point normals_[4];
  double levels_[4];
};

} // namespace rbfmap::kernels
