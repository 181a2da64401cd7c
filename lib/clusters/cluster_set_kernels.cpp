#include "clusters/clusters.hpp"
#include "clusters/corners.hpp"
#include "clusters/cover_rows.hpp"

namespace rbfmap::kernels
{

ClusterSet Clusters::form(const Cover &cover, const Slots &slots, int fewest, int size)
{
  const Vertex *first = slots.first.data();
  const Chart *charts = cover.charts.data();
  const Buffer<Vertex> chosen = select(backend_, exec_, cover.charts.size(), [=] RBFMAP_KERNEL(Index i) {
    return first[i + 1] > first[i] && charts[i].count > fewest && charts[i].count <= size;
  });
  const Index count = chosen.size();
  if (count == 0) {
    return {};
  }
  ClusterSet set{size, {backend_, count}, {backend_, count * size}, Buffer<Amplification>::zeros(backend_, count), {}};
  copy_charts(exec_, chosen, charts, set.charts.data());
  copy_rows(exec_, chosen, cover.centres.data(), cover.size, set.centres.data(), size);

  const Vertex *numbers = chosen.data();
  const auto sites_of = [=] RBFMAP_KERNEL(Index i) { return first[numbers[i] + 1] - first[numbers[i]]; };
  const Buffer<Vertex> row_sums = prefix_sums<Vertex>(backend_, exec_, count, sites_of);
  const Buffer<Vertex> patch_sums = prefix_sums<Vertex>(
      backend_, exec_, count, [=] RBFMAP_KERNEL(Index i) { return divide_up(sites_of(i), +Patch::most_rows); });
  set.rows = row_sums.read(count);
  set.patches = Buffer<Patch>(backend_, patch_sums.read(count));
  const Vertex *first_row = row_sums.data();
  const Vertex *first_patch = patch_sums.data();
  Patch *patches = set.patches.data();
  parallel_for(exec_, "cut patches", Range1D(set.patches.size()).costing(20), [=] RBFMAP_KERNEL(Index patch) {
    const Index i = find_owner(first_patch, count, patch);
    const auto done = static_cast<Vertex>((patch - first_patch[i]) * Patch::most_rows);
    patches[patch] = {static_cast<Vertex>(i), first[numbers[i]] + done, first_row[i] + done,
                      min(sites_of(i) - done, +Patch::most_rows)};
  });
  return set;
}

ClusterSummary Clusters::summarise(const ClusterSet &set, const ClusterInputs &inputs)
{
  const Chart *charts = set.charts.data();
  const Amplification *amplifications = set.amplifications.data();
  const auto summary = [=] RBFMAP_KERNEL(Index i) {
    const double limit = inputs.limit(charts[i].base == 3);
    const Amplification found = amplifications[i];
    const bool is_replaced = found.named > 0 && found.automatic > 0;
    const double automatic = found.automatic < infinity ? min(found.automatic, limit) : infinity;
    return ClusterSummary{found.automatic > 0 ? automatic : found.named, charts[i].count > 0 ? 1 : 0,
                          is_replaced || found.automatic > limit ? 1 : 0, charts[i].rows > 1 ? 1 : 0};
  };
  return parallel_reduce(exec_, "summarise clusters", Range1D(set.charts.size()).costing(10), ClusterSummary{}, summary,
                         Sum{});
}

void Clusters::choose_corners(ClusterSet &set, Points centres)
{
  set.corners = Buffer<Vertex>(backend_, set.charts.size() * ClusterSet::corner_count);
  const Vertex *lists = set.centres.data();
  Vertex *corners = set.corners.data();
  const int size = set.size;
  const TeamRange teams{set.charts.size(), ScratchSize{}.add<double>(4 * size), 32, 20 * size};
  parallel_for(exec_, "choose corners", teams, [=] RBFMAP_KERNEL(Team & team) {
    find_corners(team, centres, lists + team.index() * size, size, corners + team.index() * ClusterSet::corner_count);
  });
}

std::array<Buffer<Vertex>, 2> Clusters::split_patches(const ClusterSet &set, const Slots &slots, const Flags &centres,
                                                      const Flags &sites)
{
  const Flags buffer(backend_, set.patches.size());
  const Patch *patches = set.patches.data();
  const BlockColumns columns = set.columns();
  const Vertex *slot_sites = slots.sites.data();
  const std::uint8_t *centre_flags = centres.data();
  const std::uint8_t *site_flags = sites.data();
  std::uint8_t *flags = buffer.data();
  parallel_for(exec_, "flag patches", Range1D(buffer.size()).costing(4 * set.size), [=] RBFMAP_KERNEL(Index i) {
    std::uint8_t flag = 0;
    for (int j = 0; j < columns.count(); ++j) {
      flag |= centre_flags[columns(patches[i].cluster, j)];
    }
    for (int row = 0; row < patches[i].rows; ++row) {
      flag |= site_flags[slot_sites[patches[i].first_slot + row]];
    }
    flags[i] = flag;
  });
  return {select(backend_, exec_, buffer.size(), [=] RBFMAP_KERNEL(Index i) { return flags[i] == 0; }),
          select(backend_, exec_, buffer.size(), [=] RBFMAP_KERNEL(Index i) { return flags[i] != 0; })};
}

void Clusters::list_patch_centres(const ClusterSet &set, Vertex *centres)
{
  const Patch *patches = set.patches.data();
  const BlockColumns columns = set.columns();
  parallel_for(exec_, "list patch centres", Range2D(columns.count(), set.patches.size()),
               [=] RBFMAP_KERNEL(Index j, Index patch) {
                 centres[patch * columns.count() + j] = columns(patches[patch].cluster, static_cast<int>(j));
               });
}

} // namespace rbfmap::kernels
