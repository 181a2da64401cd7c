#pragma once

// Cuts out the part of a source's facet that lies in a target's prism, for use inside kernels.

#include "base/unset.hpp"
#include "cells/facet_kernels.hpp"

namespace rbfmap::kernels
{

/// Whether two facets are within 78 degrees of each other, once the first has this sign. With 0, either sign will do.
RBFMAP_INLINE bool faces_alike(const Facet &source, const Facet &target, int dimension, double sign)
{
  const double cosine = dot(source.direction, target.direction);
  return dimension == 3 || (sign == 0 ? std::fabs(cosine) : sign * cosine) > 0.2;
}

/// Positions count from the first corner of the source's facet.
class Clipper
{
public:
  /// With a negative number of the target's facet, nothing is cut off.
  RBFMAP_KERNEL Clipper(const Facet &source, const FacetsView &targets, Index number, double sign)
      : source_(source), dimension_(targets.dimension)
  {
    // A side is open if no neighbour takes what lies beyond it. These come last, so that they cut only what is lost.
    count_ = number >= 0 ? targets.facets[number].count : 0;
    for (int k = 0, last = count_ - 1; k < count_; ++k) {
      const Prism &prism = targets.prisms[number];
      const Vertex neighbor = prism.neighbors[k];
      const bool is_open = neighbor < 0 || !faces_alike(source, targets.facets[neighbor], dimension_, sign);
      const int place = is_open ? last-- : first_open_++;
      normals_[place] = prism.inward[k];
      levels_[place] = dot(prism.inward[k], targets.facets[number].corners[k] - source.corners[0]);
    }
  }

  /// Calls `visit(corners, measure)` for simplices that make up the piece.
  template <class Visit>
  RBFMAP_KERNEL void visit(const Visit &visit)
  {
    dimension_ == 3 ? visit_tetrahedra(visit) : visit_polygon(visit);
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

  RBFMAP_KERNEL static Point between(Point a, double height_a, Point b, double height_b)
  {
    return a + (height_a / (height_a - height_b)) * (b - a);
  }

  /// A segment is a polygon with one edge.
  template <class Visit>
  RBFMAP_KERNEL void visit_polygon(const Visit &visit)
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

  /// A plane leaves a tetrahedron, or a prism that is three of them.
  template <class Visit>
  RBFMAP_KERNEL void visit_tetrahedra(const Visit &visit)
  {
    struct Piece {
      Point corners[4];
      int side;
    };
    Unset<Piece, 9> pending;
    int waiting = 1;
    for (int k = 0; k < 4; ++k) {
      pending[0].corners[k] = source_.corners[k] - source_.corners[0];
    }
    pending[0].side = 0;
    while (waiting > 0) {
      const Piece piece = pending[--waiting];
      if (piece.side == count_) {
        const Point *c = piece.corners;
        visit(c, std::fabs(dot(cross(c[1] - c[0], c[2] - c[0]), c[3] - c[0])) / 6);
        continue;
      }
      Point c[4];
      double h[4];
      int inside = 0;
      int outside = 0;
      double lowest = 0;
      for (const Point &corner : piece.corners) {
        const double value = height(piece.side, corner);
        const int place = value > 0 ? inside++ : 3 - outside++;
        c[place] = corner;
        h[place] = value;
        lowest = min(lowest, value);
      }
      const auto cut = [&](int a, int b) { return between(c[a], h[a], c[b], h[b]); };
      const auto add = [&](Point p, Point q, Point r, Point s) { pending[waiting++] = {{p, q, r, s}, piece.side + 1}; };
      const auto add_prism = [&](Point p, Point q, Point r, Point p2, Point q2, Point r2) {
        add(p, q, r, p2);
        add(q, r, p2, q2);
        add(r, p2, q2, r2);
      };
      if (inside > 0 && lowest == 0) {
        add(piece.corners[0], piece.corners[1], piece.corners[2], piece.corners[3]);
      } else if (inside == 1) {
        add(c[0], cut(0, 1), cut(0, 2), cut(0, 3));
      } else if (inside == 2) {
        add_prism(c[0], cut(0, 2), cut(0, 3), c[1], cut(1, 2), cut(1, 3));
      } else if (inside == 3) {
        add_prism(c[0], c[1], c[2], cut(0, 3), cut(1, 3), cut(2, 3));
      }
    }
  }

  const Facet &source_;
  int dimension_;
  int count_ = 0;
  int first_open_ = 0;
  Point normals_[4];
  double levels_[4];
};

} // namespace rbfmap::kernels
