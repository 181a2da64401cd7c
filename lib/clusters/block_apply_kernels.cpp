// A map reads every block once. Without tensor cores, up to three components share each read, and further ones find
// the block in the cache.

#include "clusters/clusters.hpp"
#include "instructions/quads.hpp"
#include "runtime/bundles.hpp"

#ifdef RBFMAP_GPU_BUILD
#include "clusters/tensor_blocks.hpp"
#endif

namespace rbfmap::kernels
{
namespace
{

template <class Entry>
struct PatchWork {
  Batch batch;
  const Patch *patches;
  BlockColumns columns;
  int stride;
  int components;

  /// On a GPU it also requests the block, so that this is on its way while the team gathers the field.
  RBFMAP_KERNEL const Entry *block([[maybe_unused]] Team &team, const Patch &patch) const
  {
    const Entry *entries = static_cast<const Entry *>(batch.blocks) + (patch.first_row - batch.first_row) * stride;
#ifdef RBFMAP_GPU_CODE
    constexpr int line = 128 / sizeof(Entry);
    // The requests of all teams at work must fit into the cache.
    const int lines = min(divide_up(patch.rows * stride, line), 2 * team.size());
    team.for_each(lines, [&](int k) { prefetch(entries + line * k); });
#endif
    return entries;
  }
};

template <class Entry, int Bundle>
struct Forward : PatchWork<Entry> {
  using PatchWork<Entry>::stride;
  using PatchWork<Entry>::components;

  const double *at_centres;
  double *at_slots;

  [[nodiscard]] ScratchSize scratch(int /*threads*/) const { return ScratchSize{}.add<double>(Bundle * stride); }

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const Patch patch = this->patches[this->batch.patches[team.index()]];
    const Entry *g = this->block(team, patch);
    auto *values = team.scratch<double>(Bundle * stride);
    for_each_bundle<Bundle>(components, [&](int first) {
      if (first > 0) {
        team.barrier();
      }
      team.for_each(stride, [&](int j) {
        const double *from = at_centres + Index{this->columns(patch.cluster, j)} * components + first;
        for (int c = 0; c < Bundle; ++c) {
          values[c * stride + j] = from[c];
        }
      });
      team.barrier();
      multiply(g, patch.rows, values, at_slots + Index{patch.first_slot} * components + first);
    });
  }

  RBFMAP_KERNEL void multiply([[maybe_unused]] const Entry *g, [[maybe_unused]] int rows,
                              [[maybe_unused]] const double *values, [[maybe_unused]] double *to) const
  {
#ifdef RBFMAP_GPU_CODE
    // Four threads share a row.
    const int lane = Team::rank() % 4;
    for (int first = Team::rank() / 32 * 8; first < rows; first += Team::size() / 4) {
      const int row = first + Team::rank() % 32 / 4;
      const Entry *entries = g + min(row, rows - 1) * stride;
      double totals[Bundle] = {};
#pragma unroll 4
      for (int j = 4 * lane; j < stride; j += 16) {
        const Quad weights = load_quad(entries + j);
        for (int c = 0; c < Bundle; ++c) {
          add_products(totals[c], weights, load_quad(values + c * stride + j));
        }
      }
      for (int c = 0; c < Bundle; ++c) {
        totals[c] += detail::gpu::swap(totals[c], 2);
        totals[c] += detail::gpu::swap(totals[c], 1);
        if (lane == c && row < rows) {
          to[Index{row} * components + c] = totals[c];
        }
      }
    }
#elif !defined(RBFMAP_GPU_BUILD)
    for (int row = 0; row < rows; ++row) {
      Quad totals[Bundle] = {};
      for (int j = 0; j < stride; j += 4) {
        const Quad weights = stream_quad(g + row * stride + j);
        for (int c = 0; c < Bundle; ++c) {
          totals[c] += weights * load_quad(values + c * stride + j);
        }
      }
      for (int c = 0; c < Bundle; ++c) {
        to[Index{row} * components + c] = total_of(totals[c]);
      }
    }
#endif
  }
};

template <class Entry, int Bundle>
struct Backward : PatchWork<Entry> {
  using PatchWork<Entry>::stride;
  using PatchWork<Entry>::components;

  const Vertex *slot_sites;
  const double *at_sites;
  double *parts;

  /// A thread takes four columns, and those that are left over share the rows out among so many groups.
  [[nodiscard]] RBFMAP_KERNEL int groups(int threads) const { return max(4 * threads / stride, 1); }

