#include "files/binary.hpp"
#include "files/files.hpp"
#include "files/listed_files.hpp"
#include "files/pieces.hpp"
#include "files/text.hpp"
#include "files/vtk/structured.hpp"
#include "files/vtk/vtk.hpp"
#include "files/vtk/vtk_rules.hpp"
#include "files/vtk/vtk_types.hpp"
#include "files/vtk/vtk_xml_cells.hpp"
#include "files/vtk/vtk_xml_grids.hpp"

#include <fmt/core.h>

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

MeshData read_piece(VtkXmlFile &file, const XmlElement &data_set, const XmlElement &piece)
{
  MeshData mesh;
  if (data_set.name != "UnstructuredGrid" && data_set.name != "PolyData") {
    mesh = read_structured_piece(file, data_set, piece);
  } else {
    mesh.points = read_points(file, piece, file.count(piece, "NumberOfPoints"));
    if (piece.attribute("PlaceholderCells") != "1" || piece.child("CellData") != nullptr) { // see `write_vtu`
      mesh.cells = data_set.name == "PolyData" ? read_poly_cells(file, piece) : read_grid_cells(file, piece);
    }
  }
  validate_cells(mesh, fmt::format("{}:{}", file.name(), piece.line));
  mesh.point_fields = read_fields(file, piece, "PointData", mesh.point_count(), mesh.warnings);
  mesh.cell_fields = read_fields(file, piece, "CellData", mesh.cells.size(), mesh.warnings);
  mesh.old_hexahedron_order =
      file.root().attribute("version").value_or("") < "2.1" && mesh.cells.has_higher_order_hexahedra();
  return mesh;
}

MeshData read_listed_piece(const VtkXmlFile &list, const XmlElement &piece, ListedFiles &files);

bool is_serial(std::string_view type)
{
  return type == "UnstructuredGrid" || type == "PolyData" || type == "ImageData" || type == "RectilinearGrid" ||
         type == "StructuredGrid";
}

MeshData read_data_set(VtkXmlFile &file, bool is_piece)
{
  const std::string_view type = file.root().attribute("type").value_or("");
  const bool parallel = type.starts_with('P') && is_serial(type.substr(1));
  if (!parallel && !is_serial(type)) {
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
  ListedFiles piece_files;
  std::size_t points = 0;
  std::vector<MeshData> pieces;
  for (const XmlElement &piece : data_set->children) {
    if (piece.name == "Piece") {
      pieces.push_back(parallel ? read_listed_piece(file, piece, piece_files) : read_piece(file, *data_set, piece));
      points += pieces.back().point_count();
      if (const auto objection = piece.attribute("Extent") ? objection_to_grid({points, 1, 1}) : std::nullopt) {
        file.fail(piece, *objection);
      }
    }
  }
  if (have_two_orders(pieces)) {
    file.fail(*data_set, two_orders);
  }
  MeshData mesh = join_pieces(std::move(pieces));
  if (auto fields = read_fields(file, *data_set, "FieldData", std::nullopt, mesh.warnings); !fields.empty()) {
    mesh.global_fields = std::move(fields);
  }
  return mesh;
}

MeshData read_listed_piece(const VtkXmlFile &list, const XmlElement &piece, ListedFiles &files)
{
  const std::string_view source = piece.attribute("Source").value_or("");
  const std::string path = beside(list.name(), source);
  if (source.empty()) {
    list.fail(piece, "the piece has no Source. Name its file, or remove it.");
  }
  if (const auto objection = files.objection_to(path, "the piece " + excerpt(source))) {
    list.fail(piece, *objection);
  }
  VtkXmlFile file(read_file(path), path);
  return read_data_set(file, true);
}

} // namespace

MeshData read_vtk_xml(std::string bytes, const std::string &file_name)
{
  VtkXmlFile file(std::move(bytes), file_name);
  return read_data_set(file, false);
}

} // namespace rbfmap::io
