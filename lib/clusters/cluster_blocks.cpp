#include "clusters/cluster_blocks.hpp"

#include <cstring>

namespace rbfmap
{
namespace
{

/// Per batch: enough patches to fill a GPU several times, or as many as stay in a CPU's last cache. A smaller mesh must
/// still save most of its blocks' memory.
Index batch_entries(const Backend &backend, Index all)
{
  constexpr Index million = Index{1} << 20;
  return max(million, min(all / 8, (backend.traits().is_asynchronous ? 5 : 2) * million));
}

template <class Entry>
double read_entry(const std::byte *row, int column)
{
  Entry entry;
  std::memcpy(&entry, row + column * sizeof(Entry), sizeof(Entry));
  return entry;
}

} // namespace

ClusterBlocks::ClusterBlocks(Backend &backend, ClusterSet clusters, const ClusterInputs &inputs, bool stored,
                             const ClusterBlocks *lender)
    : backend_(backend), set_(std::move(clusters)), inputs_(inputs), stored_(stored)
{
  if (stored && lender != nullptr && lender->can_hold(set_)) {
    memory_ = lender->memory_;
  } else {
    // The spare rows are for the sites that enter clusters as a mesh moves. A target that slides out of the benchmark's
    // `cube` by one spacing takes a twentieth more clusters.
    const Index rows = stored ? set_.rows + set_.rows / 16 : 0;
    memory_ = std::make_shared<Memory>(Memory{{backend, rows * set_.row_bytes()}});
  }
  solve_whole();
  summary_ = backend.clusters().summarise(set_, inputs);
  inputs_.far = nullptr;
}

bool ClusterBlocks::can_hold(const ClusterSet &set) const
{
  const Index needed = set.rows * set.row_bytes();
  return stored_ && !set_.charts.empty() && needed <= memory_->bytes.size() && 2 * needed > memory_->bytes.size();
}

void ClusterBlocks::solve_whole()
{
  const Index write = ++memory_->writes;
  backend_.blocks().solve(set_, inputs_, whole());
  own_write_ = write;
}

void ClusterBlocks::restore()
{
  if (own_write_ != memory_->writes) {
    solve_whole();
  }
}

void ClusterBlocks::list_entries(const std::function<void(Vertex, Vertex, double)> &sink)
{
  const std::vector<Patch> patches = set_.patches.read();
  const std::vector<Vertex> corners = set_.corners.read();
  const std::vector<Vertex> centres = set_.centres.read();
  const BlockColumns columns{corners.data(), centres.data(), set_.columns().corner_count, set_.size};
  const auto read = set_.is_narrow() ? read_entry<float> : read_entry<double>;
  for_each_batch(Stage::All, [&](Batch batch) {
    const std::span<const Patch> own = std::span(patches).subspan(batch.patches.first, batch.patches.count);
    std::vector<std::byte> bytes((own.back().first_row + own.back().rows - batch.first_row) * set_.row_bytes());
    backend_.download(bytes.data(), batch.blocks, bytes.size());
    for (const Patch &patch : own) {
      for (int row = 0; row < patch.rows; ++row) {
        const std::byte *entries = bytes.data() + (patch.first_row + row - batch.first_row) * set_.row_bytes();
        for (int j = 0; j < columns.count(); ++j) {
          sink(patch.first_slot + row, columns(patch.cluster, j), read(entries, j));
        }
      }
    }
  });
}

void ClusterBlocks::plan_batches()
{
  const Index rows =
      min(set_.rows, max<Index>(batch_entries(backend_, set_.rows * set_.stride()) / set_.stride(), Patch::most_rows));
  memory_->bytes = Buffer<std::byte>(backend_, rows * set_.row_bytes());
  std::vector<Batch> batches;
  Index number = 0;
  for (const Patch &patch : set_.patches.read()) {
    if (batches.empty() || patch.first_row + patch.rows > batches.back().first_row + rows) {
      batches.push_back({{.first = number}, memory_->bytes.data(), patch.first_row});
    }
    ++batches.back().patches.count;
    ++number;
  }
  batches_ = std::move(batches);
}

} // namespace rbfmap
