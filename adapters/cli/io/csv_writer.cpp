#include "io/csv.hpp"
#include "io/file_error.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

#include <ostream>
#include <set>

namespace rbfmap::io
{
namespace
{

std::string column_name(const Field &field, std::size_t component)
{
  if (field.components == 1) {
    return field.name;
  }
  if (field.components <= 3) {
    return field.name + '_' + "xyz"[component];
  }
  return fmt::format("{}_{}", field.name, component);
}

std::string quote_if_needed(const std::string &name)
{
  if (name.find_first_of(",\"") == std::string::npos && trim(name).size() == name.size()) {
    return name;
  }
  std::string result = "\"";
  for (const char character : name) {
    result.append(character == '"' ? 2 : 1, character);
  }
  return result + '"';
}

std::string header(const MeshData &mesh)
{
  std::string line = mesh.has_z ? "x,y,z" : "x,y";
  std::set<std::string> taken{"x", "y", "z", "X", "Y", "Z"};
  for (const Field &field : mesh.point_fields) {
    for (std::size_t component = 0; component < field.components; ++component) {
      const std::string name = column_name(field, component);
      if (!taken.insert(name).second || name.find_first_of("\r\n") != std::string::npos) {
        throw FileError(fmt::format("the field {} needs the CSV column {}, which is taken or not one line. Rename the "
                                    "field, or write a .vtk file.",
                                    excerpt(field.name), excerpt(name)));
      }
      line += ',' + quote_if_needed(name);
    }
  }
  return line;
}

template <typename Number>
void append_entries(std::string &line, const Number *numbers, std::size_t count)
{
  for (std::size_t i = 0; i < count; ++i) {
    append_number(line, numbers[i]);
    line += ',';
  }
}

} // namespace

void write_csv(const MeshData &mesh, std::ostream &stream)
{
  stream << header(mesh) << '\n';
  std::string line;
  for (std::size_t point = 0; point < mesh.point_count(); ++point) {
    line.clear();
    append_entries(line, &mesh.points[3 * point], mesh.has_z ? 3 : 2);
    for (const Field &field : mesh.point_fields) {
      const std::size_t count = field.components;
      std::visit([&](const auto &numbers) { append_entries(line, &numbers[point * count], count); }, field.values);
    }
    line.back() = '\n';
    stream << line;
  }
}

} // namespace rbfmap::io
