#pragma once

#include "clusters/stencil_kernels.hpp"

namespace rbfmap
{

/// A row per site: its interpolation weights for the centres around it. The rows of stencils of earlier centres have
/// one spare place at the end. A stencil that would spread too thinly takes `wide_size` centres, if that is more.
Hybrid build_stencils(Backend &backend, const Tree &centres, const ClusterInputs &inputs, StencilOptions options,
                      ClusterSummary &summary, int wide_size = 0);

} // namespace rbfmap
