#include "files/vtk/vtk_xml_grids.hpp"

#include "files/text.hpp"
#include "files/vtk/structured.hpp"

#include <fmt/core.h>

namespace rbfmap::io
{
namespace
{

template <typename Number, std::size_t Count>
std::array<Number, Count> read_list(const VtkXmlFile &file, const XmlElement &element, std::string_view key,
                                    std::string_view fallback)
{
  const std::string_view text = element.attribute(key).value_or(fallback);
  std::array<Number, Count> list{};
  std::size_t position = 0;
  for (Number &entry : list) {
    const auto number = parse_number<Number>(next_word(text, position), Notation::Fortran);
    if (!number) {
      file.fail(element, fmt::format("{} takes {} numbers. Correct it, or export the file again.", key, Count));
    }
    entry = *number;
  }
  return list;
}

std::vector<double> image_points(const VtkXmlFile &file, const XmlElement &image,
                                 const std::array<std::int32_t, 6> &extent)
{
  const auto origin = read_list<double, 3>(file, image, "Origin", "0 0 0");
  const auto spacing = read_list<double, 3>(file, image, "Spacing", "1 1 1");
  const auto direction = read_list<double, 9>(file, image, "Direction", "1 0 0 0 1 0 0 0 1");
  std::array<std::vector<double>, 3> axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::int64_t i = extent[2 * axis]; i <= extent[2 * axis + 1]; ++i) {
      axes[axis].push_back(static_cast<double>(i) * spacing[axis]);
    }
  }
  std::vector<double> points = grid_points(axes);
  for (auto point = points.begin(); point != points.end(); point += 3) {
    const std::array local{point[0], point[1], point[2]};
    for (int axis = 0; axis < 3; ++axis) {
      const double *row = &direction[3 * axis];
      point[axis] = origin[axis] + (row[0] * local[0] + row[1] * local[1] + row[2] * local[2]);
    }
  }
  return points;
}

std::vector<double> rectilinear_points(VtkXmlFile &file, const XmlElement &piece, const GridSize &size)
{
  const XmlElement *coordinates = piece.child("Coordinates");
  if (coordinates == nullptr || coordinates->children.size() != 3) {
    file.fail(piece, "the piece has no <Coordinates> with three arrays. Give one for each axis.");
  }
  std::array<std::vector<double>, 3> axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    axes[axis] = file.numbers<double>(coordinates->children[axis], size[axis]);
  }
  return grid_points(axes);
}

} // namespace

std::vector<double> read_points(VtkXmlFile &file, const XmlElement &piece, std::size_t count)
{
  const XmlElement *points = piece.child("Points");
  const XmlElement *array = points == nullptr ? nullptr : points->child("DataArray");
  if (array == nullptr && count == 0) {
    return {};
  }
  if (array == nullptr || (count > 0 && file.count(*array, "NumberOfComponents", 1) != 3)) {
    file.fail(piece, "the piece has no <Points> with a <DataArray> of 3 components. Give x, y and z for each point.");
  }
  return file.numbers<double>(*array, count, 3);
}

MeshData read_structured_piece(VtkXmlFile &file, const XmlElement &data_set, const XmlElement &piece)
{
  const auto extent = read_list<std::int32_t, 6>(file, piece, "Extent", "");
  GridSize size{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    size[axis] = std::max<std::int64_t>(std::int64_t{extent[2 * axis + 1]} - extent[2 * axis] + 1, 0);
  }
  if (const auto objection = objection_to_grid(size)) {
    file.fail(piece, *objection);
  }
  MeshData mesh;
  if (point_count(size) > 0) {
    mesh.points = data_set.name == "ImageData"         ? image_points(file, data_set, extent)
                  : data_set.name == "RectilinearGrid" ? rectilinear_points(file, piece, size)
                                                       : read_points(file, piece, point_count(size));
  }
  add_grid_cells(mesh, size);
  return mesh;
}

} // namespace rbfmap::io
