#pragma once

#include "clusters/cluster_kernels.hpp"

#include <functional>

namespace rbfmap
{

/// The blocks of a set of clusters: stored whole, or computed again at each use in batches of bounded size.
/// Both give the same bits.
class ClusterBlocks
{
public:
  ClusterBlocks(Backend &backend, ClusterSet clusters, const ClusterInputs &inputs, bool stored);

  static double bytes_to_store(const ClusterSet &set) { return 8.0 * set.stride() * static_cast<double>(set.rows); }

  [[nodiscard]] const ClusterSet &set() const { return set_; }
  [[nodiscard]] const ClusterSummary &summary() const { return summary_; }

  /// Calls `use` with batches that hold all blocks between them.
  template <class Use>
  void for_each_batch(const Use &use)
  {
    if (stored_) {
      return use(Batch{{.count = set_.patches.size()}, blocks_.data()});
    }
    if (batches_.empty()) {
      plan_batches();
    }
    for (const Batch &batch : batches_) {
      backend_.blocks().solve(set_, inputs_, batch);
      use(batch);
    }
  }

  /// Calls `sink(slot, centre, value)` on the host for every entry.
  void list_entries(const std::function<void(Vertex, Vertex, double)> &sink);

private:
  void plan_batches();

  Backend &backend_;
  ClusterSet set_;
  ClusterSummary summary_;
  ClusterInputs inputs_;
  bool stored_;
  Buffer<double> blocks_;
  std::vector<Batch> batches_;
};

} // namespace rbfmap
