#pragma once

#include "mapping/mesh_operator.hpp"

namespace rbfmap
{

/// Whether the sites fill a volume, or in 2D an area, that the centres only bound. Both are this rank's, and may be
/// empty.
bool fills_volume(const MeshInputs &inputs, const Tree &centres, Points sites);

/// Puts a global method into the report if they do, and the options leave the choice open.
void choose_method(const MeshInputs &inputs, const Tree &centres, Points sites);

} // namespace rbfmap
