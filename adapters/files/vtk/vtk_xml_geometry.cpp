#include "files/vtk/vtk_xml_file.hpp"

#include "files/cursor.hpp"
#include "files/vectors.hpp"
#include "files/vtk/structured.hpp"
#include "files/vtk/vtk_rules.hpp"

namespace rbfmap::io
{
namespace
{

using Integers = std::vector<std::int64_t>;

/// An element whose arrays describe cells.
class Section
{
public:
  Section(VtkXmlFile &file, const XmlElement &piece, std::string_view name) : file_(file), element_(piece.child(name))
  {
    if (element_ == nullptr) {
      fail_at(piece, "the piece counts cells, but has no <{}>. Add them, or correct the count.", name);
    }
  }

  [[nodiscard]] const XmlElement *find(std::string_view name) const
  {
    const auto found = std::find_if(element_->children.begin(), element_->children.end(),
                                    [&](const XmlElement &array) { return array.attribute("Name") == name; });
    return found == element_->children.end() ? nullptr : &*found;
  }

  Integers integers(std::string_view name, std::size_t count)
  {
    const XmlElement *array = find(name);
    if (array == nullptr) {
      fail_at(*element_, "<{}> has no array \"{}\". Add it, or export the file again.", element_->name, name);
    }
    return file_.numbers<std::int64_t>(*array, count);
  }

  /// Lists, given as where each one ends and as all their entries. Leaves the types empty.
  Cells lists(std::string_view ends, std::string_view entries, std::size_t count)
  {
    const Integers offsets = integers(ends, count);
    Cells cells;
    cells.offsets.insert(cells.offsets.end(), offsets.begin(), offsets.end());
    if (!std::is_sorted(cells.offsets.begin(), cells.offsets.end())) {
      fail_at(*element_, "the array \"{}\" does not rise from 0. Give where each entry ends in \"{}\".", ends, entries);
    }
    cells.connectivity = integers(entries, cells.offsets.back());
    return cells;
  }

  operator Place() const { return *element_; }

private:
  VtkXmlFile &file_;
  const XmlElement *element_;
};

/// Each cell's faces, as `CellType::Polyhedron` lists them, from a file that spells them out for each cell.
Cells read_own_faces(Section &section, std::size_t count)
{
  Cells faces;
  for (const std::int64_t end : section.integers("faceoffsets", count)) {
    faces.offsets.push_back(std::max(end, faces.offsets.back())); // other cells than polyhedra have -1
  }
  faces.connectivity = section.integers("faces", faces.offsets.back());
  return faces;
}

/// The same from a file in which cells refer to a common list of faces, as VTK writes it from version 9.4 on.
Cells read_shared_faces(Section &section, std::size_t count)
{
  const Cells uses = section.lists("polyhedron_offsets", "polyhedron_to_faces", count);
  std::size_t face_count = 0;
  for (const std::int64_t face : uses.connectivity) {
    if (face < 0) {
      fail_at(section, "a polyhedron uses face {}. Number the faces from 0.", face);
    }
    face_count = std::max(face_count, static_cast<std::size_t>(face) + 1);
  }
  const Cells shared = section.lists("face_offsets", "face_connectivity", face_count);
  constexpr std::size_t most_uses = 16;
  std::vector<std::uint8_t> use_counts(face_count);
  Cells faces;
  for (std::size_t cell = 0; cell < count; ++cell) {
    faces.connectivity.push_back(static_cast<std::int64_t>(uses[cell].size()));
    for (const std::int64_t face : uses[cell]) {
      if (++use_counts[face] > most_uses) {
        fail_at(section,
                "face {} is used more than {} times, which is the limit. Check the array \"polyhedron_to_faces\".",
                face, most_uses);
      }
      faces.connectivity.push_back(static_cast<std::int64_t>(shared[face].size()));
      faces.connectivity.insert(faces.connectivity.end(), shared[face].begin(), shared[face].end());
    }
    faces.offsets.push_back(static_cast<std::int64_t>(faces.connectivity.size()));
  }
  return faces;
}

Cells read_grid_cells(VtkXmlFile &file, const XmlElement &piece)
{
  const std::size_t count = count_in(piece, "NumberOfCells", 0);
  if (count == 0) {
    return {};
  }
  Section section(file, piece, "Cells");
  Cells cells = section.lists("offsets", "connectivity", count);
  cells.types = to_cell_types(section.integers("types", count), section);
  if (std::find(cells.types.begin(), cells.types.end(), CellType::Polyhedron) == cells.types.end()) {
    return cells;
  }
  const Cells faces = section.find("polyhedron_offsets") != nullptr ? read_shared_faces(section, count)
                                                                    : read_own_faces(section, count);
  Cells with_faces;
  for (std::size_t cell = 0; cell < count; ++cell) {
    with_faces.add(cells.types[cell], cells.types[cell] == CellType::Polyhedron ? faces[cell] : cells[cell]);
  }
  return with_faces;
}

Cells read_poly_cells(VtkXmlFile &file, const XmlElement &piece)
{
  constexpr std::array<std::string_view, 4> names{"Verts", "Lines", "Polys", "Strips"};
  Cells cells;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const std::size_t count = count_in(piece, fmt::format("NumberOf{}", names[i]), 0); count > 0) {
      add_poly_cells(cells, i, Section(file, piece, names[i]).lists("offsets", "connectivity", count));
    }
  }
  return cells;
}

