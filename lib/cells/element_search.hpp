#pragma once

// Searches among elements by one thread, for use inside kernels. The long functions are not copied into each caller,
// which would take nvcc minutes.

#include "cells/element.hpp"
#include "cells/facet_search.hpp"
#include "cells/foot_kernels.hpp"
#include "instructions/intrinsics.hpp"
#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{

/// Stands for the middle of a quadrilateral of eight nodes.
constexpr int middle_node = 8;

/// Calls `emit(nodes, count)` for each facet of an element, with the element's own numbers of the nodes.
template <class Emit>
RBFMAP_INLINE void split_element(const ElementsView &mesh, Index e, const Emit &emit)
{
  const Shape &shape = mesh.shape(e);
  const int n = shape.corners;
  if (shape.dimension < 3 && !shape.is_quadratic()) {
    const int nodes[4] = {0, 1, 2, 3};
    return emit(nodes, n);
  }
  if (shape.dimension < 3) { // one at each corner, and a triangle's middle
    for (int k = 0; k < (n == 3 ? 4 : n); ++k) {
      const int line[4] = {k == 0 ? 0 : 2, k == 0 ? 2 : 1};
      const int corner[4] = {k, n + k, n == 4 ? middle_node : n + (k + 2) % 3, n + (k + 3) % 4};
      const int middle[4] = {3, 4, 5};
      emit(n == 2 ? line : k < n ? corner : middle, n);
    }
    return;
  }
  // Cones from the lowest vertex over the faces, each cut from its own lowest vertex. Neighbours then cut alike.
  const Vertex *vertices = mesh.nodes + e * mesh.stride;
  int apex = 0;
  for (int k = 1; k < n; ++k) {
    apex = is_lower(mesh.points, vertices[k], vertices[apex]) ? k : apex;
  }
  for (int f = 0; f < shape.face_count; ++f) {
    const std::uint8_t *face = shape.faces[f].nodes;
    const int count = (*mesh.shapes)[shape.faces[f].kind].corners;
    int start = 0;
    for (int k = 1; k < count; ++k) {
      start = is_lower(mesh.points, vertices[face[k]], vertices[face[start]]) ? k : start;
    }
    for (int k = 1; k + 1 < count && vertices[face[start]] != vertices[apex]; ++k) {
      int nodes[4] = {apex, face[start], face[(start + k) % count], face[(start + k + 1) % count]};
      if (vertices[nodes[1]] != vertices[nodes[2]] && vertices[nodes[2]] != vertices[nodes[3]] &&
          vertices[nodes[3]] != vertices[nodes[1]]) {
        // Gauss's rule collapses at the second corner. With a pyramid's tip there, its functions are polynomials.
        for (int j = 0; j < 4 && shape.is_pyramid; ++j) {
          if (nodes[j] == 4) {
            nodes[j] = nodes[1];
            nodes[1] = 4;
          }
        }
        emit(nodes, 4);
      }
    }
  }
}

/// Widens a tree's boxes to those that its points stand for.
static inline void fit_boxes(const Executor &exec, const Tree &of_centres, const Box *own)
{
  const TreeView tree = of_centres.view();
  Box *boxes = of_centres.boxes.data();
  for (Index level = tree.first_leaf; level >= 1; level /= 2) {
    parallel_for(exec, "fit boxes", Range1D(level).costing(100), [=] RBFMAP_KERNEL(Index i) {
      Box box = level < tree.first_leaf ? boxes[2 * (level + i)] + boxes[2 * (level + i) + 1] : Box{};
      for (Index j = i * TreeView::leaf_size;
           level == tree.first_leaf && j < min((i + 1) * TreeView::leaf_size, tree.points.size); ++j) {
        box = box + own[j];
      }
      boxes[level + i] = box;
    });
  }
}

RBFMAP_INLINE Point node_of(const ElementsView &mesh, Index e, int k)
{
  return mesh.points[mesh.nodes[e * mesh.stride + k]];
}

/// Between an element's corners, but for those that have collapsed into one.
struct Sizes {
  double shortest;
  double longest;
};

