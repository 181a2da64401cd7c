#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{

Kernels make_all(Backend &backend, const Executor &exec)
{
  Kernels all;
  all.fields = make_fields(backend, exec);
  all.trees = make_trees(backend, exec);
  all.global = make_global(backend, exec);
  all.clusters = make_clusters(backend, exec);
  all.blocks = make_blocks(backend, exec);
  all.gaps = make_gaps(backend, exec);
  all.sparse = make_sparse(backend, exec);
  all.stencils = make_stencils(backend, exec);
  all.halo = make_halo(backend, exec);
  all.assembly = make_assembly(backend, exec);
  all.cells = make_cells(backend, exec);
  all.facets = make_facets(backend, exec);
  all.overlaps = make_overlaps(backend, exec);
  all.integrals = make_integrals(backend, exec);
  all.clouds = make_clouds(backend, exec);
  all.ranges = make_ranges(backend, exec);
  all.entropy = make_entropy(backend, exec);
  all.limits = make_limits(backend, exec);
  all.selections = make_selections(backend, exec);
  all.levers = make_levers(backend, exec);
  all.slopes = make_slopes(backend, exec);
  all.sum_plans = make_sum_plans(backend, exec);
  all.sums = make_sums(backend, exec);
  return all;
}

} // namespace rbfmap::kernels
