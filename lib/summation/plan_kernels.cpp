#include "algebra/principal_axes.hpp"
#include "runtime/select.hpp"
#include "summation/traversal.hpp"

#include <bit>

namespace rbfmap::kernels
{
namespace
{

/// Of a box's points, so many decide how it is turned.
constexpr int samples = 64;
/// Between boxes of more tiles, there are so few pairs that every other level of grids will do.
constexpr Index large_box = 128;

RBFMAP_INLINE Point turned(const Point *axes, Point point)
{
  return {dot(axes[0], point), dot(axes[1], point), dot(axes[2], point)};
}

/// Takes the best of three: the coordinate axes, along which the tree cuts; the principal axes; and the normal of a
/// surface with a coordinate axis laid into it.
RBFMAP_INLINE void choose_axes(Points points, PlaceRange range, Point *best)
{
  const int count = static_cast<int>(min<Index>(range.count, samples));
  const auto sample = [&](int k) { return points[range.first + k * range.count / count] - points[range.first]; };
  Point mean;
  Box bounds;
  for (int k = 0; k < count; ++k) {
    mean = mean + (1.0 / count) * sample(k);
    bounds = bounds + Box{sample(k), sample(k)};
  }
  const double unit = 1 / max(std::sqrt(bounds.squared_diagonal()), 1e-150);
  Point diagonal;
  Point off;
  for (int k = 0; k < count; ++k) {
    const Point p = unit * (sample(k) - mean);
    diagonal = diagonal + times(p, p);
    off = off + Point{p.y * p.z, p.x * p.z, p.x * p.y};
  }
  const PrincipalAxes principal(diagonal, off);
  const Point normal = principal.axes[2];
  const Point leaning = times(normal, normal);
  const Point first = unit_vector(cross(normal, leaning.x <= min(leaning.y, leaning.z) ? Point{1}
                                                : leaning.y <= leaning.z               ? Point{0, 1}
                                                                                       : Point{0, 0, 1}));
  const Point candidates[3][3] = {
      {{1}, {0, 1}, {0, 0, 1}}, {principal.axes[0], principal.axes[1], normal}, {first, cross(normal, first), normal}};
  double least = infinity;
  for (const auto &axes : candidates) {
    Box box;
    for (int k = 0; k < count; ++k) {
      const Point p = turned(axes, unit * sample(k));
      box = box + Box{p, p};
    }
    // Even a thin direction takes a few nodes.
    const Point widths = box.high - box.low + Point{0.1, 0.1, 0.1};
    if (const double volume = widths.x * widths.y * widths.z; volume < least) {
      least = volume;
      for (int axis = 0; axis < 3; ++axis) {
        best[axis] = axes[axis];
      }
    }
  }
}

/// A singularity at a distance d from an interval of half width a lets the terms fall by exp(-asinh(d / a)) each.
RBFMAP_INLINE Point find_costs(const Grid &grid, double digits)
{
  const double budget = clamp(2.302585 * digits, 7, (most_nodes_per_axis - 0.5) * std::asinh(separation));
  const auto cost = [&](double half) {
    return half > 1e-20 * grid.size ? min(std::asinh(separation * grid.size / half) / budget, 1.0) : 1;
  };
  return {cost(grid.half.x), cost(grid.half.y), cost(grid.half.z)};
}

class SumPlans final : public On<SumPlanKernels>
{
public:
  using On::On;

