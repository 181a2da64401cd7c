#pragma once

#include "algebra/sparse_kernels.hpp"
#include "clusters/cluster_kernels.hpp"

namespace rbfmap
{

/// Weights that are not negative, and exact for linear fields within the hull of a stencil.
class EntropyKernels
{
public:
  virtual ~EntropyKernels() = default;

  /// Fills the rows of stencils, which have at most `most_entropy_centres` each.
  virtual void weigh(const ClusterSet &stencils, const ClusterInputs &inputs, const Hybrid &matrix) = 0;
};

inline constexpr int most_entropy_centres = 64;

} // namespace rbfmap
