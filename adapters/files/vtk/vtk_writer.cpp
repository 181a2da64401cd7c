#include "files/text.hpp"
#include "files/vtk/vtk.hpp"
#include "files/vtk/vtk_types.hpp"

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
  constexpr std::size_t longest = 255; // VTK's reader finds no array at all after a longer word
  if (result.size() > longest) {
    throw FileError(fmt::format("the name of the field {} takes {} bytes in a .vtk file, and VTK reads at most {}. "
                                "Shorten it, or write a .vtu file.",
                                excerpt(name), result.size(), longest));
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

/// The first of a field's roles that a legacy file can hold, or null.
const VtkRole *find_legacy_role(const Field &field, bool on_points)
{
  const auto *found = std::find_if(vtk_roles.begin(), vtk_roles.end(), [&](const VtkRole &role) {
    return !role.keyword.empty() && field.has_role(role.name) && field.components >= role.fewest_components &&
           field.components <= role.most_components && (on_points || role.name != "EdgeFlag");
  });
  return found == vtk_roles.end() ? nullptr : found;
}

/// Arrays without a role go into a FIELD block, of which VTK reads all. Of several SCALARS it reads only the first.
void write_fields(const std::string &heading, const std::vector<Field> &fields, std::ostream &stream)
{
  const auto legacy_role = [&](const Field &field) { return find_legacy_role(field, heading.starts_with("POINT")); };
  stream << (fields.empty() ? "" : heading);
  for (auto field = fields.begin(); field != fields.end(); ++field) {
    const std::string name = escape(field->name);
    const VtkRole *role = legacy_role(*field);
    const std::string_view type = type_name(vtk_types, field->type);
    if (role == nullptr) {
      if (field == fields.begin() || legacy_role(*(field - 1)) != nullptr) {
        stream << fmt::format("FIELD FieldData {}\n", std::find_if(field, fields.end(), legacy_role) - field);
      }
      stream << fmt::format("{} {} {} {}\n", name, field->components, field->size() / field->components, type);
    } else if (role->name == "Scalars") {
      stream << fmt::format("SCALARS {} {} {}\nLOOKUP_TABLE default\n", name, type, field->components);
    } else if (role->name == "TCoords") {
      stream << fmt::format("{} {} {} {}\n", role->keyword, name, field->components, type);
    } else {
      stream << fmt::format("{} {} {}\n", role->keyword, name, type);
    }
    std::visit([&](const auto &numbers) { write_tuples(numbers, field->components, stream); }, field->values);
  }
}

void write_cells(const Cells &cells, bool with_offsets, std::ostream &stream)
{
  if (with_offsets) {
    stream << fmt::format("CELLS {} {}\nOFFSETS vtktypeint64\n", cells.offsets.size(), cells.connectivity.size());
    write_tuples(cells.offsets, 1, stream);
    stream << "CONNECTIVITY vtktypeint64\n";
  } else {
    stream << fmt::format("CELLS {} {}\n", cells.size(), cells.size() + cells.connectivity.size());
  }
  std::string line;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    line.clear();
    if (!with_offsets) {
      append_number(line, cells[cell].size());
    }
    for (const std::int64_t point : cells[cell]) {
      line += line.empty() ? "" : " ";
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

std::vector<std::string> losses_in_vtk(const MeshData &mesh)
{
  std::vector<std::string> losses;
  for (const auto *fields : {&mesh.point_fields, &mesh.cell_fields}) {
    for (const Field &field : *fields) {
      if (field.has_role("RationalWeights") || field.has_role("HigherOrderDegrees")) {
        losses.push_back(fmt::format("a .vtk file cannot say that the array {} shapes the cells, so VTK will draw "
                                     "other cells. Write a .vtu file.",
                                     excerpt(field.name)));
      }
    }
  }
  return losses;
}

void write_vtk(const MeshData &mesh, std::ostream &stream)
{
  const bool new_order = mesh.has_new_hexahedron_order();
  stream << fmt::format("# vtk DataFile Version {}\nrbfmap\nASCII\nDATASET UNSTRUCTURED_GRID\n",
                        new_order ? "5.1" : "4.2");
  write_fields("", mesh.global_fields, stream);
  stream << fmt::format("POINTS {} double\n", mesh.point_count());
  write_tuples(mesh.points, 3, stream);
  write_cells(mesh.cells, new_order, stream);
  write_fields(fmt::format("CELL_DATA {}\n", mesh.cells.size()), mesh.cell_fields, stream);
  write_fields(fmt::format("POINT_DATA {}\n", mesh.point_count()), mesh.point_fields, stream);
}

} // namespace rbfmap::io
