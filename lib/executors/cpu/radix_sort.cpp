// The highest bits in which the keys differ split them into buckets, on all threads. Each bucket then fits a core's
// cache, where it is split again until insertion finishes it. Doubles need two or three passes, not eight.

#include "executors/cpu/cpu_backend.hpp"

#include "runtime/buffer.hpp"

#include <rbfmap/parallel.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>
#include <vector>

namespace rbfmap
{
namespace
{

constexpr int digit_bits = 8;
constexpr Index digits = Index{1} << digit_bits;
constexpr Index shortest_split = 24;
constexpr Index block_length = 16384;

struct Pairs {
  std::uint64_t *keys;
  Vertex *values;

  [[nodiscard]] Pairs from(Index first) const { return {keys + first, values + first}; }
};

using Counts = std::array<Index, digits>;

/// The bits from `shift` on are the highest in which some keys differ.
struct Digit {
  int shift;
  std::uint64_t mask;

  Digit(std::uint64_t differences, Index count)
  {
    const int bits = std::clamp(static_cast<int>(std::bit_width<std::uint64_t>(count)) - 2, 1, digit_bits);
    shift = std::max(static_cast<int>(std::bit_width(differences)) - bits, 0);
    mask = (std::uint64_t{1} << bits) - 1;
  }

  std::uint64_t operator()(std::uint64_t key) const { return key >> shift & mask; }
};

void count_digits(Pairs pairs, Index count, Digit digit, Counts &counts)
{
  std::fill_n(counts.begin(), digit.mask + 1, 0);
  for (Index i = 0; i < count; ++i) {
    ++counts[digit(pairs.keys[i])];
  }
}

void distribute(Pairs from, Index count, Digit digit, Counts &next, Pairs to)
{
  for (Index i = 0; i < count; ++i) {
    const Index place = next[digit(from.keys[i])]++;
    to.keys[place] = from.keys[i];
    to.values[place] = from.values[i];
  }
}

/// `from` and `to` may be the same.
void insertion_sort(Pairs from, Index count, Pairs to)
{
  for (Index i = 0; i < count; ++i) {
    const std::uint64_t key = from.keys[i];
    const Vertex value = from.values[i];
    Index place = i;
    for (; place > 0 && to.keys[place - 1] > key; --place) {
      to.keys[place] = to.keys[place - 1];
      to.values[place] = to.values[place - 1];
    }
    to.keys[place] = key;
    to.values[place] = value;
  }
}

/// Sorts `data` on one thread into `result`, which is either `data` or `spare`.
[[gnu::noinline]] void sort_serially(Pairs data, Pairs spare, Index count, Pairs result)
{
  std::uint64_t differences = 0;
  for (Index i = 0; count > shortest_split && i < count; ++i) {
    differences |= data.keys[i] ^ data.keys[0];
  }
  if (differences == 0) {
    insertion_sort(data, count, result);
    return;
  }
  const Digit digit(differences, count);
  Counts next;
  count_digits(data, count, digit, next);
  std::exclusive_scan(next.begin(), next.begin() + digit.mask + 1, next.begin(), Index{0});
  distribute(data, count, digit, next, spare);
  for (Index bucket = 0, begin = 0; begin < count; begin = next[bucket++]) {
    if (next[bucket] - begin > shortest_split) {
      sort_serially(spare.from(begin), data.from(begin), next[bucket] - begin, result.from(begin));
    } else {
      insertion_sort(spare.from(begin), next[bucket] - begin, result.from(begin));
    }
  }
}

struct Bucket {
  Pairs data;
  Pairs spare;
  Index count;
  Pairs result;
};

/// Splits a bucket on all threads until its parts are no longer than `longest`, and lists those.
void split(const Executor &exec, const Bucket &whole, Index longest, std::vector<Bucket> &parts)
{
  const Pairs data = whole.data;
  const Index count = whole.count;
  const auto differing = [=](Index i) { return data.keys[i] ^ data.keys[0]; };
  const std::uint64_t differences = count > longest ? parallel_reduce(exec, "compare keys", Range1D(count),
                                                                      std::uint64_t{0}, differing, std::bit_or())
                                                    : 0;
  if (differences == 0) {
    parts.push_back(whole);
    return;
  }
  const Digit digit(differences, count);
  std::vector<Counts> table(divide_up(count, block_length));
  const Range1D blocks = Range1D(table.size()).costing(4 * block_length);
  const auto length = [=](Index block) { return min(block_length, count - block * block_length); };
  parallel_for(exec, "count digits", blocks,
               [&](Index block) { count_digits(data.from(block * block_length), length(block), digit, table[block]); });
  Index total = 0;
  for (Index bucket = 0; bucket < digits; ++bucket) {
    for (Counts &counts : table) {
      const Index own = std::exchange(counts[bucket], total);
      total += own;
    }
  }
  parallel_for(exec, "distribute", blocks, [&](Index block) {
    distribute(data.from(block * block_length), length(block), digit, table[block], whole.spare);
  });
  for (Index bucket = 0, begin = 0; begin < count; begin = table.back()[bucket++]) {
    split(exec, {whole.spare.from(begin), data.from(begin), table.back()[bucket] - begin, whole.result.from(begin)},
          longest, parts);
  }
}

} // namespace

void radix_sort(Backend &backend, const Executor &exec, std::uint64_t *keys, Vertex *values, Index count)
{
  const Buffer<std::uint64_t> spare_keys(backend, count);
  const Buffer<Vertex> spare_values(backend, count);
  const Pairs data{keys, values};
  std::vector<Bucket> parts;
  split(exec, {data, {spare_keys.data(), spare_values.data()}, count, data},
        max(2 * block_length, count / (2 * exec.threads - 1)), parts);
  const auto buckets = static_cast<Index>(parts.size());
  parallel_for(exec, "sort buckets", Range1D(buckets).costing(20 * count / buckets),
               [&](Index i) { sort_serially(parts[i].data, parts[i].spare, parts[i].count, parts[i].result); });
}

} // namespace rbfmap
