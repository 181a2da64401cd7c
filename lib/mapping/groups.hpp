#pragma once

#include "mapping/selection_kernels.hpp"
#include "mapping/steps.hpp"

namespace rbfmap
{

/// The method within each group, from the mesh's centres to `copies` interleaved points for each of its sites.
std::unique_ptr<MeshOperator> make_grouped(const MeshInputs &inputs, const Membership &groups, const double *sites,
                                           int copies = 1);

/// The same for the mesh's own sites, each on a rigid lever.
std::unique_ptr<MeshOperator> make_levered(const MeshInputs &inputs, const Membership &groups);

} // namespace rbfmap
