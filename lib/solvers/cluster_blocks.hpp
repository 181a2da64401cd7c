#pragma once

#include "backend/halo_kernels.hpp"

#include <functional>

namespace rbfmap
{

enum class Part { All, Interior, Edge };

/// The blocks of a set of clusters: stored whole, or computed again at each use in batches of bounded size.
/// Both give the same bits.
class ClusterBlocks
{
public:
  /// Solves each cluster until the guard is content with it, or marks it as one to widen.
  ClusterBlocks(Backend &backend, ClusterSet clusters, const Recipe &recipe, bool stored, bool may_widen);

  static double bytes_to_store(const ClusterSet &set) { return 8.0 * set.stride() * static_cast<double>(set.rows); }

  [[nodiscard]] const ClusterSet &set() const { return set_; }

  /// Makes the patches with a remote centre the edge, and the others the interior. Blocks that are not stored are all
  /// edge.
  void split(const Flags &remote);

  /// Hands over the clusters that were marked.
  ClusterSet take_widened(const Tree &centres);

  /// Calls `use` with batches that hold all blocks of a part between them.
  template <class Use>
  void for_each_batch(const Use &use, Part part = Part::All)
  {
    if (set_.patches.empty() || (!stored_ && part == Part::Interior)) { // all may have been widened
      return;
    }
    if (stored_) {
      const Buffer<Vertex> &some = part == Part::Edge ? edge_ : interior_;
      return use(
          Batch{part == Part::All ? Selection{.count = set_.patches.size()} : Selection{some.data(), 0, some.size()},
                blocks_.data()});
    }
    if (batches_.empty()) {
      plan_batches();
    }
    for (const Batch &batch : batches_) {
      backend_.blocks().solve(set_, recipe_, batch);
      use(batch);
    }
  }

  /// Calls `sink(slot, centre, value)` on the host for every entry.
  void list_entries(const std::function<void(Vertex, Vertex, double)> &sink);

private:
  void plan_batches();

  Backend &backend_;
  ClusterSet set_;
  Recipe recipe_;
  bool stored_;
  Buffer<double> blocks_;
  std::vector<Batch> batches_;
  Buffer<Vertex> interior_;
  Buffer<Vertex> edge_;
};

} // namespace rbfmap
