#include "distributed/halo_kernels.hpp"
#include "runtime/select.hpp"
#include "spatial/tree_search.hpp"

namespace rbfmap::kernels
{
namespace
{

RBFMAP_INLINE double squared_gap(const Region &region, Point point)
{
  double least = infinity;
  for (const Box &part : region.parts) {
    least = min(least, squared_distance(part, point));
  }
  return least;
}

RBFMAP_INLINE bool touches(const Region &region, const Ball &ball)
{
  const double bound = ball.radius * ball.radius;
  return region.points > 0 && squared_distance(region.whole, ball.seed) <= bound &&
         squared_gap(region, ball.seed) <= bound;
}

RBFMAP_INLINE double squared_farthest(const Box &box, Point point)
{
  const Point below = point - box.low;
  const Point above = box.high - point;
  const Point most{max(below.x, above.x), max(below.y, above.y), max(below.z, above.z)};
  return dot(most, most);
}

class Halo final : public On<HaloKernels>
{
public:
  using On::On;

  Buffer<Item> make_items(Points points, int rank) override
  {
    Buffer<Item> result(backend_, points.size);
    Item *items = result.data();
    parallel_for(exec_, "make items", Range1D(points.size).costing(4), [=] RBFMAP_KERNEL(Index i) {
      items[i] = {points[i], rank, static_cast<Vertex>(i)};
    });
    return result;
  }

  PointBuffer points_of(const Buffer<Item> &items) override
  {
    PointBuffer result(backend_, items.size());
    const MutablePoints points = result.mutable_view();
    const Item *all = items.data();
    parallel_for(exec_, "points of items", Range1D(points.size).costing(4),
                 [=] RBFMAP_KERNEL(Index i) { points.set(i, all[i].at); });
    return result;
  }

  Buffer<double> coordinates_of(const Buffer<Item> &items) override
  {
    Buffer<double> result(backend_, 3 * items.size());
    double *coordinates = result.data();
    const Item *all = items.data();
    parallel_for(exec_, "coordinates of items", Range1D(items.size()).costing(4),
                 [=] RBFMAP_KERNEL(Index i) { write_point(coordinates, i, 3, all[i].at); });
    return result;
  }

  Buffer<Item> pick(const Buffer<Item> &items, const Buffer<Vertex> &chosen) override
  {
    Buffer<Item> result(backend_, chosen.size());
    copy_rows(exec_, chosen, items.data(), 1, result.data(), 1);
    return result;
  }

  Buffer<Vertex> find_within(const Tree &tree, const Buffer<Vertex> &position_of, const Buffer<Ball> &balls) override
  {
    // The marks of the points, and then those of whole leaves.
    const auto marks = Buffer<Vertex>::zeros(backend_, tree.size() + tree.boxes.size() / 2);
    const TreeView view = tree.view();
    const Ball *all = balls.data();
    Vertex *points = marks.data();
    Vertex *leaves = points + tree.size();
    // Neighbouring balls overlap widely, so the leaves that any holds whole are found first.
    for (const bool is_whole : {true, false}) {
      parallel_for(exec_, "mark within", Range1D(balls.size()).costing(3000), [=] RBFMAP_KERNEL(Index i) {
        const Point seed = all[i].seed;
        const double bound = max(all[i].radius * all[i].radius, 0x1p-1022);
        const auto near = [&](const Box &box) { return squared_distance(box, seed) < bound; };
        visit_in_order(view, near, false, [&](Vertex begin, Vertex end) {
          const Vertex leaf = begin / TreeView::leaf_size;
          if (is_whole && squared_farthest(view.boxes[view.first_leaf + leaf], seed) < bound) {
            atomic_max(leaves + leaf, 1);
          } else if (!is_whole && leaves[leaf] == 0) {
            visit_points(view, seed, begin, end, bound, [&](Vertex point, double) { atomic_max(points + point, 1); });
          }
        });
      });
    }
    const Vertex *positions = position_of.data();
    return select(backend_, exec_, position_of.size(), [=] RBFMAP_KERNEL(Index i) {
      return leaves[positions[i] / TreeView::leaf_size] != 0 || points[positions[i]] != 0;
    });
  }

  void drop_unused(const Buffer<Item> &items, const Buffer<Vertex> &centre_of, const Flags &used) override
  {
    Item *all = items.data();
    const Vertex *centres = centre_of.data();
    const std::uint8_t *flags = used.data();
    parallel_for(exec_, "drop unused", Range1D(items.size()).costing(4),
                 [=] RBFMAP_KERNEL(Index i) { all[i].rank = flags[centres[i]] != 0 ? all[i].rank : -1; });
  }

