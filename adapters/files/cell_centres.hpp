#pragma once

#include "files/mesh_data.hpp"

#include <string>

namespace rbfmap::io
{

/// A mesh with a point for each cell, at the mean of the cell's points, and with the cell fields as its point fields.
/// Throws at a cell without points.
MeshData cell_centres(const MeshData &mesh, const std::string &file_name);

} // namespace rbfmap::io
