#pragma once

// Searches of a tree by one thread, for use inside kernels.

#include "instructions/intrinsics.hpp"
#include "spatial/tree_kernels.hpp"

namespace rbfmap::kernels
{

/// A tree of 2^31 points has fewer levels.
inline constexpr int deepest_tree = 30;

template <class Visitor>
RBFMAP_INLINE void visit_leaf(const TreeView &tree, Vertex node, const Visitor &visitor)
{
  const Index begin = Index{node - tree.first_leaf} * TreeView::leaf_size;
  visitor(static_cast<Vertex>(begin), static_cast<Vertex>(min(begin + TreeView::leaf_size, tree.points.size)));
}

/// Calls `visitor(point, squared distance)` for the points of a leaf that are nearer than the bound was on entry.
/// Distances are taken first, in one vector loop, and branches depend only on the points that pass.
template <class Visitor>
RBFMAP_INLINE void visit_points(const TreeView &tree, Point query, Vertex begin, Vertex end, double bound,
                                const Visitor &visitor)
{
#ifdef RBFMAP_GPU_CODE
  // A warp's threads then visit together, whichever of their points have passed.
  int passed = 0;
#pragma unroll 8
  for (int j = 0; j < TreeView::leaf_size; ++j) {
    passed |= (squared_distance(tree.points[min(begin + j, end - 1)], query) < bound ? 1 : 0) << j;
  }
  for (passed &= (1 << (end - begin)) - 1; passed != 0; passed &= passed - 1) {
    const Vertex point = begin + trailing_zeros(passed);
    visitor(point, squared_distance(tree.points[point], query));
  }
#else
  double squares[TreeView::leaf_size];
  std::uint64_t passed = 0;
  RBFMAP_SIMD(reduction(| : passed))
  for (Index j = 0; j < end - begin; ++j) {
    squares[j] = squared_distance(tree.points[begin + j], query);
    passed |= static_cast<std::uint64_t>(squares[j] < bound) << j;
  }
  for (; passed != 0; passed &= passed - 1) {
    const int j = __builtin_ctzll(passed);
    visitor(begin + j, squares[j]);
  }
#endif
}

/// Calls `visitor(begin, end)` for the leaves whose box `wanted` accepts, in order, until it sets `done`.
template <class Wanted, class Visitor>
RBFMAP_INLINE void visit_in_order(const TreeView &tree, const Wanted &wanted, const bool &done, const Visitor &visitor)
{
  for (Vertex node = 1; !done;) {
    if (wanted(tree.boxes[node])) {
      if (node < tree.first_leaf) {
        node *= 2;
        continue;
      }
      visit_leaf(tree, node, visitor);
    }
    // Climb while this is a right child, then step to the sibling.
    ++node;
    node >>= trailing_zeros(node);
    if (node == 1) {
      return;
    }
  }
}

/// Calls `visitor(point, squared distance)` for the points nearer than a squared distance, in order.
template <class Visitor>
RBFMAP_INLINE void visit_within(const TreeView &tree, Point query, double bound, const Visitor &visitor)
{
  const auto near = [&](const Box &box) { return squared_distance(box, query) < bound; };
  visit_in_order(tree, near, false,
                 [&](Vertex begin, Vertex end) { visit_points(tree, query, begin, end, bound, visitor); });
}

/// Calls `visitor(begin, end)` for the leaves whose `gap_to(box)` is below a bound, the nearer side of each split
/// first. The visitor may lower that bound.
template <class Gap, class Visitor>
RBFMAP_INLINE void visit_by_gap(const TreeView &tree, const Gap &gap_to, const double &bound, const Visitor &visitor)
{
  Vertex postponed[deepest_tree];
  double gaps[deepest_tree];
  int count = 0;
  Vertex top = tree.start; // of the subtree that is being searched
  Vertex node = top;
  double gap = 0;
  while (true) {
    while (gap < bound && node < tree.first_leaf) {
      const double left = gap_to(tree.boxes[2 * node]);
      const double right = gap_to(tree.boxes[2 * node + 1]);
      node = 2 * node + guessed(right < left);
      gap = min(left, right);
      postponed[count] = node ^ 1;
      gaps[count] = max(left, right);
      count += gaps[count] < bound ? 1 : 0;
    }
    if (gap < bound) {
      visit_leaf(tree, node, visitor);
    }
    do {
      if (count > 0) {
        node = postponed[--count];
        gap = gaps[count];
      } else if (top > 1) {
        node = top ^ 1;
        gap = gap_to(tree.boxes[node]);
        top /= 2;
      } else {
        return;
      }
    } while (gap >= bound);
  }
}

/// The same for the squared distance from a point.
template <class Visitor>
RBFMAP_INLINE void visit_nearest_first(const TreeView &tree, Point query, const double &bound, const Visitor &visitor)
{
  const auto gap_to = [&](const Box &box) { return squared_distance(box, query); };
  visit_by_gap(tree, gap_to, bound, visitor);
}

struct Neighbor {
  Vertex point = -1;
  double squared_distance = infinity;
};

/// The nearest point other than `excluded`.
RBFMAP_INLINE Neighbor find_nearest(const TreeView &tree, Point query, Vertex excluded = -1)
{
  Neighbor best;
  visit_nearest_first(tree, query, best.squared_distance, [&](Vertex begin, Vertex end) {
    for (Vertex j = begin; j < end; ++j) {
      const double r2 = squared_distance(tree.points[j], query);
      if (r2 < best.squared_distance && j != excluded) {
        best = {j, r2};
      }
    }
  });
  return best;
}

/// Where a great many points are about equally near, as those of a sphere are to its centre, a search may settle for
/// one of them. After so many leaves, the next must promise a squared distance that is smaller by this factor.
RBFMAP_INLINE double impatience(int leaves, int exact_leaves)
{
  return 1 + max(leaves - exact_leaves, 0) / (0.25 * exact_leaves * exact_leaves);
}

/// The nearest point within a squared distance, or one nearly as near; or none. A leaf must promise a squared distance
/// that is smaller by the factor `haste`.
RBFMAP_INLINE Neighbor find_near(const TreeView &tree, Point query, double bound = infinity, double haste = 1)
{
  Neighbor best{-1, bound};
  bound /= haste;
  int leaves = 0;
  visit_nearest_first(tree, query, bound, [&](Vertex begin, Vertex end) {
    visit_points(tree, query, begin, end, best.squared_distance, [&](Vertex point, double r2) {
      best = r2 < best.squared_distance ? Neighbor{point, r2} : best;
    });
    bound = best.squared_distance / (haste * impatience(++leaves, 64));
  });
  return best;
}

RBFMAP_INLINE bool has_point_within(const TreeView &tree, Point query, double bound)
{
  bool found = false;
  visit_nearest_first(tree, query, bound, [&](Vertex begin, Vertex end) {
    visit_points(tree, query, begin, end, bound, [&](Vertex, double) { found = true; });
    bound = found ? 0 : bound;
  });
  return found;
}

/// The nearest points seen so far, as a heap in the caller's arrays with the farthest on top.
class NeighborHeap
{
public:
  RBFMAP_KERNEL NeighborHeap(Vertex *points, double *squares, int size)
      : points_(points), squares_(squares), size_(size)
  {
  }

