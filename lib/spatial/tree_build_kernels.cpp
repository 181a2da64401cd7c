// The points are sorted once along each axis. Every level then halves each node along its widest axis and splits the
// other two lists to match, keeping their order. The tree depends on ranks alone, so neither grading nor a far outlier
// unbalances it, and each node's box stands at the ends of its lists.

#include "instructions/intrinsics.hpp"
#include "spatial/trees.hpp"

#include <bit>
#include <cstring>

namespace rbfmap::kernels
{
namespace
{

/// A key that sorts as the number does.
RBFMAP_INLINE std::uint64_t sort_key(double value)
{
  std::uint64_t bits = 0;
  value += 0.0; // -0 becomes 0
  memcpy(&bits, &value, sizeof(bits));
  return bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63;
}

/// Three lists of all points, one after the other, each in the order of one axis within every node.
struct Lists {
  Vertex *entries;
  Index size;

  RBFMAP_KERNEL Vertex &operator()(int axis, Index position) const { return entries[axis * size + position]; }
};

void sort_axes(Backend &backend, const Executor &exec, Points points, Lists lists)
{
  const Buffer<std::uint64_t> buffer(backend, points.size);
  std::uint64_t *keys = buffer.data();
  for (int axis = 0; axis < 3; ++axis) {
    parallel_for(exec, "tree keys", Range1D(points.size), [=] RBFMAP_KERNEL(Index i) {
      keys[i] = sort_key(points.axis(axis)[i]);
      lists(axis, i) = static_cast<Vertex>(i);
    });
    backend.sort(keys, lists.entries + axis * lists.size, points.size, 64);
  }
}

/// Finds the box and the widest axis of each node of the level whose nodes hold 2^shift points.
void measure_nodes(const Executor &exec, Points points, Lists lists, int shift, Index nodes, Box *boxes,
                   std::uint8_t *axes)
{
  parallel_for(exec, "tree boxes", Range1D(nodes).costing(30), [=] RBFMAP_KERNEL(Index node) {
    const Index begin = node << shift;
    const Index end = min((node + 1) << shift, points.size);
    Box box;
    if (begin < end) {
      const auto corner = [&](Index i) {
        return Point{points.axis(0)[lists(0, i)], points.axis(1)[lists(1, i)], points.axis(2)[lists(2, i)]};
      };
      box = {corner(begin), corner(end - 1)};
    }

    boxes[node] = box;
    axes[node] = box.widest_axis();
  });
}

void split_nodes(const Executor &exec, Lists from, Lists to, int shift, const std::uint8_t *axes, std::uint8_t *upper)
{
  parallel_for(exec, "tree sides", Range1D(from.size).costing(2),
               [=] RBFMAP_KERNEL(Index i) { upper[from(axes[i >> shift], i)] = (i >> (shift - 1)) & 1; });

  // One scan counts the points of the upper halves in both other lists, in 32 bits each.
  const auto sides = [=] RBFMAP_KERNEL(Index i) {
    const int axis = axes[i >> shift];
    return std::uint64_t{upper[from(axis == 0 ? 1 : 0, i)]} | std::uint64_t{upper[from(axis == 2 ? 1 : 2, i)]} << 32;
  };
  const auto move = [=] RBFMAP_KERNEL(Index i, std::uint64_t before, std::uint64_t own) {
    const int axis = axes[i >> shift];
    const Index begin = i >> shift << shift;
    const auto place = [&](int list, std::uint32_t counted, Index is_upper) {
      // The nodes before this one are full, so half of their points were counted.
      const Index above = counted - begin / 2;
      const Index if_lower = i - above;
      const Index if_upper = begin + (Index{1} << (shift - 1)) + above;
      to(list, if_lower + is_upper * (if_upper - if_lower)) = from(list, i);
    };
    to(axis, i) = from(axis, i);
    place(axis == 0 ? 1 : 0, static_cast<std::uint32_t>(before), static_cast<Index>(own & 1));
    place(axis == 2 ? 1 : 2, static_cast<std::uint32_t>(before >> 32), static_cast<Index>(own >> 32));
  };
  parallel_scan<std::uint64_t>(exec, "tree split", Range1D(from.size).costing(5), sides, move);
}

RBFMAP_INLINE Box leaf_box(Points points, Index leaf)
{
  Box box;
  for (Index i = leaf * TreeView::leaf_size; i < min((leaf + 1) * TreeView::leaf_size, points.size); ++i) {
    box = box + Box{points[i], points[i]};
  }
  return box;
}

double sum_leaf_extents(const Executor &exec, Points points)
{
  const Range1D leaves = Range1D(divide_up<Index>(points.size, TreeView::leaf_size)).costing(3 * TreeView::leaf_size);
  const auto extent = [=] RBFMAP_KERNEL(Index leaf) { return leaf_box(points, leaf).squared_diagonal(); };
  return parallel_reduce(exec, "measure leaves", leaves, 0.0, extent, Sum{});
}

/// A team joins the boxes of the levels that lie above a run of one level's nodes.
struct JoinBoxes {
  static constexpr Index longest_run = 256;

