// The tree of tree_build_kernels.cpp, built in the way that suits caches: the points themselves are partitioned, and
// once there are enough nodes, each thread finishes whole subtrees.

#include "base/hash.hpp"
#include "spatial/trees.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace rbfmap::kernels
{
namespace
{

constexpr Index block_length = 4096;

struct Record {
  std::array<double, 3> at;
  Index number;
};

/// Ties go by number, as in a stable sort.
struct Along {
  int axis;

  bool operator()(const Record &a, const Record &b) const
  {
    return a.at[axis] != b.at[axis] ? a.at[axis] < b.at[axis] : a.number < b.number;
  }
};

Box bounding_box(const Record *begin, const Record *end)
{
  Box box;
  for (const Record *record = begin; record < end; ++record) {
    const Point point{record->at[0], record->at[1], record->at[2]};
    box = box + Box{point, point};
  }
  return box;
}

/// The nodes of one level, each of which spans `span` records but for the last few.
struct Level {
  Record *records;
  Index count;
  Index nodes;
  Index span;
  Box *boxes; ///< of the whole tree

  [[nodiscard]] Record *at(Index position) const { return records + min(position, count); }
  [[nodiscard]] std::span<Record> node(Index number) const { return {at(number * span), at((number + 1) * span)}; }
};

/// Copies the records so that the first `split` are the lowest along the box's widest axis. Counting them in bins finds
/// the few that must be compared, so that hardly a branch is mispredicted.
void halve(std::span<const Record> from, const Box &box, Index split, Record *to)
{
  constexpr Index most_bins = 2048;
  const int axis = box.widest_axis();
  const Index bins = std::clamp<Index>(std::ssize(from) / 2, 1, most_bins);
  const double low = along(box.low, axis);
  const double scale = (static_cast<double>(bins) - 0.5) / max(along(box.high, axis) - low, 1e-300);
  const auto bin_of = [&](const Record &record) { return static_cast<int>((record.at[axis] - low) * scale); };
  std::array<Vertex, most_bins> counts;
  std::fill_n(counts.begin(), bins, 0);
  for (const Record &record : from) {
    ++counts[bin_of(record)];
  }
  int middle = 0;
  Index below = 0;
  for (; middle + 1 < bins && below + counts[middle] <= split; ++middle) {
    below += counts[middle];
  }
  Index lower = 0;
  Index within = below;
  Index upper = below + counts[middle];
  for (const Record &record : from) {
    const int bin = bin_of(record);
    if (bin == middle) {
      to[within++] = record;
      continue;
    }
    const Index is_upper = bin > middle ? 1 : 0;
    to[lower + ((upper - lower) & -is_upper)] = record;
    lower += 1 - is_upper;
    upper += is_upper;
  }
  std::nth_element(to + below, to + split, to + within, Along{axis});
}

/// Writes a leaf's points by rising x.
void write_leaf(std::span<const Record> records, Index first, const Tree &tree)
{
  const MutablePoints ordered = tree.points.mutable_view();
  for (const Record &record : records) {
    Index place = first;
    for (const Record &other : records) {
      place += int{other.at[0] < record.at[0]} + (int{other.at[0] == record.at[0]} & int{other.number < record.number});
    }
    ordered.set(place, {record.at[0], record.at[1], record.at[2]});
    tree.order.data()[place] = static_cast<Vertex>(record.number);
  }
}

/// The records stand for the tree's points from `first` on. They move between their place and as large a spare one.
[[gnu::noinline]] void finish_subtree(std::span<Record> records, Record *spare, Index first, Index span,
                                      const Tree &tree, Index node)
{
  const Index count = std::ssize(records);
  const Box &box = tree.boxes.data()[node] = bounding_box(records.data(), records.data() + count);
  if (span == TreeView::leaf_size) {
    return write_leaf(records, first, tree);
  }
  const Index split = min(span / 2, count);
  if (split < count) {
    halve(records, box, split, spare);
    records = {std::exchange(spare, records.data()), records.size()};
  }
  finish_subtree(records.first(split), spare, first, span / 2, tree, 2 * node);
  finish_subtree(records.subspan(split), spare + split, first + split, span / 2, tree, 2 * node + 1);
}

/// Two sampled records that very likely have a node's split between them, and few others.
struct Bracket {
  Along less{};
  Record low{};
  Record high{};

  Bracket() = default;

  Bracket(std::span<const Record> records, Index split, int axis) : less{axis}
  {
    const Index count = std::ssize(records);
    constexpr Index samples = 4096;
    constexpr Index margin = 96; // three standard deviations
    std::vector<Record> sample(samples);
    for (Index i = 0; i < samples; ++i) {
      sample[i] = records[scramble(i) % count];
    }
    const auto ranked = [&](Index rank) {
      const auto place = sample.begin() + std::clamp<Index>(rank, 0, samples - 1);
      std::nth_element(sample.begin(), place, sample.end(), less);
      return *place;
    };
    low = ranked(split * samples / count - margin);
    high = ranked(split * samples / count + margin);
  }

  [[nodiscard]] int zone(const Record &record) const { return int{less(low, record)} + int{less(high, record)}; }
};

/// What is left of a block once its records below and above the bracket have been moved.
struct Remainder {
  std::array<Box, 2> outer; ///< around those records
  std::vector<Record> bracketed;
};

/// `moved` counts the records that stand at either end of the node. Their order there depends on the threads' timing,
/// but the finished tree depends on ranks alone.
Remainder move_block(std::span<const Record> block, const Bracket &bracket, std::span<Record> node,
                     std::array<Index, 2> &moved)
{
  std::array<std::uint8_t, block_length> zones;
  Index below = 0;
  Index above = 0;
  for (std::size_t i = 0; i < block.size(); ++i) {
    zones[i] = bracket.zone(block[i]);
    below += zones[i] == 0 ? 1 : 0;
    above += zones[i] == 2 ? 1 : 0;
  }
  Remainder rest{{}, std::vector<Record>(block.size() - below - above)};
  std::array next{node.data() + atomic_add(&moved[0], below), rest.bracketed.data(),
                  node.data() + node.size() - atomic_add(&moved[1], above) - above};
  for (std::size_t i = 0; i < block.size(); ++i) {
    *next[zones[i]]++ = block[i];
  }
  rest.outer = {bounding_box(next[0] - below, next[0]), bounding_box(next[2] - above, next[2])};
  return rest;
}

/// Halves every node of a level on all threads, into `to`, and finds the halves' boxes.
void split_level(const Executor &exec, const Level &from, const Level &to)
{
  const Index per_node = from.span / block_length;
  const Range1D nodes = Range1D(from.nodes).costing(from.span);
  std::vector<Bracket> brackets(from.nodes);
  parallel_for(exec, "tree brackets", nodes, [&](Index node) {
    if (const auto records = from.node(node); !records.empty()) {
      brackets[node] = Bracket(records, from.span / 2, from.boxes[from.nodes + node].widest_axis());
    }
  });

  std::vector<std::array<Index, 2>> moved(from.nodes);
  std::vector<Remainder> remainders(from.nodes * per_node);
  parallel_for(exec, "tree scatter", Range1D(remainders.size()).costing(8 * block_length), [&](Index block) {
    const Index node = block / per_node;
    remainders[block] = move_block({from.at(block * block_length), from.at((block + 1) * block_length)}, brackets[node],
                                   to.node(node), moved[node]);
  });

  parallel_for(exec, "tree splits", nodes, [&](Index node) {
    const std::span<Record> records = to.node(node);
    Record *begin = records.data() + moved[node][0];
    Record *end = begin;
    Box lower;
    Box upper;
    for (const Remainder &rest : std::span(remainders).subspan(node * per_node, per_node)) {
      end = std::copy(rest.bracketed.begin(), rest.bracketed.end(), end);
      lower = lower + rest.outer[0];
      upper = upper + rest.outer[1];
    }
    Record *split = to.at(node * to.span + to.span / 2);
    if (split < begin || split > end) { // the sample misled
      begin = records.data();
      end = begin + records.size();
      lower = upper = {};
    }
    std::nth_element(begin, split, end, brackets[node].less);
    to.boxes[2 * (to.nodes + node)] = lower + bounding_box(begin, split);
    to.boxes[2 * (to.nodes + node) + 1] = upper + bounding_box(split, end);
  });
}

} // namespace

void fill_tree_on_cpu(Backend &backend, const Executor &exec, Points points, const Tree &tree)
{
  const Buffer<Record> buffer(backend, points.size);
  const Buffer<Record> spare_buffer(backend, points.size);
  Level level{buffer.data(), points.size, 1, tree.boxes.size() / 2 * TreeView::leaf_size, tree.boxes.data()};
  const auto load = [=](Index i) {
    level.records[i] = {{points[i].x, points[i].y, points[i].z}, i};
    return Box{points[i], points[i]};
  };
  level.boxes[1] = parallel_reduce(exec, "tree records", Range1D(points.size).costing(4), Box{}, load, Sum{});
  // Subtrees may be a little larger than a thread's share, if that saves a level.
  const Index largest_subtree =
      exec.threads > 1 ? max(4 * block_length, level.count / exec.threads * 9 / 8) : level.span;
  Record *spare = spare_buffer.data();
  for (; level.span > largest_subtree; level.nodes *= 2, level.span /= 2) {
    Level next = level;
    next.records = spare;
    split_level(exec, level, next);
    spare = std::exchange(level.records, next.records);
  }
  parallel_for(exec, "tree subtrees", Range1D(level.nodes).costing(100 * level.span), [&](Index node) {
    const Index first = min(node * level.span, level.count);
    finish_subtree(level.node(node), spare + first, first, level.span, tree, level.nodes + node);
  });
}

} // namespace rbfmap::kernels
