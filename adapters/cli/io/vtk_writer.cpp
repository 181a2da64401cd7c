#include "io/text.hpp"
#include "io/vtk.hpp"
#include "io/vtk_types.hpp"

#include <fmt/core.h>

#include <ostream>

namespace rbfmap::io
{
namespace
{

/// Names are single words; VTK escapes whatever would break one as %XX.
std::string escape(const std::string &name)
{
  std::string result;
  for (const char character : name) {
    const auto code = static_cast<unsigned char>(character);
    if (code <= ' ' || code > '~' || character == '%' || character == '"') {
      result += fmt::format("%{:02X}", code);
    } else {
      result += character;
    }
  }
  return result;
}

template <typename Number>
void write_tuples(const std::vector<Number> &numbers, std::size_t components, std::ostream &stream)
{
  std::string line;
  for (std::size_t start = 0; start < numbers.size(); start += components) {
    line.clear();
    for (std::size_t component = 0; component < components; ++component) {
      append_number(line, numbers[start + component]);
      line += ' ';
    }
    line.back() = '\n';
    stream << line;
  }
}

/// A FIELD block takes any number of components, and VTK reads all its arrays, but only the first of several SCALARS.
void write_fields(const std::string &heading, const std::vector<Field> &fields, std::ostream &stream)
{
  if (fields.empty()) {
    return;
  }
  stream << fmt::format("{}FIELD FieldData {}\n", heading, fields.size());
  for (const Field &field : fields) {
    stream << fmt::format("{} {} {} {}\n", escape(field.name), field.components, field.size() / field.components,
                          type_name(vtk_types, field.type));
    std::visit([&](const auto &numbers) { write_tuples(numbers, field.components, stream); }, field.values);
  }
}

void write_cells(const Cells &cells, std::ostream &stream)
{
  stream << fmt::format("CELLS {} {}\n", cells.size(), cells.size() + cells.connectivity.size());
  std::string line;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    line.clear();
    append_number(line, cells[cell].size());
    for (const std::int64_t point : cells[cell]) {
      line += ' ';
      append_number(line, point);
    }
    stream << line << '\n';
  }
  stream << fmt::format("CELL_TYPES {}\n", cells.size());
  for (const CellType type : cells.types) {
    stream << fmt::format("{}\n", static_cast<int>(type));
  }
}

} // namespace

void write_vtk(const MeshData &mesh, std::ostream &stream)
{
  stream << "# vtk DataFile Version 4.2\nrbfmap\nASCII\nDATASET UNSTRUCTURED_GRID\n";
  write_fields("", mesh.global_fields, stream);
  stream << fmt::format("POINTS {} double\n", mesh.point_count());
  write_tuples(mesh.points, 3, stream);
  write_cells(mesh.cells, stream);
  write_fields(fmt::format("CELL_DATA {}\n", mesh.cells.size()), mesh.cell_fields, stream);
  write_fields(fmt::format("POINT_DATA {}\n", mesh.point_count()), mesh.point_fields, stream);
}

} // namespace rbfmap::io
