// The tree of tree_build.cpp, built in the way that suits caches: the points themselves are partitioned, and once
// there are enough nodes, each thread finishes whole subtrees.

#include "base/hash.hpp"
#include "kernels/trees.hpp"

#include <algorithm>
#include <array>
#include <numeric>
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
};

[[gnu::noinline]] void finish_subtree(Record *begin, Record *end, Index span, Box *boxes, Index node)
{
  boxes[node] = bounding_box(begin, end);
  if (span == TreeView::leaf_size) {
    std::sort(begin, end, Along{0});
    return;
  }
  Record *middle = begin + min<Index>(span / 2, end - begin);
  std::nth_element(begin, middle, end, Along{boxes[node].widest_axis()});
  finish_subtree(begin, middle, span / 2, boxes, 2 * node);
  finish_subtree(middle, end, span / 2, boxes, 2 * node + 1);
}

/// Two sampled records that very likely have a node's split between them, and few others.
struct Bracket {
  Along less{};
  Record low{};
  Record high{};

  Bracket() = default;

  Bracket(const Record *records, Index count, Index split, int axis) : less{axis}
  {
    constexpr Index samples = 1024;
    constexpr Index margin = 48; // three standard deviations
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

/// Halves every node of a level on all threads, into `to`.
void split_level(const Executor &exec, const Level &level, Record *to)
{
  const Index per_node = level.span / block_length;
  const Range1D blocks = Range1D(level.nodes * per_node).costing(4 * block_length);
  const Range1D nodes = Range1D(level.nodes).costing(level.span);
  std::vector<Box> block_boxes(blocks.size());
  parallel_for(exec, "tree block boxes", blocks, [&](Index block) {
    block_boxes[block] = bounding_box(level.at(block * block_length), level.at((block + 1) * block_length));
  });
  std::vector<Bracket> brackets(level.nodes);
  parallel_for(exec, "tree brackets", nodes, [&](Index node) {
    const auto first = block_boxes.begin() + node * per_node;
    const Box box = level.boxes[level.nodes + node] = std::accumulate(first, first + per_node, Box{});
    const Record *begin = level.at(node * level.span);
    if (const Index count = level.at((node + 1) * level.span) - begin; count > 0) {
      brackets[node] = Bracket(begin, count, level.span / 2, box.widest_axis());
    }
  });

  // Per block and zone: first the count, then where the next record goes.
  std::vector<std::array<Index, 3>> places(blocks.size());
  const auto through_zones = [&](const char *label, const auto &visit) {
    parallel_for(exec, label, blocks, [&](Index block) {
      const Bracket bracket = brackets[block / per_node];
      auto own = places[block];
      std::for_each(level.at(block * block_length), level.at((block + 1) * block_length),
                    [&](const Record &record) { visit(record, own[bracket.zone(record)]++); });
      places[block] = own;
    });
  };
  through_zones("tree zones", [](const Record &, Index) {});
  for (Index node = 0, total = 0; node < level.nodes; ++node) {
    for (int zone = 0; zone < 3; ++zone) {
      for (Index block = node * per_node; block < (node + 1) * per_node; ++block) {
        const Index count = std::exchange(places[block][zone], total);
        total += count;
      }
    }
  }
  through_zones("tree scatter", [to](const Record &record, Index place) { to[place] = record; });

  parallel_for(exec, "tree splits", nodes, [&](Index node) {
    const Index split = node * level.span + level.span / 2;
    Index begin = node * level.span;
    for (const Index end : places[(node + 1) * per_node - 1]) {
      if (begin <= split && split < end) {
        std::nth_element(to + begin, to + split, to + end, brackets[node].less);
      }
      begin = end;
    }
  });
}

} // namespace

void fill_tree_on_cpu(Backend &backend, const Executor &exec, Points points, const Tree &tree)
{
  const Buffer<Record> buffer(backend, points.size);
  Buffer<Record> spare_buffer;
  Level level{buffer.data(), points.size, 1, tree.boxes.size() / 2 * TreeView::leaf_size, tree.boxes.data()};
  parallel_for(exec, "tree records", Range1D(points.size).costing(4), [=](Index i) {
    level.records[i] = {{points[i].x, points[i].y, points[i].z}, i};
  });
  for (Record *spare = nullptr; exec.threads > 1 && level.span > max(4 * block_length, level.count / exec.threads);
       level.nodes *= 2, level.span /= 2) {
    spare = spare != nullptr ? spare : spare_buffer.reserve(backend, points.size);
    split_level(exec, level, spare);
    std::swap(level.records, spare);
  }
  const MutablePoints ordered = tree.points.mutable_view();
  parallel_for(exec, "tree subtrees", Range1D(level.nodes).costing(100 * level.span), [&](Index node) {
    Record *begin = level.at(node * level.span);
    Record *end = level.at((node + 1) * level.span);
    finish_subtree(begin, end, level.span, level.boxes, level.nodes + node);
    for (const Record *record = begin; record < end; ++record) {
      ordered.set(record - level.records, {record->at[0], record->at[1], record->at[2]});
      tree.order.data()[record - level.records] = static_cast<Vertex>(record->number);
    }
  });
}

} // namespace rbfmap::kernels
