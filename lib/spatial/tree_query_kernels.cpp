#include "spatial/tree_search.hpp"
#include "spatial/trees.hpp"

#include <algorithm>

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
/// Copies that are pulled up to 4% of the way into their cells keep this gap. A vertex has up to about 40 tetrahedra.
constexpr double copy_gap = 0.05;
constexpr int most_copies = 48;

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

/// The largest group of a point's nearest, itself included, that lies within a squared distance and is apart from the
/// rest.
template <int Most>
struct Group {
  Vertex points[Most + 1];
  int size = 1;

  RBFMAP_KERNEL Group(const TreeView &tree, Vertex point, double gap, double reach)
  {
    double squares[Most + 1];
    const int count = static_cast<int>(min<Index>(Most + 1, tree.points.size));
    NeighborHeap heap(points, squares, count);
    heap.search(tree.around(point), tree.points[point]);
    heap.sort();
    for (int k = 1; k + 1 < count && squares[k] <= reach; ++k) {
      size = squares[k] <= gap * gap * squares[k + 1] ? k + 1 : size;
    }
  }

  [[nodiscard]] RBFMAP_KERNEL Vertex first() const
  {
    Vertex lowest = points[0];
    for (int k = 1; k < size; ++k) {
      lowest = min(lowest, points[k]);
    }
    return lowest;
  }
};

RBFMAP_INLINE Vertex first_twin(const TreeView &tree, Vertex point)
{
  const double reach = twin_reach(tree, point / TreeView::leaf_size);
  return find_nearest(tree.around(point), tree.points[point], point).squared_distance > reach
             ? point
             : min(point, Group<most_twins>(tree, point, twin_gap, reach).first());
}

/// A group on one line is a column through a thin mesh, and a mesh of few groups is so many small parts.
RBFMAP_INLINE bool has_copies(const TreeView &tree, Vertex point)
{
  constexpr Index fewest_groups = 100;
  const Group<most_copies> group(tree, point, copy_gap, infinity);
  const Point longest = tree.points[group.points[group.size - 1]] - tree.points[point];
  bool is_wide = false;
  for (int k = 1; k + 1 < group.size; ++k) {
    const Point offset = tree.points[group.points[k]] - tree.points[point];
    is_wide = is_wide || length(cross(offset, (1 / length(longest)) * longest)) > 0.1 * length(longest);
  }
  return is_wide && tree.points.size >= fewest_groups * group.size;
}

} // namespace

double Trees::spacing(const Tree &tree)
{
  if (tree.size() < 2) {
    return 1;
  }
  const TreeView view = tree.view();
  const Index samples = min<Index>(tree.size(), 4096);
  const auto logarithm = [=] RBFMAP_KERNEL(Index sample) {
    const auto point = static_cast<Vertex>(sample * view.points.size / samples);
    return std::log(find_nearest(view.around(point), view.points[point], point).squared_distance);
  };
  const double sum = parallel_reduce(exec_, "spacing", Range1D(samples).costing(search_cost), 0.0, logarithm, Sum{});
  return std::exp(0.5 * sum / static_cast<double>(samples));
}

bool Trees::may_have_duplicates(const Tree &tree)
{
  const TreeView view = tree.view();
  // On a CPU, the points of a leaf share one search. A warp's threads keep in step better with a point each.
  const int length = divide_up(+TreeView::leaf_size, exec_.lanes());
  const auto has_close_pair = [=] RBFMAP_KERNEL(Index run) {
    const Index own_begin = run * length;
    const Index own_end = min(own_begin + length, view.points.size);
    const double reach = twin_reach(view, own_begin / TreeView::leaf_size);
    Box own;
    for (Index i = own_begin; i < own_end; ++i) {
      own = own + Box{view.points[i], view.points[i]};
    }
    // On a structured mesh, a leaf's box may hold thousands of other leaves, far from its own points.
    const auto touches = [&](const Box &box) {
      Index i = squared_distance(box, own) <= reach ? own_begin : own_end;
      while (i < own_end && squared_distance(box, view.points[i]) > reach) {
        ++i;
      }
      return i < own_end;
    };
    bool found = false;
    visit_in_order(view, touches, found, [&](Vertex begin, Vertex end) {
      int close = 0;
      for (Index i = own_begin; i < own_end; ++i) {
        for (Vertex j = begin; j < end; ++j) {
          close += squared_distance(view.points[i], view.points[j]) <= reach ? 1 : 0;
        }
      }
      found = close > (begin <= own_begin && own_begin < end ? own_end - own_begin : 0);
    });
    return found ? 1 : 0;
  };
  const Range1D runs(divide_up<Index>(tree.size(), length));
  return parallel_reduce(exec_, "find close pairs", runs.costing(2 * search_cost), 0, has_close_pair, Max{}) > 0;
}

bool Trees::are_still_twins(const Tree &tree, Points vertices, const Buffer<Vertex> &point_of)
{
  const TreeView view = tree.view();
  const Vertex *points = point_of.data();
  const auto has_left = [=] RBFMAP_KERNEL(Index i) {
    const Point mean = view.points[points[i]];
    const double square = 4 * squared_distance(vertices[i], mean);
    return square > 0 && (square > twin_reach(view, points[i] / TreeView::leaf_size) ||
                          square > twin_gap * twin_gap * find_nearest(view, mean, points[i]).squared_distance)
               ? 1
               : 0;
  };
  return parallel_reduce(exec_, "check twins", Range1D(vertices.size).costing(10), 0, has_left, Max{}) == 0;
}

bool Trees::consists_of_copies(const Tree &tree)
{
  const TreeView view = tree.view();
  const Index samples = min<Index>(tree.size(), 32);
  const Buffer<int> buffer(backend_, samples);
  int *verdicts = buffer.data();
  // In a reduction, these long searches would share one warp.
  parallel_for(exec_, "find copies", Range1D(samples).costing(10 * search_cost), [=] RBFMAP_KERNEL(Index sample) {
    verdicts[sample] =
        has_copies(view, static_cast<Vertex>((2 * sample + 1) * view.points.size / (2 * samples))) ? 1 : 0;
  });
  return 2 * std::ranges::count(buffer.read(), 1) > samples;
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
    first[i] = closeness == Closeness::Identical ? first_identical(view, point)
               : closeness == Closeness::Twins
                   ? first_twin(view, point)
                   : min(point, Group<most_copies>(view, point, copy_gap, infinity).first());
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
