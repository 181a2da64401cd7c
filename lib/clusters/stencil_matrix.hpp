#pragma once

#include "clusters/stencil_kernels.hpp"

namespace rbfmap
{

/// A row per site: its interpolation weights for the centres around it. The rows of stencils of earlier centres have
/// one spare place at the end.
Hybrid build_stencils(Backend &backend, const Tree &centres, const ClusterInputs &inputs, const StencilOptions &options,
                      ClusterSummary &summary);

} // namespace rbfmap
