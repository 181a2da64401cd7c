#pragma once

// Searches among facets by one thread, for use inside kernels.

#include "cells/facet_kernels.hpp"
#include "spatial/tree_search.hpp"

namespace rbfmap::kernels
{

RBFMAP_INLINE Point shorter(Point a, Point b)
{
  return dot(b, b) < dot(a, a) ? b : a;
}

/// The point nearest to 0 between a and b.
RBFMAP_INLINE Point foot_on_segment(Point a, Point b)
{
  const double square = squared_distance(a, b);
  return a + (square > 0 ? clamp(dot(a, a - b) / square, 0, 1) : 0) * (b - a);
}

/// The same on a convex polygon.
RBFMAP_INLINE Point foot_on_polygon(const Point *corners, int count, Point normal)
{
  Point best = corners[0];
  bool is_inside = true;
  for (int k = 0; k < count; ++k) {
    const Point next = corners[k + 1 < count ? k + 1 : 0];
    if (dot(cross(corners[k], next - corners[k]), normal) < 0) {
      best = shorter(best, foot_on_segment(corners[k], next));
      is_inside = false;
    }
  }
  return is_inside ? dot(corners[0] + corners[count - 2], 0.5 * normal) * normal : best;
}

/// From a point to the nearest one of a facet.
RBFMAP_INLINE Point offset_to(const Facet &facet, int dimension, Point point)
{
  Point corners[4];
  for (int k = 0; k < facet.count; ++k) {
    corners[k] = facet.corners[k] - point;
  }
  if (dimension < 3) {
    return dimension == 1 ? foot_on_segment(corners[0], corners[1])
                          : foot_on_polygon(corners, facet.count, facet.direction);
  }
  Point best = corners[0];
  bool is_inside = true;
  for (int k = 0; k < 4; ++k) {
    const Point face[] = {corners[k], corners[(k + 1) % 4], corners[(k + 2) % 4]};
    const Point normal = unit_vector(cross(face[1] - face[0], face[2] - face[0]));
    if ((dot(normal, face[0]) < 0) == (dot(normal, corners[(k + 3) % 4] - face[0]) < 0)) {
      best = shorter(best, foot_on_polygon(face, 3, normal));
      is_inside = false;
    }
  }
  return is_inside ? Point{} : best;
}

/// The part of a vector that is normal to a facet.
RBFMAP_INLINE Point across(const Facet &facet, int dimension, Point vector)
{
  const Point part = dot(vector, facet.direction) * facet.direction;
  return dimension == 1 ? vector - part : part;
}

RBFMAP_INLINE Point edge_of(const Facet &facet, int side)
{
  return facet.corners[(side + 1) % facet.count] - facet.corners[side];
}

/// The unit vector that leads from a side into a line or a surface.
RBFMAP_INLINE Point inward_of(const Facet &facet, int dimension, int side)
{
  return dimension == 1 ? (side == 0 ? 1 : -1) * facet.direction
                        : unit_vector(cross(facet.direction, edge_of(facet, side)));
}

/// How far the smooth surface through the nodes lies in front of a point of a facet. Each side's bend adds a parabola,
/// which is exact to second order for a cylinder and a sphere.
RBFMAP_INLINE double bulge_at(const Facet &facet, int dimension, Point point)
{
  double bulge = 0;
  for (int k = 0; k < facet.count; ++k) {
    if (facet.bends[k] != 0) {
      const Point inward = inward_of(facet, dimension, k);
      const double width = dot(facet.corners[(k + dimension) % facet.count] - facet.corners[k], inward);
      const double part = width > 0 ? clamp(dot(point - facet.corners[k], inward) / width, 0, 1) : 0;
      bulge += (facet.count == 3 ? 0.5 : 0.25) * facet.bends[k] * width * part * (1 - part);
    }
  }
  return bulge;
}

/// Whether two facets are within 78 degrees of each other, once the first has this sign. With 0, either sign will do.
RBFMAP_INLINE bool faces_alike(const Facet &source, const Facet &target, double sign)
{
  const double cosine = dot(source.facing(), target.facing());
  return (sign == 0 ? std::fabs(cosine) : sign * cosine) > 0.2;
}

/// How far the nearest of some points lies beyond the fences of the node that has a box.
RBFMAP_INLINE double beyond_fences(const FacetsView &mesh, const Box &box, const Point *points, int count)
{
  const Fences &fences = mesh.fences[&box - mesh.tree.boxes];
  double gaps[2] = {infinity, infinity};
  for (int k = 0; k < 2 * count; ++k) {
    gaps[k % 2] = min(gaps[k % 2], dot(fences.outward[k % 2], points[k / 2]) - fences.levels[k % 2]);
  }
  return max(gaps[0], gaps[1]);
}

/// Calls `visitor(place in the tree)` for the items of a leaf whose boxes are nearer to a point than a squared
/// distance, which the visitor may lower. While none has been found, the item with the nearest centre goes first, since
/// it leaves few others to measure.
template <class Visitor>
RBFMAP_INLINE void visit_items(const TreeView &tree, const Box *boxes, Point point, Vertex begin, Vertex end,
                               const double &bound, bool has_none, const Visitor &visitor)
{
  // Listing the candidates first lets a warp's threads measure theirs at the same time.
  static_assert(TreeView::leaf_size < 32);
  int candidates = 0;
  for (Vertex j = begin; j < end; ++j) {
    candidates |= squared_distance(boxes[j], point) < bound ? 1 << (j - begin) : 0;
  }
  Neighbor likely;
  for (int rest = has_none ? candidates : 0; rest != 0; rest &= rest - 1) {
    const Vertex j = begin + trailing_zeros(rest);
    const double square = squared_distance(tree.points[j], point);
    likely = square < likely.squared_distance ? Neighbor{j, square} : likely;
  }
  for (; candidates != 0 && bound > 0; likely = {}) {
    const Vertex j = likely.point >= 0 ? likely.point : begin + trailing_zeros(candidates);
    candidates ^= 1 << (j - begin);
    if (squared_distance(boxes[j], point) < bound) {
      visitor(j);
    }
  }
}

struct Foot {
  Point offset;     ///< from the point to its foot
  Index facet = -1; ///< none, if negative
};

/// On the nearest facet within a squared distance that is wanted. Of those that share the foot, it takes the one that
/// faces the point best, so their order does not decide.
template <class Wanted>
RBFMAP_INLINE Foot find_foot(const FacetsView &mesh, Point point, double bound, const Wanted &is_wanted)
{
  constexpr double aside = 1e-6; // counts so much more, which outweighs round-off down to gaps of 1e-9 of a coordinate
  Foot best;
  const auto gap_to = [&](const Box &box) {
    const double beyond = mesh.fences != nullptr ? max(beyond_fences(mesh, box, &point, 1), 0.0) : 0;
    return max(squared_distance(box, point), beyond * beyond);
  };
  visit_by_gap(mesh.tree, gap_to, bound, [&](Vertex begin, Vertex end) {
    visit_items(mesh.tree, mesh.boxes, point, begin, end, bound, best.facet < 0, [&](Vertex place) {
      const Vertex number = mesh.order[place];
      const Facet &facet = mesh.facets[number];
      if (facet.measure > 0 && is_wanted(facet)) {
        const Point offset = offset_to(facet, mesh.dimension, point);
        const double square = dot(offset, offset);
        const double rank = square + aside * squared_distance(offset, across(facet, mesh.dimension, offset));
        if ((best.facet < 0 ? square : rank) < bound) {
          best = {offset, number};
          bound = rank;
        }
      }
    });
  });
  return best;
}

RBFMAP_INLINE Foot find_foot(const FacetsView &mesh, Point point)
{
  return find_foot(mesh, point, infinity, [](const Facet &) { return true; });
}

/// Calls `visitor(place in the tree)` for the items whose boxes meet a region, under the nodes whose boxes are wanted.
template <class Wanted, class Visitor>
RBFMAP_INLINE void visit_boxes(const TreeView &tree, const Box *boxes, const Box &region, const Wanted &is_wanted,
                               const Visitor &visitor)
{
  const auto meets = [&](const Box &box) {
    const Point apart = box.low - region.high;
    const Point beyond = region.low - box.high;
    return max(max(max(apart.x, apart.y), max(apart.z, beyond.x)), max(beyond.y, beyond.z)) <= 0; // without branches
  };
  const auto enters = [&](const Box &box) { return meets(box) && is_wanted(box); };
  visit_in_order(tree, enters, false, [&](Vertex begin, Vertex end) {
    for (Vertex j = begin; j < end; ++j) {
      if (meets(boxes[j])) {
        visitor(j);
      }
    }
  });
}

} // namespace rbfmap::kernels
