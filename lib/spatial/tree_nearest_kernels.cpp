// The exact nearest point. Near the centre of a sphere, all of its boxes are nearer than its points, and a plain search
// visits them all. So a search may give up. Those that do try again with a second bound, which is sharp near a pivot c:
//
//   |p - q|² = |p - c|² - 2 (p - c)·(q - c) + |q - c|²,
//
// where each node knows the least of the first term, and its box bounds the second. Each round takes an unanswered
// query as the pivot, and allows twice the leaves. So all rounds together cost little more than the plain search can.

#include "runtime/select.hpp"
#include "spatial/tree_search.hpp"
#include "spatial/trees.hpp"

namespace rbfmap::kernels
{
namespace
{

struct Pivot {
  const Vertex *query = nullptr;   ///< null without a pivot
  const double *squares = nullptr; ///< per node, its points' least squared distance from that query
};

/// A lower bound on the squared distances of a node's points from the pivot plus a shift.
RBFMAP_INLINE double bound_near(Point pivot, Point shift, const Box &box, double least)
{
  const Point a = times(shift, box.low - pivot);
  const Point b = times(shift, box.high - pivot);
  const Point most{max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
  // The terms of the shift may cancel, so their round-off is taken off. Points that differ by the round-off of the
  // first term count as equally near.
  constexpr double round_off = 1e-15;
  const double slack = dot(shift, shift) + std::fabs(most.x) + std::fabs(most.y) + std::fabs(most.z);
  return (1 + round_off) * least + (dot(shift, shift) - 2 * (most.x + most.y + most.z)) - 8 * round_off * slack;
}

/// The nearest point, or -1 if it takes more leaves to tell.
RBFMAP_INLINE Vertex search(const TreeView &tree, Points queries, Index number, Pivot pivot, Index leaves)
{
  const Point query = queries[number];
  const Point centre = pivot.query != nullptr ? queries[*pivot.query] : query;
  const auto gap_to = [&](const Box &box) {
    const double gap = squared_distance(box, query);
    return pivot.query == nullptr || gap == infinity
               ? gap
               : max(gap, bound_near(centre, query - centre, box, pivot.squares[&box - tree.boxes]));
  };
  Neighbor best;
  visit_by_gap(tree, gap_to, best.squared_distance, [&](Vertex begin, Vertex end) {
    for (Vertex j = begin; j < end; ++j) {
      const double r2 = squared_distance(tree.points[j], query);
      best = r2 < best.squared_distance ? Neighbor{j, r2} : best;
    }
    best = leaves-- > 0 ? best : Neighbor{-1, -infinity};
  });
  return best.point;
}

Buffer<double> measure_nodes(Backend &backend, const Executor &exec, TreeView tree, Points queries, const Vertex *pivot)
{
  Buffer<double> result(backend, 2 * Index{tree.first_leaf});
  double *squares = result.data();
  parallel_for(
      exec, "measure leaves", Range1D(tree.first_leaf).costing(TreeView::leaf_size), [=] RBFMAP_KERNEL(Index i) {
        double least = infinity;
        for (Index j = i * TreeView::leaf_size; j < min((i + 1) * TreeView::leaf_size, tree.points.size); ++j) {
          least = min(least, squared_distance(tree.points[j], queries[*pivot]));
        }
        squares[tree.first_leaf + i] = least;
      });
  for (Index first = tree.first_leaf / 2; first > 0; first /= 2) {
    parallel_for(exec, "measure nodes", Range1D(first), [=] RBFMAP_KERNEL(Index i) {
      squares[first + i] = min(squares[2 * (first + i)], squares[2 * (first + i) + 1]);
    });
  }
  return result;
}

} // namespace

Buffer<Vertex> Trees::nearest(const Tree &tree, Points queries)
{
  Buffer<Vertex> result(backend_, queries.size);
  const TreeView view = tree.view();
  Vertex *found = result.data();
  Index leaves = 64; // a query beside a mesh visits about five
  parallel_for(exec_, "find nearest", Range1D(queries.size).costing(300),
               [=] RBFMAP_KERNEL(Index i) { found[i] = search(view, queries, i, {}, leaves); });
  const auto is_open = [=] RBFMAP_KERNEL(Index i) { return found[i] < 0; };
  for (Buffer<Vertex> open; !(open = select(backend_, exec_, queries.size, is_open)).empty();) {
    const Vertex *middle = open.data() + open.size() / 2;
    const Buffer<double> squares = measure_nodes(backend_, exec_, view, queries, middle);
    const Pivot pivot{middle, squares.data()};
    leaves *= 2;
    parallel_for(exec_, "find nearest again", Subset<Vertex>{open.data(), open.size(), 30 * leaves},
                 [=] RBFMAP_KERNEL(Index i) { found[i] = search(view, queries, i, pivot, leaves); });
  }
  return result;
}

Buffer<Nearby> Trees::survey(const Tree &tree, Points queries)
{
  Buffer<Nearby> result(backend_, queries.size);
  const TreeView view = tree.view();
  Nearby *found = result.data();
  parallel_for(exec_, "survey", Range1D(queries.size).costing(3000), [=] RBFMAP_KERNEL(Index i) {
    const Neighbor nearest = find_near(view, queries[i]);
    const Point at = view.points[max(nearest.point, 0)];
    Vertex points[5];
    double squares[5];
    NeighborHeap heap(points, squares, static_cast<int>(min<Index>(view.points.size, 5)));
    found[i] = {at, std::sqrt(nearest.squared_distance), std::sqrt(heap.search(view, at))};
  });
  return result;
}

} // namespace rbfmap::kernels