RBFMAP_INLINE Sizes sizes_of(const ElementsView &mesh, Index e)
{
  Sizes squares{infinity, 0};
  for (int k = 1; k < mesh.shape(e).corners; ++k) {
    for (int j = 0; j < k; ++j) {
      const double square = squared_distance(node_of(mesh, e, j), node_of(mesh, e, k));
      squares = {square > 0 ? min(squares.shortest, square) : squares.shortest, max(squares.longest, square)};
    }
  }
  return {std::sqrt(squares.shortest), std::sqrt(squares.longest)};
}

/// The mean of its corners.
RBFMAP_INLINE Point centre_of(const ElementsView &mesh, Index e)
{
  Point sum;
  for (int k = 1; k < mesh.shape(e).corners; ++k) {
    sum = sum + (node_of(mesh, e, k) - node_of(mesh, e, 0));
  }
  return node_of(mesh, e, 0) + (1.0 / mesh.shape(e).corners) * sum;
}

/// The unit normal of a surface, or of a line in 2D; 0 for other elements.
RBFMAP_INLINE Point normal_of(const ElementsView &mesh, Index e)
{
  const Shape &shape = mesh.shape(e);
  const auto way = [&](int from, int to) { return unit_vector(node_of(mesh, e, to) - node_of(mesh, e, from)); };
  return shape.dimension != mesh.space - 1 ? Point{}
         : shape.dimension == 1            ? normal_of(way(0, 1), 1)
                                           : unit_vector(cross(way(0, 2), way(1, shape.corners - 1)));
}

/// From a point to the nearest one of an element's straight pieces.
[[gnu::noinline]] RBFMAP_INLINE Point offset_to_pieces(const ElementsView &mesh, Index e, Point point)
{
  const Shape &shape = mesh.shape(e);
  Point best = node_of(mesh, e, 0) - point;
  split_element(mesh, e, [&](const int *nodes, int count) {
    Facet facet{{}, {}, 0, 0, count};
    for (int k = 0; k < count; ++k) {
      facet.corners[k] = nodes[k] == shape.nodes ? centre_of(mesh, e) : node_of(mesh, e, nodes[k]);
    }
    const Point *c = facet.corners;
    facet.direction = shape.dimension == 2 ? unit_vector(cross(c[2] - c[0], c[count - 1] - c[1])) : Point{};
    if (shape.dimension != 2 || dot(facet.direction, facet.direction) > 0) {
      best = shorter(best, offset_to(facet, shape.dimension, point));
    }
  });
  return best;
}

/// The point of an element that Newton's method finds for `near`, as the foot of a site.
[[gnu::noinline]] RBFMAP_INLINE SiteFoot locate(const ElementsView &mesh, Index e, Point site, Point near)
{
  const Element element(mesh, e);
  double values[most_nodes];
  const Point at = Element::Locator(element)(near - element.origin, values);
  const Point offset = element.unit * element.position(at, values) - (site - element.origin);
  constexpr double round_off = 1e-12; // that method's last step
  return {at, dot(offset, offset) > round_off * round_off * element.unit * element.unit ? offset : Point{}, e};
}

/// In a straight simplex that fills the space, the least barycentric coordinate of a point times the height over that
/// side: how far it lies inside, or any number of that sign. `at` gets its reference coordinates.
RBFMAP_INLINE double depth_in_simplex(const ElementsView &mesh, Index e, Point point, bool sign_will_do, Point &at)
{
  const int dimension = mesh.shape(e).dimension;
  const Point first = node_of(mesh, e, 0);
  const Point a = node_of(mesh, e, 1) - first;
  const double per_unit = 1 / length(a);
  const Jacobian rows = Jacobian{{per_unit * a, per_unit * (node_of(mesh, e, 2) - first),
                                  dimension == 3 ? per_unit * (node_of(mesh, e, 3) - first) : Point{}}}
                            .inverse(dimension);
  at = rows * (per_unit * (point - first));
  const Point *t = rows.tangents;
  if (sign_will_do) {
    return min(min(at.x, at.y), min(at.z, 1 - at.x - at.y - at.z)) >= 0 && dot(t[0], t[0]) > 0 ? 0 : -infinity;
  }
  const double least =
      min(min(at.x / length(t[0]), at.y / length(t[1])),
          min(dimension == 3 ? at.z / length(t[2]) : infinity, (1 - at.x - at.y - at.z) / length(t[0] + t[1] + t[2])));
  return std::fabs(least) < infinity ? least / per_unit : -infinity; // a flat one has no inside
}

