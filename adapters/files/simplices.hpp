#pragma once

#include "files/mesh_data.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace rbfmap::io
{

/// Splits the cells of one dimension into edges (1), triangles (2) or tetrahedra (3), and ignores the other cells
/// and those that are ghosts or hidden.
/// Returns `dimension + 1` point numbers for each. Throws at a cell that it would need but cannot split.
std::vector<std::int64_t> split_into_simplices(const MeshData &mesh, int dimension, const std::string &file_name);

} // namespace rbfmap::io
