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
  const auto form = [&](const Vertex *subset, Index first, Index total) {
    return kernels.form(centres, recipe, {subset, first, min(batch, total - first)}, options.size, options.eligibility);
  };
  const auto keep = [&](const ClusterSet &set, const double *blocks) {
    overflow.push_back(kernels.store(set, blocks, options.size, matrix));
    if (options.inspect) {
      options.inspect(set);
    }
  };
  const bool may_widen = !ordered && centres.size() >= 2 * Index{options.size};

  // The guard's rounds take as long for a few stencils as for a batch, so those that need them are put off.
  const Buffer<std::uint8_t> unsettled(backend, matrix.rows);
  for (Index first = 0; first < matrix.rows; first += batch) {
    const ClusterSet set = form(nullptr, first, matrix.rows);
    const Buffer<double> blocks(backend, set.rows * set.stride());
    backend.blocks().solve(set, recipe, {{.count = set.patches.size()}, blocks.data()});
    backend.clusters().review(set, recipe, may_widen);
    kernels.mark_unsettled(set, unsettled.data());
    keep(set, blocks.data());
  }
  const Buffer<Vertex> again = kernels.list_marked(unsettled);
  for (Index first = 0; first < again.size(); first += batch) {
    ClusterBlocks narrow(backend, form(again.data(), first, again.size()), recipe, true, may_widen);
    if (ClusterSet set = narrow.take_widened(centres); !set.clusters.empty()) {
      ClusterBlocks wide(backend, std::move(set), recipe, true, false);
      wide.for_each_batch([&](Batch all) { keep(wide.set(), all.blocks); });
    }
    narrow.for_each_batch([&](Batch all) { keep(narrow.set(), all.blocks); });
  }
  matrix.overflow = backend.sparse().concatenate(overflow);
  return matrix;
}

} // namespace rbfmap
