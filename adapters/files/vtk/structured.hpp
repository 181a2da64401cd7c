#pragma once

// Grids whose cells follow from their counts. The first axis runs fastest.

#include "files/mesh_data.hpp"

#include <array>

namespace rbfmap::io
{

/// Points along each axis.
using GridSize = std::array<std::size_t, 3>;

/// Throws if the grid has more than `most_generated` points.
void check_grid_size(const GridSize &size, const Place &place);

constexpr std::size_t point_count(const GridSize &size)
{
  return size[0] * size[1] * size[2];
}

/// Every combination of the axes' coordinates.
std::vector<double> grid_points(const std::array<std::vector<double>, 3> &axes);

/// Gives a mesh with its points the cells between them: hexahedra that are not mirrored, quads, lines or a vertex.
void add_grid_cells(MeshData &mesh, const GridSize &size);

} // namespace rbfmap::io
