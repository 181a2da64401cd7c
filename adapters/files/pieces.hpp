#pragma once

#include "files/mesh_data.hpp"

#include <vector>

namespace rbfmap::io
{

/// One mesh of all pieces, whose cells must be valid, in their order. Points that several pieces hold stay apart. A
/// field that the pieces do not have alike is left out with a warning, and global fields are those of the first piece.
MeshData join_pieces(std::vector<MeshData> pieces);

} // namespace rbfmap::io
