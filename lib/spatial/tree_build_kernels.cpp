// The points are sorted once along each axis. Every level then halves each node along its widest axis and splits the
// other two lists to match, keeping their order. The tree depends on ranks alone, so neither grading nor a far outlier
// unbalances it, and each node's box stands at the ends of its lists.

#include "instructions/intrinsics.hpp"
#include "spatial/trees.hpp"

#include <bit>
#include <cstring>
#include <type_traits>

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

/// Three lists of some points, one after the other, each in the order of one axis within every node.
template <class Entry>
struct Lists {
  using Place = std::conditional_t<std::is_same_v<Entry, Vertex>, Index, int>;

  Entry *entries;
  Place size;

  RBFMAP_KERNEL Entry &operator()(int axis, Place position) const { return entries[axis * size + position]; }
};

/// The steps of one level, whose nodes hold 2^shift points.
template <class Entry>
struct Halving {
  using Place = typename Lists<Entry>::Place;

  Lists<Entry> from;
  Lists<Entry> to;
  int shift;
  std::uint8_t *axes;  ///< the widest of each node
  std::uint8_t *upper; ///< whether a point goes to its node's upper half

  /// Gives a node's box, and notes its axis. `number(entry)` is the point that an entry stands for.
  template <class Number>
  RBFMAP_KERNEL Box measure(Place node, Points points, const Number &number) const
  {
    const Place begin = node << shift;
    const Place end = min((node + 1) << shift, from.size);
    const auto corner = [&](Place i) {
      const auto along = [&](int axis) { return points.axis(axis)[number(from(axis, i))]; };
      return Point{along(0), along(1), along(2)};
    };
    const Box box = begin < end ? Box{corner(begin), corner(end - 1)} : Box{};
    axes[node] = box.widest_axis();
    return box;
  }

  RBFMAP_KERNEL void mark(Place i) const { upper[from(axes[i >> shift], i)] = (i >> (shift - 1)) & 1; }

  /// One sum of these counts the points of the upper halves in both other lists, in 32 bits each.
  [[nodiscard]] RBFMAP_KERNEL std::uint64_t sides(Place i) const
  {
    const int axis = axes[i >> shift];
    return std::uint64_t{upper[from(axis == 0 ? 1 : 0, i)]} | std::uint64_t{upper[from(axis == 2 ? 1 : 2, i)]} << 32;
  }

  /// Their sum before a node. The earlier nodes are full, so half of their points count.
  [[nodiscard]] RBFMAP_KERNEL static std::uint64_t sides_before(Place begin)
  {
    return static_cast<std::uint64_t>(begin / 2) * ((std::uint64_t{1} << 32) + 1);
  }

  /// `before` is the sum of the sides before i.
  RBFMAP_KERNEL void move(Place i, std::uint64_t before, std::uint64_t own) const
  {
    const int axis = axes[i >> shift];
    const Place begin = i >> shift << shift;
    const auto place = [&](int list, std::uint32_t above, Place is_upper) {
      const Place if_lower = i - above;
      const Place if_upper = begin + (Place{1} << (shift - 1)) + above;
      to(list, if_lower + is_upper * (if_upper - if_lower)) = from(list, i);
    };
    before -= sides_before(begin);
    to(axis, i) = from(axis, i);
    place(axis == 0 ? 1 : 0, static_cast<std::uint32_t>(before), static_cast<Place>(own & 1));
    place(axis == 2 ? 1 : 2, static_cast<std::uint32_t>(before >> 32), static_cast<Place>(own >> 32));
  }

  [[nodiscard]] RBFMAP_KERNEL Halving next() const { return {to, from, shift - 1, axes, upper}; }
};

void sort_axes(Backend &backend, const Executor &exec, Points points, Lists<Vertex> lists)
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

void halve_nodes(const Executor &exec, Points points, Halving<Vertex> level, Index nodes, Box *boxes)
{
  parallel_for(exec, "tree boxes", Range1D(nodes).costing(30), [=] RBFMAP_KERNEL(Index node) {
    boxes[nodes + node] = level.measure(node, points, [](Vertex entry) { return entry; });
  });
  parallel_for(exec, "tree sides", Range1D(points.size).costing(2), [=] RBFMAP_KERNEL(Index i) { level.mark(i); });
  parallel_scan<std::uint64_t>(
      exec, "tree split", Range1D(points.size).costing(5), [=] RBFMAP_KERNEL(Index i) { return level.sides(i); },
      [=] RBFMAP_KERNEL(Index i, std::uint64_t before, std::uint64_t own) { level.move(i, before, own); });
}

