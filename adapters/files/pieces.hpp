#pragma once

#include "files/mesh_data.hpp"

#include <vector>

namespace rbfmap::io
{

/// One mesh of all pieces, whose cells must be valid, in their order. Points that several pieces hold stay apart. A
/// field that the pieces do not have alike is left out with a warning, and global fields are those of the first piece.
MeshData join_pieces(std::vector<MeshData> pieces);

/// Whether the pieces cannot be joined, for this reason.
bool have_two_orders(const std::vector<MeshData> &pieces);
inline constexpr const char *two_orders = "the pieces order the points of higher-order hexahedra differently, as VTK 8 "
                                          "and VTK 9 do. Save them all with one version.";

} // namespace rbfmap::io