/// As the bound of a search, this squared distance asks only whether a site lies inside.
inline constexpr double touching = 1e-300;

/// A site's foot in one element. Its reference coordinates are right only if the site lies inside; see `settle`. If it
/// is not nearer than a squared distance, any offset that is as long will do.
RBFMAP_INLINE SiteFoot measure(const ElementsView &mesh, Index e, Point site, double bound = infinity)
{
  const Shape &shape = mesh.shape(e);
  const bool is_straight = !shape.is_quadratic();
  if (shape.dimension == mesh.space && is_straight && shape.is_simplex()) {
    Point at;
    const double depth = depth_in_simplex(mesh, e, site, bound <= touching, at);
    if (depth >= 0 || depth * depth >= bound) {
      return {at, {max(-depth, 0.0)}, e};
    }
  } else if (shape.dimension == mesh.space) {
    const SiteFoot found = locate(mesh, e, site, site);
    if (dot(found.offset, found.offset) == 0 || !is_straight || bound <= touching) {
      return found;
    }
  }
  return {{-1}, offset_to_pieces(mesh, e, site), e};
}

/// Finds the reference coordinates of a foot that `measure` has given.
RBFMAP_INLINE SiteFoot settle(const ElementsView &mesh, const SiteFoot &foot, Point site)
{
  if (foot.at.x >= 0 && dot(foot.offset, foot.offset) == 0) {
    return foot;
  }
  const SiteFoot near = locate(mesh, foot.element, site, site + foot.offset);
  const Shape &shape = mesh.shape(foot.element);
  if (shape.is_simplex() && !shape.is_quadratic()) {
    return near;
  }
  const SiteFoot direct = locate(mesh, foot.element, site, site); // the pieces only approximate a curved element
  return dot(direct.offset, direct.offset) <= dot(near.offset, near.offset) ? direct : near;
}

/// In the nearest element within a squared distance that is wanted; or in the element -1.
template <class Wanted>
RBFMAP_INLINE SiteFoot find_foot(const ElementIndexView &index, Point site, double bound, const Wanted &is_wanted)
{
  SiteFoot best{{}, {}, -1};
  visit_nearest_first(index.tree, site, bound, [&](Vertex begin, Vertex end) {
    visit_items(index.tree, index.boxes, site, begin, end, bound, best.element < 0, [&](Vertex place) {
      if (is_wanted(index.order[place])) {
        const SiteFoot found = measure(index.mesh, index.order[place], site, bound);
        if (dot(found.offset, found.offset) < bound) {
          best = found;
          bound = dot(found.offset, found.offset);
        }
      }
    });
  });
  return best;
}

RBFMAP_INLINE SiteFoot find_foot(const ElementIndexView &index, Point site)
{
  // Most sites lie inside an element that fills the space, which is far quicker to test than a distance is to measure.
  const SiteFoot inside =
      find_foot(index, site, touching, [&](Index e) { return index.mesh.shape(e).dimension == index.mesh.space; });
  return inside.element >= 0 ? inside : find_foot(index, site, infinity, [](Index) { return true; });
}

/// Calls `visitor(element)` for the elements at a node.
template <class Visitor>
RBFMAP_INLINE void visit_at_node(const ElementIndexView &index, Vertex node, const Visitor &visitor)
{
  constexpr Vertex most = 128; // at a pole, the others are reached through their other nodes
  const Vertex first = index.first_of_node[index.welded[node]];
  for (Vertex k = first; k < min(index.first_of_node[index.welded[node] + 1], first + most); ++k) {
    visitor(index.of_nodes[k]);
  }
}

/// The same for all that share a corner with an element.
template <class Visitor>
RBFMAP_INLINE void visit_around(const ElementIndexView &index, Index e, const Visitor &visitor)
{
  for (int k = 0; k < index.mesh.shape(e).corners; ++k) {
    visit_at_node(index, index.mesh.nodes[e * index.mesh.stride + k], visitor);
  }
}

} // namespace rbfmap::kernels
