#include "kernels/tree_search.hpp"
#include "kernels/trees.hpp"

namespace rbfmap::kernels
{
namespace
{

constexpr Index search_cost = 300;

/// Twins are closer to each other than this part of their distance to any other point ...
constexpr double twin_gap = 1e-4;
/// ... and than this part of the whole mesh.
constexpr double twin_extent = 1e-5;
constexpr int most_twins = 16;

/// A squared distance beyond which the points of a leaf have no twin.
RBFMAP_INLINE double twin_reach(const TreeView &tree, Index leaf)
{
  // A node with more points than any group of twins is at least as large as the gap around that group.
  Index node = tree.first_leaf + leaf;
  for (Index span = TreeView::leaf_size; node > 1; span *= 2, node /= 2) {
    if (min(span, tree.points.size - leaf * TreeView::leaf_size / span * span) > most_twins) {
      break;
    }
  }
  return min(twin_gap * twin_gap * tree.boxes[node].squared_diagonal(),
             twin_extent * twin_extent * tree.boxes[1].squared_diagonal());
}

RBFMAP_INLINE Vertex first_identical(const TreeView &tree, Vertex point)
{
  const Point query = tree.points[point];
  Vertex first = point;
  bool found = false;
  const auto touches = [&](const Box &box) { return squared_distance(box, query) == 0; };
  visit_in_order(tree, touches, found, [&](Vertex begin, Vertex end) {
    for (Vertex j = begin; j < end && !found; ++j) {
      found = squared_distance(tree.points[j], query) == 0;
      first = found ? j : first;
    }
  });
  return first;
}

RBFMAP_INLINE Vertex first_twin(const TreeView &tree, Vertex point)
{
  const double reach = twin_reach(tree, point / TreeView::leaf_size);
  if (find_nearest(tree, tree.points[point], point).squared_distance > reach) {
    return point;
  }
  Vertex neighbors[most_twins + 1];
  double squares[most_twins + 1];
  const int count = static_cast<int>(min<Index>(most_twins + 1, tree.points.size));
  NeighborHeap heap(neighbors, squares, count);
  heap.search(tree, tree.points[point]);
  heap.sort();
  Vertex first = point;
  Vertex lowest = point;
  for (int k = 0; k + 1 < count && squares[k] <= reach; ++k) {
    lowest = min(lowest, neighbors[k]);
    first = squares[k] <= twin_gap * twin_gap * squares[k + 1] ? lowest : first;
  }
  return first;
}

} // namespace

Buffer<Vertex> Trees::nearest(const Tree &tree, Points queries)
{
  Buffer<Vertex> result(backend_, queries.size);
  const TreeView view = tree.view();
  Vertex *found = result.data();
  parallel_for(exec_, "find nearest", Range1D(queries.size).costing(search_cost),
               [=] RBFMAP_KERNEL(Index i) { found[i] = find_nearest(view, queries[i]).point; });
  return result;
}

double Trees::spacing(const Tree &tree)
{
  if (tree.size() < 2) {
    return 1;
  }
  const TreeView view = tree.view();
  const Index samples = min<Index>(tree.size(), 4096);
  const auto logarithm = [=] RBFMAP_KERNEL(Index sample) {
    const auto point = static_cast<Vertex>(sample * view.points.size / samples);
    return std::log(find_nearest(view, view.points[point], point).squared_distance);
  };
  const double sum = parallel_reduce(exec_, "spacing", Range1D(samples).costing(search_cost), 0.0, logarithm, Sum{});
  return std::exp(0.5 * sum / static_cast<double>(samples));
}

bool Trees::may_have_duplicates(const Tree &tree)
{
  const TreeView view = tree.view();
  const auto has_close_pair = [=] RBFMAP_KERNEL(Index leaf) {
    const auto node = static_cast<Vertex>(view.first_leaf + leaf);
    const Box own = view.boxes[node];
    const double reach = twin_reach(view, leaf);
    bool found = false;
    const auto touches = [&](const Box &box) { return squared_distance(box, own) <= reach; };
    visit_leaf(view, node, [&](Vertex own_begin, Vertex own_end) {
      visit_in_order(view, touches, found, [&](Vertex begin, Vertex end) {
        int close = 0;
        for (Vertex i = own_begin; i < own_end; ++i) {
          for (Vertex j = begin; j < end; ++j) {
            close += squared_distance(view.points[i], view.points[j]) <= reach ? 1 : 0;
          }
        }
        found = close > (begin == own_begin ? end - begin : 0);
      });
    });
    return found ? 1 : 0;
  };
  const Range1D leaves(divide_up<Index>(tree.size(), TreeView::leaf_size));
  return parallel_reduce(exec_, "find close pairs", leaves.costing(2 * search_cost), 0, has_close_pair, Max{}) > 0;
}

Labels Trees::label_duplicates(const Tree &tree, Closeness closeness)
{
  const TreeView view = tree.view();
  const Index count = tree.size();
  const Buffer<Vertex> first_buffer(backend_, count);
  const Buffer<Vertex> number_buffer(backend_, count + 1);
  Buffer<Vertex> label_buffer(backend_, count);
  Vertex *first = first_buffer.data();
  Vertex *numbers = number_buffer.data();
  Vertex *labels = label_buffer.data();

  parallel_for(exec_, "find duplicates", Range1D(count).costing(search_cost), [=] RBFMAP_KERNEL(Index i) {
    const auto point = static_cast<Vertex>(i);
    first[i] = closeness == Closeness::Identical ? first_identical(view, point) : first_twin(view, point);
  });
  parallel_scan<Vertex>(
      exec_, "number distinct points", Range1D(count + 1),
      [=] RBFMAP_KERNEL(Index i) { return i < count && first[i] == i ? 1 : 0; },
      [=] RBFMAP_KERNEL(Index i, Vertex before, Vertex) { numbers[i] = before; });
  parallel_for(exec_, "label duplicates", Range1D(count).costing(3), [=] RBFMAP_KERNEL(Index i) {
    Vertex root = first[i];
    while (first[root] != root) {
      root = first[root];
    }
    labels[i] = numbers[root];
  });
  return {std::move(label_buffer), number_buffer.read(count)};
}

} // namespace rbfmap::kernels
