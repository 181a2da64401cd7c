#include "files/vtk/structured.hpp"

#include "files/topology.hpp"

namespace rbfmap::io
{

void check_grid_size(const GridSize &size, const Place &place)
{
  double count = 1;
  for (const std::size_t along : size) {
    count *= std::max(static_cast<double>(along), 1.0);
  }
  if (count > most_generated) {
    fail_at(place, "the grid has more than {} points, which is the limit. Export a part of it.", most_generated);
  }
}

std::vector<double> grid_points(const std::array<std::vector<double>, 3> &axes)
{
  std::vector<double> points;
  points.reserve(3 * axes[0].size() * axes[1].size() * axes[2].size());
  for (const double z : axes[2]) {
    for (const double y : axes[1]) {
      for (const double x : axes[0]) {
        points.insert(points.end(), {x, y, z});
      }
    }
  }
  return points;
}

void add_grid_cells(MeshData &mesh, const GridSize &size)
{
  if (point_count(size) == 0) {
    return;
  }
  std::vector<std::int64_t> corners{0};
  int dimension = 0;
  for (std::size_t axis = 0, stride = 1; axis < 3; stride *= size[axis++]) {
    if (size[axis] > 1) {
      const std::size_t half = corners.size();
      for (std::size_t k = 0; k < half; ++k) {
        corners.push_back(corners[half == 2 ? 1 - k : k] + static_cast<std::int64_t>(stride));
      }
      ++dimension;
    }
  }
  const CellType type = std::array{CellType::Vertex, CellType::Line, CellType::Quad, CellType::Hexahedron}[dimension];
  const auto cells_along = [&](int axis) { return std::max<std::size_t>(size[axis] - 1, 1); };
  std::vector<std::int64_t> nodes(corners.size());
  std::size_t mirrored = 0;
  mesh.cells.connectivity.reserve(cells_along(0) * cells_along(1) * cells_along(2) * nodes.size());
  for (std::size_t k = 0; k < cells_along(2); ++k) {
    for (std::size_t j = 0; j < cells_along(1); ++j) {
      for (std::size_t i = 0; i < cells_along(0); ++i) {
        const auto first = static_cast<std::int64_t>(i + size[0] * (j + size[1] * k));
        std::ranges::transform(corners, nodes.begin(), [&](std::int64_t corner) { return first + corner; });
        mesh.cells.add(type, nodes);
      }
      mirrored += dimension == 3 && is_mirrored(mesh, mesh.cells.size() - 1) ? 1 : 0;
    }
  }
  // Axes may be left-handed. One cell of each row has a vote.
  if (2 * mirrored > cells_along(1) * cells_along(2)) {
    for (auto cell = mesh.cells.connectivity.begin(); cell != mesh.cells.connectivity.end(); cell += 8) {
      std::swap_ranges(cell, cell + 4, cell + 4);
    }
  }
}

} // namespace rbfmap::io
