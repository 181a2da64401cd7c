#include "files/binary.hpp"
#include "files/files.hpp"
#include "files/pieces.hpp"
#include "files/text.hpp"
#include "files/vtk/vtk.hpp"
#include "files/vtk/vtk_rules.hpp"
#include "files/vtk/vtk_types.hpp"
#include "files/vtk/vtk_xml_cells.hpp"

#include <fmt/core.h>

#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <set>

namespace rbfmap::io
{
namespace
{

bool is_array(const XmlElement &element)
{
  return element.name == "DataArray" || element.name == "Array";
}

/// Without `tuples`, each array gives its own number.
std::vector<Field> read_fields(VtkXmlFile &file, const XmlElement &parent, std::string_view section,
                               std::optional<std::size_t> tuples, std::vector<std::string> &warnings)
{
  std::vector<Field> fields;
  const XmlElement *element = parent.child(section);
  if (element == nullptr) {
    return fields;
  }
  for (const XmlElement &array : element->children) {
    if (!is_array(array)) {
      continue;
    }
    Field field{std::string(array.attribute("Name").value_or(""))};
    if (field.name.empty()) {
      field.name = fmt::format("Array {}", fields.size());
    }
    if (lower_case(array.attribute("type").value_or(array.name == "Array" ? "string" : "")) == "string") {
      warnings.push_back(text_array_warning(field.name));
      continue;
    }
    if (!tuples && !array.attribute("NumberOfTuples")) {
      warnings.push_back(fmt::format("the array {} is left out, as it has no NumberOfTuples.", excerpt(field.name)));
      continue;
    }
    if (const auto objection = objection_to_array(fields, field.name)) {
      file.fail(array, *objection);
    }
    field.components = file.count(array, "NumberOfComponents", 1);
    field.type = file.type(array);
    const std::size_t count = tuples ? *tuples : file.count(array, "NumberOfTuples");
    field.values = read_values_of(
        field.type, [&](auto zero) { return file.numbers<decltype(zero)>(array, count, field.components); });
    fields.push_back(std::move(field));
  }
  for (const VtkRole &role : vtk_roles) {
    assign_role(fields, element->attribute(role.name).value_or(""), role.name);
  }
  return fields;
}

std::vector<double> read_points(VtkXmlFile &file, const XmlElement &piece)
{
  const std::size_t count = file.count(piece, "NumberOfPoints");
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

MeshData read_piece(VtkXmlFile &file, const XmlElement &piece, bool poly_data)
{
  MeshData mesh;
  mesh.points = read_points(file, piece);
  if (piece.attribute("PlaceholderCells") != "1" || piece.child("CellData") != nullptr) { // see `write_vtu`
    mesh.cells = poly_data ? read_poly_cells(file, piece) : read_grid_cells(file, piece);
  }
  validate_cells(mesh, fmt::format("{}:{}", file.name(), piece.line));
  mesh.point_fields = read_fields(file, piece, "PointData", mesh.point_count(), mesh.warnings);
  mesh.cell_fields = read_fields(file, piece, "CellData", mesh.cells.size(), mesh.warnings);
  mesh.old_hexahedron_order =
      file.root().attribute("version").value_or("") < "2.1" && mesh.cells.has_higher_order_hexahedra();
  return mesh;
}

/// Reads the files that a parallel file lists. None may list others or come twice, so the work is that of their size.
class PieceFiles
{
public:
  explicit PieceFiles(const VtkXmlFile &list) : list_(list) {}

  MeshData read(const XmlElement &piece);

private:
  const VtkXmlFile &list_;
  std::set<std::pair<dev_t, ino_t>> seen_;
};

MeshData read_data_set(VtkXmlFile &file, bool is_piece)
{
  const std::string_view type = file.root().attribute("type").value_or("");
  const bool parallel = type == "PUnstructuredGrid" || type == "PPolyData";
  if (!parallel && type != "UnstructuredGrid" && type != "PolyData") {
    file.fail(file.root(), fmt::format("the data set {} is not supported. Convert it to an UnstructuredGrid (in "
                                       "ParaView: Append Datasets) or PolyData.",
                                       excerpt(type)));
  }
  if (parallel && is_piece) {
    file.fail(file.root(), "the file is listed as a piece, but lists pieces itself. List only .vtu or .vtp files.");
  }
  const XmlElement *data_set = file.root().child(type);
  if (data_set == nullptr || data_set->child("Piece") == nullptr) {
    file.fail(file.root(), fmt::format("there is no <{}> with a <Piece>. Export the file again.", type));
  }
  if (data_set->attribute("TimeValues")) {
    file.fail(*data_set, "the file holds several time steps. Save the one to map in a file of its own.");
  }
  PieceFiles piece_files(file);
  std::vector<MeshData> pieces;
  for (const XmlElement &piece : data_set->children) {
    if (piece.name == "Piece") {
      pieces.push_back(parallel ? piece_files.read(piece) : read_piece(file, piece, type == "PolyData"));
    }
  }
  const auto has_new_order = [](const MeshData &piece) {
    return !piece.old_hexahedron_order && piece.cells.has_higher_order_hexahedra();
  };
  if (std::any_of(pieces.begin(), pieces.end(), has_new_order) &&
      std::any_of(pieces.begin(), pieces.end(), std::mem_fn(&MeshData::old_hexahedron_order))) {
    file.fail(*data_set, "the pieces order the points of higher-order hexahedra differently, as VTK 8 and VTK 9 do. "
                         "Save them all with one version.");
  }
  MeshData mesh = join_pieces(std::move(pieces));
  if (auto fields = read_fields(file, *data_set, "FieldData", std::nullopt, mesh.warnings); !fields.empty()) {
    mesh.global_fields = std::move(fields);
  }
  return mesh;
}

MeshData PieceFiles::read(const XmlElement &piece)
{
  const std::string_view source = piece.attribute("Source").value_or("");
  const std::string path = (std::filesystem::path(list_.name()).parent_path() / source).string();
  if (source.empty()) {
    list_.fail(piece, "the piece has no Source. Name its file, or remove it.");
  }
  struct stat status {
  };
  if (::stat(path.c_str(), &status) != 0) {
    const std::string reason = std::strerror(errno);
    list_.fail(piece, fmt::format("cannot read the piece {}: {}. Its path starts at this file's folder, so copy the "
                                  "pieces along with it.",
                                  excerpt(source), reason));
  }
  if (!S_ISREG(status.st_mode) || status.st_size == 0) { // a pipe or device may never end
    list_.fail(piece, fmt::format("the piece {} is empty or no regular file. Check its Source.", excerpt(source)));
  }
  if (!seen_.emplace(status.st_dev, status.st_ino).second) {
    list_.fail(piece, fmt::format("the piece {} is listed twice. Remove one.", excerpt(source)));
  }
  VtkXmlFile file(read_file(path), path);
  MeshData mesh = read_data_set(file, true);
  mesh.piece_files = {path};
  return mesh;
}

} // namespace

MeshData read_vtk_xml(std::string bytes, const std::string &file_name)
{
  VtkXmlFile file(std::move(bytes), file_name);
  return read_data_set(file, false);
}

} // namespace rbfmap::io