  Box *boxes;
  Index first_node;
  int run;

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    Index first = first_node + team.index() * run;
    for (int count = run / 2; count > 0; count /= 2) {
      first /= 2;
      team.for_each(count, [&](int k) { boxes[first + k] = boxes[2 * (first + k)] + boxes[2 * (first + k) + 1]; });
      team.barrier();
    }
  }
};

Index count_leaves(Index points)
{
  return static_cast<Index>(std::bit_ceil<std::uint64_t>(divide_up<Index>(points, TreeView::leaf_size)));
}

} // namespace

Tree Trees::extend(const Tree &first, Points all)
{
  Tree tree{{backend_, all.size}, {backend_, all.size}, {}};
  const Points known = first.points.view();
  const Vertex *known_order = first.order.data();
  const MutablePoints points = tree.points.mutable_view();
  Vertex *order = tree.order.data();
  parallel_for(exec_, "extend tree", Range1D(all.size).costing(4), [=] RBFMAP_KERNEL(Index i) {
    order[i] = i < known.size ? known_order[i] : static_cast<Vertex>(i);
    points.set(i, i < known.size ? known[i] : all[i]);
  });
  return tree;
}

std::optional<Tree> Trees::refit(const Tree &before, PointBuffer moved)
{
  // A search opens about as many more leaves as their boxes have grown in area.
  constexpr double most_growth = 2;
  const Points points = moved.view();
  const double first = before.first_extent > 0 ? before.first_extent : sum_leaf_extents(exec_, before.points.view());
  const double extent = sum_leaf_extents(exec_, points);
  if (!(extent < most_growth * first && first < most_growth * extent)) {
    return std::nullopt;
  }
  const Index leaves = count_leaves(points.size);
  Tree tree{std::move(moved), {backend_, points.size}, {backend_, 2 * leaves}, first};
  backend_.copy(tree.order.data(), before.order.data(), points.size * sizeof(Vertex));
  Box *boxes = tree.boxes.data();
  parallel_for(exec_, "leaf boxes", Range1D(leaves).costing(3 * TreeView::leaf_size),
               [=] RBFMAP_KERNEL(Index leaf) { boxes[leaves + leaf] = leaf_box(points, leaf); });
  for (Index nodes = leaves; nodes > 1;) {
    const Index run = min(nodes, +JoinBoxes::longest_run);
    parallel_for(exec_, "join boxes", TeamRange{nodes / run, {}, 128, 6 * run},
                 JoinBoxes{boxes, nodes, static_cast<int>(run)});
    nodes /= run;
  }
  return tree;
}

Tree Trees::build(Points points)
{
  const Index count = points.size;
  const Index leaves = count_leaves(count);
  Tree tree{{backend_, count}, {backend_, count}, {backend_, 2 * leaves}};

#ifndef RBFMAP_GPU_BUILD
  if (count > smallest_tuned_tree) {
    fill_tree_on_cpu(backend_, exec_, points, tree);
    return tree;
  }
#endif

  const Buffer<Vertex> entries(backend_, 6 * count);
  const Buffer<std::uint8_t> axes(backend_, leaves);
  const Buffer<std::uint8_t> upper(backend_, count);
  Lists lists{entries.data(), count};
  Lists spare{entries.data() + 3 * count, count};
  sort_axes(backend_, exec_, points, lists);
  for (Index nodes = 1; nodes <= leaves; nodes *= 2) {
    const int shift = std::countr_zero<std::uint64_t>(leaves / nodes * TreeView::leaf_size);
    measure_nodes(exec_, points, lists, shift, nodes, tree.boxes.data() + nodes, axes.data());
    if (nodes < leaves) {
      split_nodes(exec_, lists, spare, shift, axes.data(), upper.data());
      std::swap(lists, spare);
    }
  }

  const MutablePoints ordered = tree.points.mutable_view();
  Vertex *order = tree.order.data();
  parallel_for(exec_, "tree points", Range1D(count).costing(10), [=] RBFMAP_KERNEL(Index i) {
    order[i] = lists(0, i);
    ordered.set(i, points[lists(0, i)]);
  });
  return tree;
}

RBFMAP_PROVIDE(trees, Trees)

} // namespace rbfmap::kernels
