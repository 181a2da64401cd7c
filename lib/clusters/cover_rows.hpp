#pragma once

#include "clusters/cluster_kernels.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{

struct [[gnu::may_alias]] Word {
  std::uint64_t bits;
};

/// Copies the chosen charts word by word, so that a GPU's threads read neighbouring addresses.
inline void copy_charts(const Executor &exec, const Buffer<Vertex> &chosen, const Chart *from, Chart *to)
{
  constexpr int words = sizeof(Chart) / sizeof(Word);
  copy_rows(exec, chosen, reinterpret_cast<const Word *>(from), words, reinterpret_cast<Word *>(to), words);
}

/// The chosen clusters, of those with these charts and with lists of this size.
inline Cover pick_clusters(Backend &backend, const Executor &exec, const Buffer<Vertex> &chosen, const Chart *charts,
                           const Vertex *lists, int size)
{
  Cover result{size, {backend, chosen.size()}, {backend, chosen.size() * size}};
  copy_charts(exec, chosen, charts, result.charts.data());
  copy_rows(exec, chosen, lists, size, result.centres.data(), size);
  return result;
}

} // namespace rbfmap::kernels
