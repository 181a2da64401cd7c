#include "files/cell_centres.hpp"

namespace rbfmap::io
{

MeshData cell_centres(const MeshData &mesh, const std::string &file_name)
{
  MeshData centres;
  centres.has_z = mesh.has_z;
  centres.point_fields = mesh.cell_fields;
  centres.points.reserve(3 * mesh.cells.size());
  std::vector<std::int64_t> corners;
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    auto points = mesh.cells[cell];
    if (mesh.cells.types[cell] == CellType::Polyhedron) {
      corners = polyhedron_points(points).value_or(std::vector<std::int64_t>{});
      points = corners;
    }
    if (points.empty()) {
      fail_at(file_name, "cell {} has no points, and so no centre. Remove it (in ParaView: Extract Cells By Type).",
              cell);
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // Measured from the first point, so that the centres of a flat mesh lie exactly in its plane.
      const double first = mesh.points[3 * points.front() + axis];
      double sum = 0;
      for (const std::int64_t point : points) {
        sum += mesh.points[3 * point + axis] - first;
      }
      centres.points.push_back(first + sum / static_cast<double>(points.size()));
    }
  }
  return centres;
}

} // namespace rbfmap::io
