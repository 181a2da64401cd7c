#include "cells/cloud_kernels.hpp"
#include "cells/element.hpp"
#include "cells/facet_search.hpp"
#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{
namespace
{

/// The points of a cloud that are nearest to a place, by rising distance. On a grid, nine reach the second neighbours.
template <int Most>
struct Nearest {
  RBFMAP_KERNEL Nearest(const TreeView &tree, Point place) : count(static_cast<int>(min<Index>(Most, tree.points.size)))
  {
    NeighborHeap heap(points, squares, count);
    radius = std::sqrt(heap.search(tree, place));
    heap.sort();
  }

  int count;
  double radius;
  Vertex points[Most];
  double squares[Most];
};

/// How a point lies to the mesh.
struct Placement {
  Point direction; ///< of the facet that it lies on; 0 if it is out of reach
  double radius;   ///< of its nine nearest, which is 1.4 spacings inside a grid and 2 at its rim
};

/// The distance to the next point within 45 degrees of a direction.
RBFMAP_INLINE double spacing_towards(const TreeView &tree, Point from, Point direction)
{
  const auto aside = [&](Point offset) {
    return length(offset - dot(offset, direction) * direction) - dot(offset, direction);
  };
  // That changes by at most √2 times the distance from a box's middle.
  const auto gap_to = [&](const Box &box) {
    const double gap = squared_distance(box, from);
    return gap < infinity && aside(0.5 * (box.low + box.high) - from) <= std::sqrt(0.5 * box.squared_diagonal())
               ? gap
               : infinity;
  };
  double bound = infinity;
  visit_by_gap(tree, gap_to, bound, [&](Vertex begin, Vertex end) {
    for (Vertex j = begin; j < end; ++j) {
      const Point offset = tree.points[j] - from;
      bound = dot(offset, offset) > 0 && aside(offset) <= 0 ? min(bound, dot(offset, offset)) : bound;
    }
  });
  return std::sqrt(bound);
}

/// Whether a step from a point stays within its cloud, which may end half a cell short of its rim, may be stretched,
/// and may have small holes.
RBFMAP_INLINE bool stays_within(const TreeView &tree, Point from, Point step, double radius)
{
  if (length(step) <= 0.5 * radius) {
    return true;
  }
  const double behind = spacing_towards(tree, from, -1 * unit_vector(step));
  if (behind < infinity && length(step) <= 0.75 * behind) {
    return true;
  }
  const double ahead = spacing_towards(tree, from, unit_vector(step));
  return ahead < (behind < infinity ? 4 * radius : infinity);
}

class Clouds final : public On<CloudKernels>
{
public:
  using On::On;

  bool fills(const Tree &tree, const Elements &solid, const Facets &boundary) override
  {
    constexpr Index samples = 1024;
    const ElementsView mesh = solid.view();
    const FacetsView skin = boundary.view();
    const Points points = tree.points.view();
    const Index elements = solid.size();
    const auto depth_of = [=] RBFMAP_KERNEL(Index k) {
      const Element element(mesh, k * elements / samples);
      return length(find_foot(skin, element.global_position(element.shape.centre)).offset) / samples;
    };
    const Range1D range = Range1D(samples).costing(5000);
    const double depth = parallel_reduce(exec_, "find mean depth", range, 0.0, depth_of, Sum{});
    const auto is_deep = [=] RBFMAP_KERNEL(Index k) {
      const Foot foot = find_foot(skin, points[k * points.size / samples]);
      return dot(foot.offset, normal_of(skin.facets[foot.facet].direction, skin.dimension)) > 0.75 * depth ? 1 : 0;
    };
    // Half of an even cloud is so deep, and none of a wall's. A cloud may also crowd at the wall, or reach beyond it.
    return parallel_reduce(exec_, "count deep points", range, 0, is_deep, Sum{}) > samples / 50;
  }

  CloudCover find_cover(const Tree &tree, const Elements &elements, const Facets &facets, Reach reach) override
  {
    const TreeView cloud = tree.view();
    const ElementsView mesh = elements.view();
    const FacetsView skin = facets.view();
    const bool fills_space = skin.dimension == mesh.space;
    const Buffer<Placement> buffer(backend_, tree.size());
    Placement *placements = buffer.data();
    const auto place = [=] RBFMAP_KERNEL(Index i) {
      // A point on an edge belongs to the face that its neighbours lie on.
      const Nearest<9> nearest(cloud, cloud.points[i]);
      Point at = cloud.points[i];
      for (int k = 0; k < nearest.count; ++k) {
        at = at + (0.1 / nearest.count) * (cloud.points[nearest.points[k]] - cloud.points[i]);
      }
      const Foot foot = find_foot(skin, at);
      const Facet &facet = skin.facets[foot.facet];
      const Point normal = fills_space ? Point{} : across(facet, skin.dimension, foot.offset);
      const bool is_in_reach = reach.holds(length(normal), facet.size());
      placements[i] = {is_in_reach ? facet.direction : Point{}, nearest.radius};
      return Index{is_in_reach && length(foot.offset - normal) <= length(normal) + facet.size() / 8};
    };
    const Index found =
        parallel_reduce(exec_, "place points", Range1D(tree.size()).costing(2000), Index{0}, place, Sum{});

    CloudCover result{{backend_, elements.size()}};
    double *covered = result.covered.data();
    const auto cover = [=] RBFMAP_KERNEL(Index e) {
      const Element element(mesh, e);
      const Point centre = element.global_position(element.shape.centre);
      Facet plane{};
      plane.direction =
          fills_space ? Point{} : unit_vector(element.jacobian(element.shape.centre).extent(skin.dimension));
      const Point normal = normal_of(plane.direction, skin.dimension);
      const Nearest<16> nearest(cloud, centre);
      Vertex own = -1;
      double lowest = 0;
      double highest = 0;
      for (int k = nearest.count - 1; k >= 0; --k) {
        if (const Placement &placement = placements[nearest.points[k]];
            fills_space || dot(placement.direction, plane.direction) > 0.5) {
          own = nearest.points[k];
          lowest = min(lowest, dot(cloud.points[own] - centre, normal));
          highest = max(highest, dot(cloud.points[own] - centre, normal));
        }
      }
      const Point step = centre - cloud.points[max(own, 0)];
      const Point off = fills_space ? Point{} : across(plane, skin.dimension, step);
      covered[e] = own >= 0 && stays_within(cloud, cloud.points[own], step - off, placements[own].radius) ? 1 : 0;
      double measure = 0;
      for (Vertex i = skin.first[e]; i < skin.first[e + 1]; ++i) {
        measure += skin.facets[i].measure;
      }
      const bool is_between = covered[e] > 0 && min(-lowest, highest) > 0.25 * placements[own].radius;
      return measure * Point{1, covered[e], is_between ? 1.0 : 0.0};
    };
    const Point sums =
        parallel_reduce(exec_, "cover elements", Range1D(elements.size()).costing(2000), Point{}, cover, Sum{});
    result.source_coverage = static_cast<double>(found) / static_cast<double>(tree.size());
    result.target_coverage = sums.y / sums.x;
    result.has_two_skins = sums.z > 0.25 * sums.y;
    return result;
  }
};

} // namespace

RBFMAP_PROVIDE(clouds, Clouds)

} // namespace rbfmap::kernels