/// A team takes a node through the last levels in its scratch memory, and a thread moves a run of each list.
struct FinishTree {
  static constexpr int threads = 256;
  static constexpr int run = TreeView::leaf_size / 2;
  static constexpr int most = threads * run;
  static constexpr int most_leaves = most / TreeView::leaf_size;
  using Entry = std::uint16_t; ///< a point's place in the node's first list

  Points points;
  Halving<Vertex> whole;
  Index nodes;
  Box *boxes;
  Vertex *order;
  MutablePoints ordered;

  static ScratchSize scratch()
  {
    return ScratchSize{}.add<Entry>(6 * most).add<std::uint8_t>(most_leaves + most).add<std::uint64_t>(threads);
  }

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const Index first = min(team.index() << whole.shift, points.size);
    const auto count = static_cast<int>(min(points.size - first, Index{1} << whole.shift));
    auto *entries = team.scratch<Entry>(6 * most);
    auto *axes = team.scratch<std::uint8_t>(most_leaves + most);
    auto *sums = team.scratch<std::uint64_t>(threads);
    Halving<Entry> level{{entries, count}, {entries + 3 * most, count}, whole.shift, axes, axes + most_leaves};
    const auto number = [&](Entry entry) { return whole.from(0, first + entry); };
    Team::for_each(count, [&](int i) { whole.to(0, number(i)) = i; });
    Team::barrier();
    Team::for_each(count, 3, [&](int i, int axis) { level.from(axis, i) = whole.to(0, whole.from(axis, first + i)); });
    for (int parts = 1;; parts *= 2, level = level.next()) {
      Team::barrier();
      Team::for_each(parts,
                     [&](int k) { boxes[(nodes + team.index()) * parts + k] = level.measure(k, points, number); });
      if (1 << level.shift == TreeView::leaf_size) {
        break;
      }
      Team::barrier();
      halve(level, count, sums);
    }
    Team::for_each(count, [&](int i) { ordered.set(first + i, points[order[first + i] = number(level.from(0, i))]); });
  }

private:
  RBFMAP_KERNEL static void halve(const Halving<Entry> &level, int count, std::uint64_t *sums)
  {
    Team::for_each(count, [&](int i) { level.mark(i); });
    Team::barrier();
    Team::for_each(divide_up(count, +run), [&](int k) {
      std::uint64_t sum = 0;
      for (int i = k * run; i < min((k + 1) * run, count); ++i) {
        sum += level.sides(i);
      }
      sums[k] = sum;
    });
    Team::barrier();
    Team::for_each(divide_up(count, +run), [&](int k) {
      const int begin = k * run >> level.shift << level.shift;
      std::uint64_t before = level.sides_before(begin);
      for (int j = begin / run; j < k; ++j) {
        before += sums[j];
      }
      for (int i = k * run; i < min((k + 1) * run, count); ++i) {
        const std::uint64_t own = level.sides(i);
        level.move(i, before, own);
        before += own;
      }
    });
  }
};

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
  Halving<Vertex> level{{entries.data(), count},
                        {entries.data() + 3 * count, count},
                        std::countr_zero<std::uint64_t>(leaves * TreeView::leaf_size),
                        axes.data(),
                        upper.data()};
  sort_axes(backend_, exec_, points, level.from);
  Index nodes = 1;
  for (; leaves / nodes > FinishTree::most_leaves; nodes *= 2, level = level.next()) {
    halve_nodes(exec_, points, level, nodes, tree.boxes.data());
  }
  parallel_for(exec_, "finish tree", TeamRange{nodes, FinishTree::scratch(), FinishTree::threads, 50 * count / nodes},
               FinishTree{points, level, nodes, tree.boxes.data(), tree.order.data(), tree.points.mutable_view()});
  return tree;
}

RBFMAP_PROVIDE(trees, Trees)

} // namespace rbfmap::kernels
