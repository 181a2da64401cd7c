// A map reads every block once. Up to three components share each read; further ones find the block in the cache.

#include "clusters/clusters.hpp"
#include "instructions/intrinsics.hpp"
#include "runtime/bundles.hpp"

namespace rbfmap::kernels
{
namespace
{

/// On a GPU, requests a block, so that it is on its way while the team gathers the field.
template <class AnyTeam>
RBFMAP_INLINE void request_block([[maybe_unused]] AnyTeam &team, [[maybe_unused]] const double *block,
                                 [[maybe_unused]] int entries)
{
#ifdef RBFMAP_GPU_CODE
  constexpr int most = 2048; // the requests of all teams at work must fit into the cache
  team.for_each(divide_up(min(entries, most), 16), [&](int line) { prefetch(block + 16 * line); });
#endif
}

/// Loads entries of a block. A CPU also requests those 2 KiB ahead: its own prefetcher stops at every page, and
/// while the field is gathered.
template <class AnyTeam>
RBFMAP_INLINE auto stream(AnyTeam &team, const double *entries)
{
#ifndef RBFMAP_GPU_CODE
  constexpr int ahead = 256;
  prefetch(entries + ahead);
#endif
  return team.load(entries);
}

struct PatchWork {
  Batch batch;
  const Patch *patches;
  int size;
  int stride;
  int components;

  [[nodiscard]] RBFMAP_KERNEL const double *block(const Patch &patch) const
  {
    return batch.blocks + (patch.first_row - batch.first_row) * stride;
  }
};

template <int Bundle>
struct Forward : PatchWork {
  const Vertex *centres;
  const double *at_centres;
  double *at_slots;

  [[nodiscard]] ScratchSize scratch() const { return ScratchSize{}.add<double>(Bundle * stride); }

  template <class AnyTeam>
  RBFMAP_KERNEL void operator()(AnyTeam &team) const
  {
    const Patch patch = patches[batch.patches[team.index()]];
    const Vertex *list = centres + Index{patch.cluster} * size;
    const double *g = block(patch);
    request_block(team, g, patch.rows * stride);
    auto *values = team.template scratch<double>(Bundle * stride);
    for_each_bundle<Bundle>(components, [&](int first) {
      if (first > 0) {
        team.barrier();
      }
      team.for_each(stride, [&](int j) {
        const double *from = at_centres + Index{list[min(j, size - 1)]} * components + first;
        for (int c = 0; c < Bundle; ++c) {
          values[c * stride + j] = from[c];
        }
      });
      team.barrier();
      double *to = at_slots + Index{patch.first_slot} * components + first;
      team.template sum_rows<Bundle>(
          patch.rows, stride,
          [&](int row, int j, int c) {
            return stream(team, g + row * stride + j) * team.load(values + c * stride + j);
          },
          [&](int row, int c, double sum) { to[Index{row} * components + c] = sum; });
    });
  }
};

template <int Bundle>
struct Backward : PatchWork {
  const Vertex *slot_sites;
  const double *at_sites;
  double *parts;

  [[nodiscard]] static ScratchSize scratch() { return ScratchSize{}.add<double>(Bundle * Patch::most_rows); }

  template <class AnyTeam>
  RBFMAP_KERNEL void operator()(AnyTeam &team) const
  {
    constexpr int width = AnyTeam::width;
    const Index number = batch.patches[team.index()];
    const Patch patch = patches[number];
    const double *g = block(patch);
    request_block(team, g, patch.rows * stride);
    auto *values = team.template scratch<double>(Bundle * Patch::most_rows);
    for_each_bundle<Bundle>(components, [&](int first) {
      if (first > 0) {
        team.barrier();
      }
      team.for_each(patch.rows, [&](int row) {
        const double *from = at_sites + Index{slot_sites[patch.first_slot + row]} * components + first;
        for (int c = 0; c < Bundle; ++c) {
          values[row * Bundle + c] = from[c];
        }
      });
      team.barrier();
      double *to = parts + number * size * components + first;
      team.for_each(stride / width, [&](int pack) {
        const int j = pack * width;
        typename AnyTeam::Pack sums[Bundle] = {};
        RBFMAP_GPU_UNROLL(8)
        for (int row = 0; row < patch.rows; ++row) {
          const auto entries = stream(team, g + row * stride + j);
          for (int c = 0; c < Bundle; ++c) {
            sums[c] += values[row * Bundle + c] * entries;
          }
        }
        for (int c = 0; c < Bundle; ++c) {
          double lanes[width];
          team.store(lanes, sums[c]);
          for (int lane = 0; lane < width && j + lane < size; ++lane) {
            to[Index{j + lane} * components + c] = lanes[lane];
          }
        }
      });
    });
  }
};

template <template <int> class Work, class... Arrays>
void launch(const Executor &exec, const char *label, const ClusterSet &set, Batch batch, int components,
            Arrays... arrays)
{
  const PatchWork common{batch, set.patches.data(), set.size, set.stride(), components};
  with_bundle(components, [&](auto bundle) {
    const Work<bundle> work{common, arrays...};
    parallel_for(exec, label, TeamRange{batch.patches.count, work.scratch(), 64, Index{set.size} * set.size / 2}, work);
  });
}

} // namespace

void Blocks::apply(const ClusterSet &set, Batch batch, const double *at_centres, double *at_slots, int components)
{
  launch<Forward>(exec_, "apply blocks", set, batch, components, set.centres.data(), at_centres, at_slots);
}

void Blocks::apply_transposed(const ClusterSet &set, Batch batch, const Vertex *slot_sites, const double *at_sites,
                              double *parts, int components)
{
  launch<Backward>(exec_, "apply blocks transposed", set, batch, components, slot_sites, at_sites, parts);
}

} // namespace rbfmap::kernels
