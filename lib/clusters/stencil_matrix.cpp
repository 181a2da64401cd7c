#include "clusters/stencil_matrix.hpp"

namespace rbfmap
{

Hybrid build_stencils(Backend &backend, const Tree &centres, const ClusterInputs &inputs, const StencilOptions &options,
                      ClusterSummary &summary)
{
  // Batches fill a GPU, and add only a tenth to the memory of a million stencils.
  const Index batch = max<Index>((Index{1} << 21) / options.size, 1024);
  const bool ordered = options.eligibility.coarse_shift >= 0;
  Hybrid matrix(backend, inputs.sites.size, centres.size(), options.size + (ordered ? 1 : 0));
  for (Index first = 0; first < matrix.rows; first += batch) {
    const Selection some{.first = first, .count = min(batch, matrix.rows - first)};
    const ClusterSet set = backend.stencils().form(centres, inputs.sites, some, options);
    const Buffer<double> blocks(backend, set.rows * set.stride());
    backend.blocks().solve(set, inputs, {{.count = some.count}, blocks.data()});
    backend.stencils().store(set, blocks.data(), matrix);
    summary = summary + backend.clusters().summarise(set, inputs);
  }
  return matrix;
}

} // namespace rbfmap