  /// Fills the heap with the points nearest to the query, of which the tree must have enough. Returns the largest
  /// squared distance.
  RBFMAP_KERNEL double search(const TreeView &tree, Point query)
  {
    visit_nearest_first(tree, query, bound_, [&](Vertex begin, Vertex end) {
      visit_points(tree, query, begin, end, bound_, [&](Vertex point, double r2) { offer(point, r2); });
    });
    return bound_;
  }

  /// The same for leaves, each named by its first point.
  RBFMAP_KERNEL void search_leaves(const TreeView &tree, Point query)
  {
    visit_nearest_first(tree, query, bound_, [&](Vertex begin, Vertex) {
      offer(begin, squared_distance(tree.boxes[tree.first_leaf + begin / TreeView::leaf_size], query));
    });
  }

  /// Orders the arrays by rising distance, after which they are no heap.
  RBFMAP_KERNEL void sort()
  {
    for (int last = size_ - 1; last > 0; --last) {
      const Neighbor moved{points_[last], squares_[last]};
      points_[last] = points_[0];
      squares_[last] = squares_[0];
      sink(0, last, moved.point, moved.squared_distance);
    }
  }

  /// The squared distance that a point must beat.
  [[nodiscard]] RBFMAP_KERNEL const double &bound() const { return bound_; }

  RBFMAP_KERNEL void offer(Vertex point, double r2)
  {
    if (r2 < bound_) {
      // The heap fills from its end, so that each point sinks into heaps that are already in order.
      sink(filled_ < size_ ? size_ - ++filled_ : 0, size_, point, r2);
      bound_ = filled_ < size_ ? infinity : squares_[0];
    }
  }

private:
  RBFMAP_KERNEL void sink(int hole, int size, Vertex point, double r2)
  {
    for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
      const double left = squares_[child];
      const double right = squares_[min(child + 1, size - 1)];
      if (max(left, right) <= r2) {
        break;
      }
      child += right > left ? 1 : 0;
      points_[hole] = points_[child];
      squares_[hole] = max(left, right);
      hole = child;
    }
    points_[hole] = point;
    squares_[hole] = r2;
  }

  Vertex *points_;
  double *squares_;
  int size_;
  int filled_ = 0;
  double bound_ = infinity;
};

/// Heaps up to this size live in a thread's own memory.
inline constexpr int local_heap = 64;

/// Lets `search(heap)` fill a list of points. A larger heap takes its `size` doubles as part `number` of `spare`.
template <class Search>
RBFMAP_INLINE void fill_list(Vertex *list, double *spare, Index number, int size, const Search &search)
{
  if (size > local_heap) {
    NeighborHeap heap(list, spare + number * size, size);
    return search(heap);
  }
  Vertex found[local_heap];
  double squares[local_heap];
  NeighborHeap heap(found, squares, size);
  search(heap);
  for (int j = 0; j < size; ++j) {
    list[j] = found[j];
  }
}

} // namespace rbfmap::kernels