  Hierarchy fit_grids(const Tree &tree, Point origin, Accuracy accuracy) override
  {
    Hierarchy result;
    const Points points = tree.points.view();
    const Index tiles = divide_up<Index>(points.size, Hierarchy::tile);
    result.points = points.size;
    result.first_tile = static_cast<Vertex>(std::bit_ceil<std::uint64_t>(tiles));
    const Range1D range(2 * Index{result.first_tile});
    Grid *grids = result.grids.reserve(backend_, range.size());
    result.is_used = Buffer<Vertex>::zeros(backend_, range.size());
    const Buffer<Box> extent_buffer(backend_, range.size());
    Box *extents = extent_buffer.data();
    const Boxes boxes(result);
    const auto points_of = [=] RBFMAP_KERNEL(Index box) {
      return box > 0 ? boxes.points_of(static_cast<Vertex>(box)) : PlaceRange{};
    };
    parallel_for(exec_, "turn boxes", range.costing(2000), [=] RBFMAP_KERNEL(Index box) {
      grids[box] = {};
      extents[box] = {};
      if (points_of(box).count > 0) {
        choose_axes(points, points_of(box), grids[box].axes);
      }
    });
    const Range2D all(tiles, std::bit_width<std::uint32_t>(result.first_tile));
    parallel_for(exec_, "fit boxes", all.costing(300), [=] RBFMAP_KERNEL(Index tile, Index height) {
      const Index box = (boxes.first_tile + tile) >> height;
      Box own;
      for (Index i = tile * Hierarchy::tile; i < min((tile + 1) * Hierarchy::tile, points.size); ++i) {
        const Point p = turned(grids[box].axes, points[i] - origin);
        own = own + Box{p, p};
      }
      Box &shared = extents[box];
      atomic_min(&shared.low.x, own.low.x);
      atomic_min(&shared.low.y, own.low.y);
      atomic_min(&shared.low.z, own.low.z);
      atomic_max(&shared.high.x, own.high.x);
      atomic_max(&shared.high.y, own.high.y);
      atomic_max(&shared.high.z, own.high.z);
    });
    parallel_for(exec_, "size grids", range.costing(500), [=] RBFMAP_KERNEL(Index box) {
      const Index count = points_of(box).count;
      if (count <= 0) {
        return;
      }
      Grid &grid = grids[box];
      const Point middle = 0.5 * (extents[box].low + extents[box].high);
      grid.centre = middle.x * grid.axes[0] + middle.y * grid.axes[1] + middle.z * grid.axes[2];
      grid.half = 0.5 * (extents[box].high - extents[box].low);
      grid.size = max(grid.half.x, max(grid.half.y, grid.half.z));
      grid.costs = find_costs(grid, accuracy.digits + accuracy.growth * std::log10(static_cast<double>(count)));
      int nodes = 0;
      grid.visit_nodes([&](Powers) { ++nodes; });
      const int height = Boxes::depth_of(boxes.first_tile) - Boxes::depth_of(static_cast<Vertex>(box));
      grid.is_small = nodes >= count ? 1 : 0;
      grid.nodes = nodes >= count || (count > large_box * Hierarchy::tile && height % 2 == 0) ? 0 : nodes;
    });
    return result;
  }

  Interactions count(const Hierarchy &rows, const Hierarchy &columns, double support) override
  {
    const Traversal traverse{Boxes(rows), Boxes(columns), support};
    const Index lists = 3 * Index{rows.first_tile};
    const Buffer<Vertex> count_buffer(backend_, lists);
    Vertex *counts = count_buffer.data();
    Vertex *used_rows = rows.is_used.data();
    Vertex *used_columns = columns.is_used.data();
    const auto count_list = [=] RBFMAP_KERNEL(Index list) {
      Vertex ranges = 0;
      Index places = 0;
      traverse(static_cast<Vertex>(list), [&](Vertex box, bool is_far) {
        ++ranges;
        places += is_far ? traverse.columns.grids[box].nodes : traverse.columns.points_of(box).count;
        if (is_far) {
          atomic_max(used_columns + box, 1);
        }
      });
      counts[list] = ranges;
      const bool is_tile = list >= 2 * Index{traverse.rows.first_tile};
      if (!is_tile && ranges > 0) {
        atomic_max(used_rows + list, 1);
      }
      return static_cast<double>(places * (is_tile ? Hierarchy::tile : traverse.rows.grids[list].nodes));
    };
    const double pairs = parallel_reduce(exec_, "count pairs", Range1D(lists).costing(10000), 0.0, count_list, Sum{});
    return {prefix_sums<Index>(backend_, exec_, lists, [=] RBFMAP_KERNEL(Index list) { return counts[list]; }),
            {},
            pairs / static_cast<double>(rows.points)};
  }

