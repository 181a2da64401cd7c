#pragma once

#include "backend/stencil_kernels.hpp"

#include <functional>

namespace rbfmap
{

struct StencilOptions {
  int size = 0;
  Eligibility eligibility{};
  /// Sees each set of solved clusters. Those that are not done come again in a later set.
  std::function<void(const ClusterSet &)> inspect{};
};

/// A row per site: its interpolation weights for the nearest centres. Stencils of all centres may be widened to twice
/// the size; stencils of earlier centres are not, and their rows have one spare place at the end.
Hybrid build_stencils(Backend &backend, const Tree &centres, const Recipe &recipe, const StencilOptions &options);

} // namespace rbfmap
