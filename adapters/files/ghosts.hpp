#pragma once

// What VTK's array vtkGhostType says of points and cells.

#include "files/mesh_data.hpp"

namespace rbfmap::io
{

enum class Mark : std::uint8_t {
  Own,
  Ghost,  ///< a copy of what another piece owns
  Hidden, ///< its values are no data
};

/// One for each point; or none, if all are `Own`.
std::vector<Mark> point_marks(const MeshData &mesh);

/// The same for cells. A hidden point hides its cells.
std::vector<Mark> cell_marks(const MeshData &mesh);

} // namespace rbfmap::io
