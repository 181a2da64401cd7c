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

/// Both arguments must outlive the kernels.
inline Kernels make_all(Backend &backend, const Executor &exec)
{
  return {make_fields(backend, exec),   make_trees(backend, exec),    make_global(backend, exec),
          make_clusters(backend, exec), make_blocks(backend, exec),   make_gaps(backend, exec),
          make_sparse(backend, exec),   make_stencils(backend, exec), make_halo(backend, exec)};
}

} // namespace rbfmap::kernels
