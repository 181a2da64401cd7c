#include "clusters/stencil_kernels.hpp"

#include "clusters/entropy_kernels.hpp"

namespace rbfmap
{

Hybrid build_stencils(Backend &backend, const Tree &centres, const ClusterInputs &inputs, StencilOptions options,
                      ClusterSummary &summary, int wide_size)
{
  const bool ordered = options.eligibility.coarse_shift >= 0;
  Hybrid matrix(backend, inputs.sites.size, centres.size(), options.size + (ordered ? 1 : 0));
  const auto fill_rows = [&](Index count, const Vertex *list) {
    // Batches fill a GPU, and add only a tenth to the memory of a million stencils.
    const Index batch = max<Index>((Index{1} << 21) / options.size, 1024);
    for (Index first = 0; first < count; first += batch) {
      const Selection some{first, min(batch, count - first), list};
      const ClusterSet set = backend.stencils().form(centres, inputs.sites, some, options);
      if (options.is_non_negative) {
        backend.entropy().weigh(set, inputs, matrix);
        summary = summary + ClusterSummary{1, some.count};
        continue;
      }
      const Buffer<double> blocks(backend, set.rows * set.stride());
      backend.blocks().solve(set, inputs, {{.count = some.count}, blocks.data()});
      backend.stencils().store(set, blocks.data(), matrix, first);
      summary = summary + backend.clusters().summarise(set, inputs);
    }
  };
  const Buffer<Vertex> deferred(backend, wide_size > options.size ? matrix.rows : 0);
  options.deferred = deferred.data();
  fill_rows(matrix.rows, nullptr);
  if (!deferred.empty()) {
    const Buffer<Vertex> wide = backend.fields().list_nonzero(deferred);
    matrix.overflow = Coo(backend, wide.size() * (wide_size - options.size));
    options.size = wide_size;
    options.deferred = nullptr;
    fill_rows(wide.size(), wide.data());
  }
  return matrix;
}

} // namespace rbfmap
