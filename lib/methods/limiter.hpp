#pragma once

#include "clusters/cluster_blocks.hpp"
#include "clusters/roughness_kernels.hpp"

namespace rbfmap
{

/// Judges the clusters of a partition of unity, for `bounds: auto` and on cells.
class Limiter
{
public:
  /// The sets have their charts still. They, the slots and the sites' order must last.
  Limiter(Backend &backend, std::span<const ClusterBlocks> sets, const Slots &slots, const Buffer<Vertex> &order);

  /// For each site, from 0 to 1: how little the cells let one trust its clusters.
  [[nodiscard]] Buffer<double> doubt_cells(const Edges &edges, Points centres, const Buffer<double> &aloft) const;

  /// Before `limit`; see `Spectra`.
  void prepare(Points centres, bool is_fine);

  /// What a map is to find out as it applies a set's blocks.
  Judging judging(std::size_t set, int components);

  /// After such a map. `doubts` gets how little the field lets one trust each result, unless it is null.
  void limit(const double *at_centres, double *at_sites, int components, double *doubts);

private:
  Backend &backend_;
  std::span<const ClusterBlocks> sets_;
  std::vector<Index> firsts_{0}; ///< of each set's clusters, and one more
  Buffer<SiteCluster> clusters_;
  SiteClusters of_sites_{};
  std::vector<Spectra> spectra_;
  Buffer<Verdict> verdicts_;
  Flags has_doubt_;
};

} // namespace rbfmap