template <typename Number, std::size_t Count>
std::array<Number, Count> read_list(const XmlElement &element, std::string_view key, std::string_view fallback)
{
  Cursor text(element.attribute(key).value_or(fallback), *element.file_name, element.line, "fewer");
  std::array<Number, Count> list{};
  std::ranges::generate(list, [&] { return text.number<Number>(fmt::format("{} numbers in {}", Count, key)); });
  return list;
}

std::vector<double> image_points(const XmlElement &image, const std::array<std::int32_t, 6> &extent)
{
  const auto origin = read_list<double, 3>(image, "Origin", "0 0 0");
  const auto spacing = read_list<double, 3>(image, "Spacing", "1 1 1");
  const auto direction = read_list<double, 9>(image, "Direction", "1 0 0 0 1 0 0 0 1");
  std::array<std::vector<double>, 3> axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::int64_t i = extent[2 * axis]; i <= extent[2 * axis + 1]; ++i) {
      axes[axis].push_back(static_cast<double>(i) * spacing[axis]);
    }
  }
  std::vector<double> points = grid_points(axes);
  for (std::size_t k = 0; k < points.size() / 3; ++k) {
    const auto turned = [&](int axis) { return dot(point_at(direction, axis), point_at(points, k)); };
    set_point(points, k, point_at(origin) + Point{turned(0), turned(1), turned(2)});
  }
  return points;
}

std::vector<double> rectilinear_points(VtkXmlFile &file, const XmlElement &piece, const GridSize &size)
{
  const XmlElement *coordinates = piece.child("Coordinates");
  if (coordinates == nullptr || coordinates->children.size() != 3) {
    fail_at(piece, "the piece has no <Coordinates> with three arrays. Give one for each axis.");
  }
  std::array<std::vector<double>, 3> axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    axes[axis] = file.numbers<double>(coordinates->children[axis], size[axis]);
  }
  return grid_points(axes);
}

std::vector<double> read_points(VtkXmlFile &file, const XmlElement &piece, std::size_t count)
{
  const XmlElement *points = piece.child("Points");
  const XmlElement *array = points == nullptr ? nullptr : points->child("DataArray");
  if (array == nullptr && count == 0) {
    return {};
  }
  if (array == nullptr || (count > 0 && count_in(*array, "NumberOfComponents", 1) != 3)) {
    fail_at(piece, "the piece has no <Points> with a <DataArray> of 3 components. Give x, y and z for each point.");
  }
  return file.numbers<double>(*array, count, 3);
}

MeshData read_structured_piece(VtkXmlFile &file, const XmlElement &data_set, const XmlElement &piece)
{
  const auto extent = read_list<std::int32_t, 6>(piece, "Extent", "");
  GridSize size{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    size[axis] = std::max<std::int64_t>(std::int64_t{extent[2 * axis + 1]} - extent[2 * axis] + 1, 0);
  }
  check_grid_size(size, piece);
  MeshData mesh;
  if (point_count(size) > 0) {
    mesh.points = data_set.name == "ImageData"         ? image_points(data_set, extent)
                  : data_set.name == "RectilinearGrid" ? rectilinear_points(file, piece, size)
                                                       : read_points(file, piece, point_count(size));
  }
  add_grid_cells(mesh, size);
  return mesh;
}

} // namespace

MeshData read_geometry(VtkXmlFile &file, const XmlElement &data_set, const XmlElement &piece)
{
  if (data_set.name != "UnstructuredGrid" && data_set.name != "PolyData") {
    return read_structured_piece(file, data_set, piece);
  }
  MeshData mesh{read_points(file, piece, count_in(piece, "NumberOfPoints"))};
  if (piece.attribute("PlaceholderCells") != "1" || piece.child("CellData") != nullptr) { // see `write_vtu`
    mesh.cells = data_set.name == "PolyData" ? read_poly_cells(file, piece) : read_grid_cells(file, piece);
  }
  return mesh;
}

} // namespace rbfmap::io