  [[nodiscard]] ScratchSize scratch(int threads) const
  {
    return ScratchSize{}.add<double>(Bundle * Patch::most_rows).template add<double>(Bundle * groups(threads) * stride);
  }

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const Index number = this->batch.patches[team.index()];
    const Patch patch = this->patches[number];
    const Entry *g = this->block(team, patch);
    const int shares = groups(team.size());
    const int count = this->columns.count();
    auto *values = team.scratch<double>(Bundle * Patch::most_rows);
    auto *sums = team.scratch<double>(Bundle * shares * stride);
    for_each_bundle<Bundle>(components, [&](int first) {
      team.for_each(patch.rows, [&](int row) {
        const double *from = at_sites + Index{slot_sites[patch.first_slot + row]} * components + first;
        for (int c = 0; c < Bundle; ++c) {
          values[row * Bundle + c] = from[c];
        }
      });
      team.barrier();
      multiply(g, patch.rows, values, shares, sums);
      team.barrier();
      team.for_each(count, [&](int j) {
        for (int c = 0; c < Bundle; ++c) {
          double total = 0;
          for (int share = 0; share < shares; ++share) {
            total += sums[(c * shares + share) * stride + j];
          }
          parts[(number * count + j) * components + first + c] = total;
        }
      });
    });
  }

  RBFMAP_KERNEL void multiply(const Entry *g, int rows, const double *values, [[maybe_unused]] int shares,
                              double *sums) const
  {
#ifdef RBFMAP_GPU_BUILD
    Team::for_each(shares * stride / 4, [&](int quad) {
      const int share = 4 * quad / stride;
      Quad totals[Bundle] = {};
      RBFMAP_GPU_UNROLL(4)
      for (int row = 0; row + share < rows; row += shares) {
        const Quad weights = stream_quad(g + row * stride + 4 * quad);
        for (int c = 0; c < Bundle; ++c) {
          add_scaled(totals[c], values[(row + share) * Bundle + c], weights);
        }
      }
      for (int c = 0; c < Bundle; ++c) {
        reinterpret_cast<Quad *>(sums + c * shares * stride)[quad] = totals[c];
      }
    });
#else
    std::memset(sums, 0, sizeof(double) * Bundle * stride);
    for (int row = 0; row < rows; ++row) {
      for (int j = 0; j < stride; j += 4) {
        const Quad weights = stream_quad(g + row * stride + j);
        for (int c = 0; c < Bundle; ++c) {
          store_quad(sums + c * stride + j, load_quad(sums + c * stride + j) + values[row * Bundle + c] * weights);
        }
      }
    }
#endif
  }
};

template <template <class, int> class Work, class... Arrays>
void launch(const Executor &exec, const char *label, const ClusterSet &set, Batch batch, int components,
            Arrays... arrays)
{
  // Where the sites are much denser than the centres, patches are few and long.
  const int threads = set.rows > 100 * set.patches.size() ? 256 : 64;
  const auto with_entries = [&]<class Entry>(Entry) {
    const PatchWork<Entry> common{batch, set.patches.data(), set.columns(), set.stride(), components};
    with_bundle(components, [&](auto bundle) {
      const Work<Entry, bundle> work{common, arrays...};
      const Index cost = set.rows / set.patches.size() * set.size / 2;
      parallel_for(exec, label, TeamRange{batch.patches.count, work.scratch(threads), threads, cost}, work);
    });
  };
  set.is_narrow() ? with_entries(float{}) : with_entries(double{});
}

} // namespace

void Blocks::apply(const ClusterSet &set, Batch batch, const double *at_centres, double *at_slots, int components,
                   const Judging &judging)
{
#ifdef RBFMAP_GPU_BUILD
  if (apply_on_tensor_cores<TensorForward>(backend_, exec_, "apply blocks", set, batch, components, at_centres,
                                           at_slots, Judge(judging, set.size))) {
    return;
  }
#endif
  launch<Forward>(exec_, "apply blocks", set, batch, components, at_centres, at_slots);
  if (judging.spectra != nullptr) {
    judge(set, batch, judging, at_centres, components);
  }
}

void Blocks::apply_transposed(const ClusterSet &set, Batch batch, const Vertex *slot_sites, const double *at_sites,
                              double *parts, int components)
{
#ifdef RBFMAP_GPU_BUILD
  if (apply_on_tensor_cores<TensorBackward>(backend_, exec_, "apply blocks transposed", set, batch, components,
                                            slot_sites, at_sites, parts)) {
    return;
  }
#endif
  launch<Backward>(exec_, "apply blocks transposed", set, batch, components, slot_sites, at_sites, parts);
}

} // namespace rbfmap::kernels
