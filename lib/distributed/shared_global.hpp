#pragma once

#include "distributed/route.hpp"
#include "mapping/mesh_operator.hpp"

namespace rbfmap
{

/// A global method over the ranks. Every rank knows where all centres lie, and keeps its own sites. The first solves,
/// and sends the others the coefficients. There must be a centre and a site on some rank.
std::unique_ptr<MeshOperator> make_shared_global(const MeshInputs &inputs, const Items &centres, PointBuffer sites);

} // namespace rbfmap
