#include "files/binary.hpp"
#include "files/vtk/base64.hpp"
#include "files/vtk/vtk.hpp"
#include "files/vtk/vtk_types.hpp"
#include "files/xml.hpp"

#include <cmath>
#include <ostream>
#include <type_traits>
#include <utility>

namespace rbfmap::io
{
namespace
{

template <typename Stored, typename Number>
bool can_store(Number number)
{
  if constexpr (std::is_integral_v<Stored> && std::is_integral_v<Number>) {
    return std::in_range<Stored>(number);
  } else if constexpr (std::is_floating_point_v<Stored> && std::is_floating_point_v<Number>) {
    return static_cast<Stored>(number) == number || std::isnan(number);
  } else {
    return false;
  }
}

/// A text file can give more digits than the type that it declares holds. The array is then written wider.
template <typename Number>
NumberType lossless_type(const std::vector<Number> &numbers, NumberType declared)
{
  if (with_stored_type(declared, [&](auto zero) {
        return std::all_of(numbers.begin(), numbers.end(), can_store<decltype(zero), Number>);
      })) {
    return declared;
  }
  if (std::is_floating_point_v<Number>) {
    return NumberType::Float64;
  }
  return std::is_signed_v<Number> ? NumberType::Int64 : NumberType::UInt64;
}

template <typename Number>
void write_array(const std::string &attributes, const std::vector<Number> &numbers, NumberType type,
                 std::ostream &stream)
{
  const std::uint64_t size = numbers.size() * stored_size(type);
  std::string bytes(sizeof size + size, '\0');
  std::memcpy(bytes.data(), &size, sizeof size);
  with_stored_type(type, [&](auto stored) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      stored = static_cast<decltype(stored)>(numbers[i]);
      std::memcpy(&bytes[sizeof size + i * sizeof stored], &stored, sizeof stored);
    }
  });
  stream << fmt::format("<DataArray type=\"{}\" {} format=\"binary\">\n", type_name(vtk_xml_types, type), attributes);
  write_base64(bytes, stream);
  stream << "\n</DataArray>\n";
}

void write_section(std::string_view section, const std::vector<Field> &fields, std::ostream &stream)
{
  if (fields.empty()) {
    return;
  }
  stream << '<' << section;
  for (const Field &field : fields) {
    for (const std::string &role : field.roles) {
      stream << fmt::format(" {}=\"{}\"", role, escape_xml(field.name));
    }
  }
  stream << ">\n";
  for (const Field &field : fields) {
    std::string attributes = fmt::format("Name=\"{}\"", escape_xml(field.name));
    if (field.components != 1) {
      attributes += fmt::format(" NumberOfComponents=\"{}\"", field.components);
    }
    if (section == "FieldData") {
      attributes += fmt::format(" NumberOfTuples=\"{}\"", field.size() / field.components);
    }
    std::visit(
        [&](const auto &numbers) { write_array(attributes, numbers, lossless_type(numbers, field.type), stream); },
        field.values);
  }
  stream << "</" << section << ">\n";
}

/// A polyhedron is listed with its points like any cell, and its faces go into arrays of their own.
void write_cells(const Cells &cells, std::ostream &stream)
{
  std::vector<std::int64_t> connectivity;
  std::vector<std::int64_t> ends;
  std::vector<std::int64_t> faces;
  std::vector<std::int64_t> face_ends;
  std::vector<std::int64_t> corners;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto points = cells.points_of(cell, corners);
    connectivity.insert(connectivity.end(), points.begin(), points.end());
    if (cells.types[cell] == CellType::Polyhedron) {
      faces.insert(faces.end(), cells[cell].begin(), cells[cell].end());
      face_ends.resize(cells.size(), -1);
      face_ends[cell] = static_cast<std::int64_t>(faces.size());
    }
    ends.push_back(static_cast<std::int64_t>(connectivity.size()));
  }
  stream << "<Cells>\n";
  write_array("Name=\"connectivity\"", connectivity, NumberType::Int64, stream);
  write_array("Name=\"offsets\"", ends, NumberType::Int64, stream);
  write_array("Name=\"types\"", cells.types, NumberType::UInt8, stream);
  if (!faces.empty()) {
    write_array("Name=\"faces\"", faces, NumberType::Int64, stream);
    write_array("Name=\"faceoffsets\"", face_ends, NumberType::Int64, stream);
  }
  stream << "</Cells>\n";
}

/// Without cells, ParaView shows nothing and meshio fails.
Cells vertex_cells(std::size_t count)
{
  Cells cells;
  for (std::int64_t point = 0; std::cmp_less(point, count); ++point) {
    cells.add(CellType::Vertex, {&point, 1});
  }
  return cells;
}

} // namespace

void write_vtu(const MeshData &mesh, std::ostream &stream)
{
  const bool is_cloud = mesh.cells.size() == 0 && mesh.cell_fields.empty();
  const Cells vertices = vertex_cells(is_cloud ? mesh.point_count() : 0);
  const Cells &cells = is_cloud ? vertices : mesh.cells;
  // The version tells VTK how the points of Lagrange and Bezier hexahedra are ordered. meshio reads only 1.0.
  const bool new_order = mesh.has_new_hexahedron_order();
  stream << fmt::format("<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"{}\" "
                        "byte_order=\"{}Endian\" header_type=\"UInt64\">\n<UnstructuredGrid>\n",
                        new_order ? "2.2" : "1.0", std::endian::native == std::endian::little ? "Little" : "Big");
  write_section("FieldData", mesh.global_fields, stream);
  stream << fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\"{}>\n", mesh.point_count(), cells.size(),
                        is_cloud ? " PlaceholderCells=\"1\"" : "");
  write_section("PointData", mesh.point_fields, stream);
  write_section("CellData", mesh.cell_fields, stream);
  stream << "<Points>\n";
  write_array(R"(Name="Points" NumberOfComponents="3")", mesh.points, NumberType::Float64, stream);
  stream << "</Points>\n";
  write_cells(cells, stream);
  stream << "</Piece>\n</UnstructuredGrid>\n</VTKFile>\n";
}

} // namespace rbfmap::io
