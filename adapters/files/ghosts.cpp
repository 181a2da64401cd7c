#include "files/ghosts.hpp"

namespace rbfmap::io
{
namespace
{

// The bits of vtkDataSetAttributes. A refined cell is covered by finer ones. The other bits change no value's meaning.
constexpr int duplicate = 1;
constexpr int hidden_point = 2;
constexpr int refined_cell = 8;
constexpr int hidden_cell = 32;

std::vector<Mark> read_marks(const std::vector<Field> &fields, int hidden)
{
  const Field *types = find_field(fields, "vtkGhostType");
  const Field *field = types != nullptr ? types : find_field(fields, "vtkGhostLevels"); // as before VTK 6.3
  std::vector<Mark> marks;
  for (std::size_t i = 0; field != nullptr && field->components == 1 && i < field->size(); ++i) {
    const double value = field->as_double(i);
    const int bits = !(value >= 1 && value <= 255) ? 0 : types != nullptr ? static_cast<int>(value) : duplicate;
    if ((bits & (duplicate | hidden)) != 0) {
      marks.resize(field->size());
      marks[i] = (bits & hidden) != 0 ? Mark::Hidden : Mark::Ghost;
    }
  }
  return marks;
}

} // namespace

std::vector<Mark> point_marks(const MeshData &mesh)
{
  return read_marks(mesh.point_fields, hidden_point);
}

std::vector<Mark> cell_marks(const MeshData &mesh)
{
  std::vector<Mark> marks = read_marks(mesh.cell_fields, refined_cell | hidden_cell);
  const std::vector<Mark> of_points = point_marks(mesh);
  std::vector<std::int64_t> corners;
  for (std::size_t cell = 0; !of_points.empty() && cell < mesh.cells.size(); ++cell) {
    if (std::ranges::any_of(mesh.cells.points_of(cell, corners),
                            [&](std::int64_t i) { return of_points[i] == Mark::Hidden; })) {
      marks.resize(mesh.cells.size());
      marks[cell] = Mark::Hidden;
    }
  }
  return marks;
}

} // namespace rbfmap::io
