#pragma once

#include "mapping/mesh_operator.hpp"

namespace rbfmap
{

/// For meshes that are spread over the ranks of `Options::communicator`. All of its calls are collective.
MakeMeshOperator make_distributed_steps;

/// The same for a mapping that needs whole meshes with their cells. The first rank does the work.
std::unique_ptr<MeshOperator> make_gathered_steps(const MeshInputs &inputs);

/// Gives every rank the largest amplification, and one without warnings those of the first rank that has any.
void share_findings(Communicator &ranks, Report &report);

} // namespace rbfmap
