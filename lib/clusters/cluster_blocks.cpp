#include "clusters/cluster_blocks.hpp"

namespace rbfmap
{
namespace
{

/// Doubles per batch: enough patches to fill a GPU several times.
constexpr Index batch_entries = Index{8} << 20;

} // namespace

ClusterBlocks::ClusterBlocks(Backend &backend, ClusterSet clusters, const ClusterInputs &inputs, bool stored)
    : backend_(backend), set_(std::move(clusters)), inputs_(inputs), stored_(stored),
      blocks_(backend, stored ? set_.rows * set_.stride() : 0)
{
  backend.blocks().solve(set_, inputs, {{.count = set_.patches.size()}, blocks_.data()});
  summary_ = backend.clusters().summarise(set_, inputs);
  inputs_.far = nullptr;
  if (stored) {
    set_.charts = {};
  }
}

void ClusterBlocks::list_entries(const std::function<void(Vertex, Vertex, double)> &sink)
{
  const std::vector<Patch> patches = set_.patches.read();
  const std::vector<Vertex> centres = set_.centres.read();
  for_each_batch([&](Batch batch) {
    const std::vector<double> values = blocks_.read();
    for (const Patch &patch : std::span(patches).subspan(batch.patches.first, batch.patches.count)) {
      for (int row = 0; row < patch.rows; ++row) {
        for (int j = 0; j < set_.size; ++j) {
          sink(patch.first_slot + row, centres[Index{patch.cluster} * set_.size + j],
               values[(patch.first_row + row - batch.first_row) * set_.stride() + j]);
        }
      }
    }
  });
}

void ClusterBlocks::plan_batches()
{
  const Index rows = min(set_.rows, max<Index>(batch_entries / set_.stride(), Patch::most_rows));
  blocks_ = Buffer<double>(backend_, rows * set_.stride());
  std::vector<Batch> batches;
  Index number = 0;
  for (const Patch &patch : set_.patches.read()) {
    if (batches.empty() || patch.first_row + patch.rows > batches.back().first_row + rows) {
      batches.push_back({{.first = number}, blocks_.data(), patch.first_row});
    }
    ++batches.back().patches.count;
    ++number;
  }
  batches_ = std::move(batches);
}

} // namespace rbfmap
