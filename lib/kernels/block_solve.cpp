#include "kernels/clusters.hpp"
#include "kernels/local_interpolant.hpp"

namespace rbfmap::kernels
{
namespace
{

struct SolvePatch {
  Recipe recipe;
  LocalSizes sizes;
  Batch batch;
  const Patch *patches;
  Cluster *clusters;
  const Vertex *centres;

  template <class AnyTeam>
  RBFMAP_KERNEL void operator()(AnyTeam &team) const
  {
    const Patch patch = patches[batch.patches[team.index()]];
    Cluster &cluster = clusters[patch.cluster];
    LocalInterpolant<AnyTeam> interpolant(team, sizes, recipe, cluster);
    if (!interpolant.set_up(centres + Index{patch.cluster} * sizes.centres)) {
      team.single([&] { atomic_max(&cluster.verdict.amplification, infinity); });
      return;
    }
    for (int done = 0; done < patch.rows; done += sizes.sites) {
      const int count = min(patch.rows - done, sizes.sites);
      const Vertex first_slot = patch.first_slot + done;
      interpolant.evaluate(first_slot, count);
      if (batch.blocks != nullptr) {
        const int stride = sizes.padded;
        double *block = batch.blocks + (patch.first_row + done - batch.first_row) * stride;
        const double *weights = recipe.slot_weights;
        team.for_each(stride, count, [&](int j, int i) {
          block[i * stride + j] = (weights != nullptr ? weights[first_slot + i] : 1.0) * interpolant.entry(i, j);
        });
      }
      const Verdict verdict = interpolant.verdict(count);
      team.single([&] {
        atomic_max(&cluster.verdict.amplification, verdict.amplification);
        atomic_max(&cluster.verdict.doubt, verdict.doubt);
        atomic_max(&cluster.verdict.squared_gap, verdict.squared_gap);
      });
      team.barrier();
    }
  }
};

} // namespace

void Blocks::solve(const ClusterSet &set, const Recipe &recipe, Batch batch)
{
  const LocalSizes sizes(set.size, recipe.degree, set.single_sites);
  const TeamRange teams{batch.patches.count, sizes.scratch(),
                        std::min(round_up(max(sizes.padded, sizes.sites), 32), 256),
                        8 * Index{sizes.padded} * sizes.padded};
  parallel_for(exec_, "solve blocks", teams,
               SolvePatch{recipe, sizes, batch, set.patches.data(), set.clusters.data(), set.centres.data()});
}

std::shared_ptr<BlockKernels> make_blocks(Backend &backend, const Executor &exec)
{
  return std::make_shared<Blocks>(backend, exec);
}

} // namespace rbfmap::kernels
