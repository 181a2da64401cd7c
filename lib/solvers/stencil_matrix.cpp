#include "solvers/stencil_matrix.hpp"

#include "solvers/cluster_blocks.hpp"

namespace rbfmap
{

Hybrid build_stencils(Backend &backend, const Tree &centres, const Recipe &recipe, const StencilOptions &options)
{
  // Batches fill a GPU, and add only a tenth to the memory of a million stencils.
  const Index batch = max<Index>((Index{5} << 19) / options.size, 1024);
  const bool ordered = options.eligibility.coarse_shift >= 0;
  StencilKernels &kernels = backend.stencils();
  Hybrid matrix(backend, recipe.sites.size, centres.size(), options.size + (ordered ? 1 : 0));
  std::vector<Coo> overflow;
  const auto keep = [&](ClusterBlocks &solved) {
    solved.for_each_batch(
        [&](Batch all) { overflow.push_back(kernels.store(solved.set(), all.blocks, options.size, matrix)); });
    if (options.inspect) {
      options.inspect(solved.set());
    }
  };
  for (Index first = 0; first < matrix.rows; first += batch) {
    ClusterBlocks narrow(
        backend,
        kernels.form(centres, recipe, first, min(batch, matrix.rows - first), options.size, options.eligibility),
        recipe, true, !ordered && centres.size() >= 2 * Index{options.size});
    if (ClusterSet set = narrow.take_widened(centres); !set.clusters.empty()) {
      ClusterBlocks wide(backend, std::move(set), recipe, true, false);
      keep(wide);
    }
    keep(narrow);
  }
  matrix.overflow = backend.sparse().concatenate(overflow);
  return matrix;
}

} // namespace rbfmap