  ItemSources find_sources(const Buffer<Item> &items, int rank) override
  {
    const Item *all = items.data();
    Buffer<Vertex> places(backend_, items.size());
    Vertex *own = places.data();
    parallel_for(exec_, "find sources", Range1D(items.size()).costing(4),
                 [=] RBFMAP_KERNEL(Index i) { own[i] = all[i].rank == rank ? all[i].index : -1; });
    return {
        std::move(places), select(backend_, exec_, items.size(), [=] RBFMAP_KERNEL(Index i) { return own[i] >= 0; }),
        select(backend_, exec_, items.size(), [=] RBFMAP_KERNEL(Index i) { return own[i] < 0 && all[i].rank >= 0; })};
  }

  Buffer<Distances> reach(const Tree &tree, const Buffer<Point> &queries, int neighbors, int leaves) override
  {
    const Index most = max(neighbors, leaves);
    const Index batch = min(queries.size(), (Index{1} << 21) / most);
    Buffer<Distances> result(backend_, queries.size());
    const Buffer<Vertex> list_buffer(backend_, batch * most);
    const Buffer<double> heap_buffer(backend_, batch * most);
    const TreeView view = tree.view();
    Vertex *lists = list_buffer.data();
    double *heaps = heap_buffer.data();
    for (Index first = 0; first < queries.size(); first += batch) {
      const Point *points = queries.data() + first;
      Distances *found = result.data() + first;
      const Range1D range = Range1D(min(batch, queries.size() - first)).costing(160 * most);
      parallel_for(exec_, "find reach", range, [=] RBFMAP_KERNEL(Index i) {
        const double last = NeighborHeap(lists + i * most, heaps + i * most, neighbors).search(view, points[i]);
        NeighborHeap wide(lists + i * most, heaps + i * most, leaves);
        wide.search_leaves(view, points[i]);
        found[i] = {std::sqrt(find_nearest(view, points[i]).squared_distance), std::sqrt(last),
                    std::sqrt(wide.bound())};
      });
    }
    return result;
  }

  Buffer<Vertex> nearest_ranks(const Buffer<Region> &regions, int own, const Buffer<Point> &points) override
  {
    Buffer<Vertex> result(backend_, points.size());
    const Region *all = regions.data();
    const Point *queries = points.data();
    const auto ranks = static_cast<int>(regions.size());
    Vertex *nearest = result.data();
    parallel_for(exec_, "nearest ranks", Range1D(points.size()).costing(300), [=] RBFMAP_KERNEL(Index i) {
      nearest[i] = own;
      double least = squared_gap(all[own], queries[i]);
      for (int rank = 0; rank < ranks && least > 0; ++rank) {
        const bool is_near = squared_distance(all[rank].whole, queries[i]) < least;
        if (const double gap = is_near ? squared_gap(all[rank], queries[i]) : infinity; gap < least) {
          nearest[i] = rank;
          least = gap;
        }
      }
    });
    return result;
  }

  Buffer<RankContact> find_contacts(const Buffer<Region> &regions, int excluded, const Buffer<Ball> &balls) override
  {
    const Region *all = regions.data();
    const Ball *queries = balls.data();
    const auto ranks = static_cast<int>(regions.size());
    const Range1D range = Range1D(balls.size()).costing(300);
    const Buffer<Vertex> count_buffer(backend_, balls.size());
    Vertex *counts = count_buffer.data();
    parallel_for(exec_, "count contacts", range, [=] RBFMAP_KERNEL(Index i) {
      counts[i] = 0;
      for (int rank = 0; rank < ranks; ++rank) {
        counts[i] += rank != excluded && touches(all[rank], queries[i]) ? 1 : 0;
      }
    });
    const Buffer<Index> sums =
        prefix_sums<Index>(backend_, exec_, balls.size(), [=] RBFMAP_KERNEL(Index i) { return counts[i]; });
    Buffer<RankContact> result(backend_, sums.read(balls.size()));
    const Index *before = sums.data();
    RankContact *contacts = result.data();
    parallel_for(exec_, "list contacts", range, [=] RBFMAP_KERNEL(Index i) {
      Index next = before[i];
      for (int rank = 0; rank < ranks && next < before[i + 1]; ++rank) {
        if (rank != excluded && touches(all[rank], queries[i])) {
          contacts[next++] = {static_cast<Vertex>(i), rank};
        }
      }
    });
    return result;
  }

  void divide(const Buffer<double> &values, const double *totals) override
  {
    double *all = values.data();
    parallel_for(exec_, "divide", Range1D(values.size()), [=] RBFMAP_KERNEL(Index i) { all[i] /= totals[i]; });
  }
};

} // namespace

RBFMAP_PROVIDE(halo, Halo)

} // namespace rbfmap::kernels