  void lay_out(Hierarchy &of, const Tree &tree, Point origin, const NewtonTable *table) override
  {
    const Boxes boxes(of);
    const Index count = of.grids.size();
    const Vertex *is_used = of.is_used.data();
    const Index after_points = round_up<Index>(of.points, Hierarchy::tile);
    const auto nodes_of = [=] RBFMAP_KERNEL(Index box) { return is_used[box] * boxes.grids[box].nodes; };
    const auto parts_of = [=] RBFMAP_KERNEL(Index box) {
      return is_used[box] != 0 ? divide_up<Index>(boxes.points_of(static_cast<Vertex>(box)).count, Hierarchy::part) : 0;
    };
    of.first_place = prefix_sums<Index>(backend_, exec_, count, [=] RBFMAP_KERNEL(Index box) {
      return box == 0 ? after_points : round_up<Index>(nodes_of(box), Hierarchy::block);
    });
    of.first_part = prefix_sums<Index>(backend_, exec_, count, parts_of);
    of.first_moment = prefix_sums<Index>(backend_, exec_, count,
                                         [=] RBFMAP_KERNEL(Index box) { return parts_of(box) * nodes_of(box); });
    of.moments = of.first_moment.read(count);
    of.most_nodes = parallel_reduce(exec_, "find the largest grid", Range1D(count), 0, nodes_of, Max{});
    of.used = select(backend_, exec_, count, [=] RBFMAP_KERNEL(Index box) { return is_used[box]; });
    of.places = PointBuffer(backend_, of.first_place.read(count));

    const MutablePoints places = of.places.mutable_view();
    const Points points = tree.points.view();
    const Index *first_place = of.first_place.data();
    const Index *first_part = of.first_part.data();
    Powers *powers = of.powers.reserve(backend_, places.size);
    Vertex *list_of = of.list_of.reserve(backend_, places.size / Hierarchy::block);
    Vertex *box_of_part = of.box_of_part.reserve(backend_, of.first_part.read(count));
    parallel_for(exec_, "place points", Range1D(after_points).costing(4), [=] RBFMAP_KERNEL(Index i) {
      places.set(i, points[min(i, points.size - 1)] - origin);
      powers[i] = {.is_used = i < points.size};
      if (i % Hierarchy::block == 0) {
        list_of[i / Hierarchy::block] = static_cast<Vertex>(count + i / Hierarchy::tile);
      }
    });
    const Subset<Vertex> used{of.used.data(), of.used.size(), 2000};
    parallel_for(exec_, "place nodes", used, [=] RBFMAP_KERNEL(Index box) {
      const Grid &grid = boxes.grids[box];
      Index next = first_place[box];
      const auto place = [&](Powers at) {
        const Point u = times(0.5 * grid.half, {table->nodes[at.i], table->nodes[at.j], table->nodes[at.k]});
        places.set(next, grid.centre + (u.x * grid.axes[0] + u.y * grid.axes[1] + u.z * grid.axes[2]));
        list_of[next / Hierarchy::block] = static_cast<Vertex>(box);
        powers[next++] = at;
      };
      grid.visit_nodes(place);
      while (next < first_place[box + 1]) {
        place({});
      }
      for (Index part = first_part[box]; part < first_part[box + 1]; ++part) {
        box_of_part[part] = static_cast<Vertex>(box);
      }
    });
  }

  void list(const Hierarchy &rows, const Hierarchy &columns, double support, Interactions &lists) override
  {
    const Traversal traverse{Boxes(rows), Boxes(columns), support};
    const Index count = lists.first.size() - 1;
    const Index *first = lists.first.data();
    const Index *first_place = columns.first_place.data();
    PlaceRange *ranges = lists.ranges.reserve(backend_, lists.first.read(count));
    parallel_for(exec_, "list pairs", Range1D(count).costing(10000), [=] RBFMAP_KERNEL(Index list) {
      Index next = first[list];
      if (next < first[list + 1]) {
        traverse(static_cast<Vertex>(list), [&](Vertex box, bool is_far) {
          // The places that fill a vector have no weight.
          const PlaceRange range = is_far ? PlaceRange{first_place[box], traverse.columns.grids[box].nodes}
                                          : traverse.columns.points_of(box);
          ranges[next++] = {range.first, round_up<Index>(range.count, widest_pack)};
        });
      }
    });
  }
};

} // namespace

RBFMAP_PROVIDE(sum_plans, SumPlans)

} // namespace rbfmap::kernels
