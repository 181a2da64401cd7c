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

} // namespace

Tree Trees::build(Points points)
{
  const Index count = points.size;
  const auto leaves = static_cast<Index>(std::bit_ceil<std::uint64_t>(divide_up<Index>(count, TreeView::leaf_size)));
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

std::shared_ptr<TreeKernels> make_trees(Backend &backend, const Executor &exec)
{
  return std::make_shared<Trees>(backend, exec);
}

} // namespace rbfmap::kernels
