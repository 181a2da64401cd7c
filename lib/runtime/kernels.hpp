#pragma once

// Each source named *_kernels.cpp is compiled into librbfmap.so for OpenMP, and again into every GPU's module.

#include "runtime/backend.hpp"

#include <rbfmap/parallel.hpp>

#include <memory>

namespace rbfmap::kernels
{

/// What every group of kernels holds. Kernel bodies must not capture it, nor any other member.
template <class Interface>
class On : public Interface
{
public:
  On(Backend &backend, const Executor &exec) : backend_(backend), exec_(exec) {}

protected:
  Backend &backend_;
  const Executor &exec_;
};

std::shared_ptr<FieldKernels> make_fields(Backend &backend, const Executor &exec);
std::shared_ptr<TreeKernels> make_trees(Backend &backend, const Executor &exec);
std::shared_ptr<GlobalKernels> make_global(Backend &backend, const Executor &exec);
std::shared_ptr<ClusterKernels> make_clusters(Backend &backend, const Executor &exec);
std::shared_ptr<BlockKernels> make_blocks(Backend &backend, const Executor &exec);
std::shared_ptr<GapKernels> make_gaps(Backend &backend, const Executor &exec);
std::shared_ptr<SparseKernels> make_sparse(Backend &backend, const Executor &exec);
std::shared_ptr<StencilKernels> make_stencils(Backend &backend, const Executor &exec);
std::shared_ptr<HaloKernels> make_halo(Backend &backend, const Executor &exec);
std::shared_ptr<AssemblyKernels> make_assembly(Backend &backend, const Executor &exec);
std::shared_ptr<CellKernels> make_cells(Backend &backend, const Executor &exec);
std::shared_ptr<FacetKernels> make_facets(Backend &backend, const Executor &exec);
std::shared_ptr<OverlapKernels> make_overlaps(Backend &backend, const Executor &exec);
std::shared_ptr<IntegralKernels> make_integrals(Backend &backend, const Executor &exec);
std::shared_ptr<CloudKernels> make_clouds(Backend &backend, const Executor &exec);
std::shared_ptr<RangeKernels> make_ranges(Backend &backend, const Executor &exec);
std::shared_ptr<EntropyKernels> make_entropy(Backend &backend, const Executor &exec);
std::shared_ptr<LimitKernels> make_limits(Backend &backend, const Executor &exec);
std::shared_ptr<SelectionKernels> make_selections(Backend &backend, const Executor &exec);
std::shared_ptr<LeverKernels> make_levers(Backend &backend, const Executor &exec);
std::shared_ptr<SlopeKernels> make_slopes(Backend &backend, const Executor &exec);
std::shared_ptr<SumPlanKernels> make_sum_plans(Backend &backend, const Executor &exec);
std::shared_ptr<SumKernels> make_sums(Backend &backend, const Executor &exec);

/// Both arguments must outlive the kernels.
Kernels make_all(Backend &backend, const Executor &exec);

} // namespace rbfmap::kernels
