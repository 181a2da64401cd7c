#pragma once

#include "clusters/cluster_kernels.hpp"

#include <functional>

namespace rbfmap
{

/// The early patches are those whose input is there from the start.
enum class Stage { Early, Late, All };

/// The blocks of a set of clusters: stored whole, or computed again at each use in batches of bounded size.
/// Both give the same bits.
class ClusterBlocks
{
public:
  /// Stored blocks overwrite those of `lender`, if that is given and `can_hold` them.
  ClusterBlocks(Backend &backend, ClusterSet clusters, const ClusterInputs &inputs, bool stored,
                const ClusterBlocks *lender = nullptr);

  static double bytes_to_store(const ClusterSet &set) { return static_cast<double>(set.row_bytes() * set.rows); }

  [[nodiscard]] bool can_hold(const ClusterSet &set) const;

  /// Computes the stored blocks again, in the same place, if others have overwritten them.
  void restore();

  /// After this, the blocks can be neither lent nor restored.
  void release_charts() { set_.charts = {}; }

  [[nodiscard]] const ClusterSet &set() const { return set_; }
  [[nodiscard]] const ClusterSummary &summary() const { return summary_; }

  /// Takes the early patches and the late ones. Blocks that are not stored are all late.
  void split(std::array<Buffer<Vertex>, 2> stages) { stages_ = std::move(stages); }

  /// Calls `use` with batches that hold a stage's blocks between them.
  template <class Use>
  void for_each_batch(Stage stage, const Use &use)
  {
    restore(); // in case that has failed too
    if (stored_ && stage != Stage::All) {
      const Buffer<Vertex> &patches = stages_[stage == Stage::Early ? 0 : 1];
      return use(Batch{{0, patches.size(), patches.data()}, memory_->bytes.data()});
    }
    if (stored_) {
      return use(whole());
    }
    if (stage == Stage::Early) {
      return;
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
  struct Memory {
    Buffer<std::byte> bytes;
    Index writes = 0; ///< counts those of whole sets
  };

  [[nodiscard]] Batch whole() const { return {{.count = set_.patches.size()}, memory_->bytes.data()}; }
  void solve_whole();
  void plan_batches();

  Backend &backend_;
  ClusterSet set_;
  ClusterSummary summary_;
  ClusterInputs inputs_;
  bool stored_;
  std::shared_ptr<Memory> memory_;
  Index own_write_ = 0;
  std::array<Buffer<Vertex>, 2> stages_;
  std::vector<Batch> batches_;
};

} // namespace rbfmap
