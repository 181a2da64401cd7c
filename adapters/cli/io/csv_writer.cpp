#include "io/csv.hpp"
#include "io/csv_syntax.hpp"
#include "io/file_error.hpp"
#include "io/table.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

#include <ostream>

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

std::string header(const MeshData &mesh, std::size_t axes)
{
  std::string line = axes == 3 ? "x,y,z" : "x,y";
  FieldNames names("CSV");
  for (const Field &field : mesh.point_fields) {
    if (field.name.find_first_of("\r\n") != std::string::npos) {
      throw FileError(
          fmt::format("the name of the field {} is not one line, as CSV needs. Rename the field, or write a "
                      ".vtk file.",
                      excerpt(field.name)));
    }
    for (std::size_t component = 0; component < field.components; ++component) {
      const std::string name = column_name(field, component);
      names.claim(field.name, name);
      line += ',' + csv_entry(name);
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

std::string csv_entry(std::string_view text)
{
  std::string entry = csv::is_formula(text) ? "'" : "";
  for (const char character : text) {
    entry.append(character == '"' ? 2 : 1, character);
  }
  // Spreadsheets may cut at semicolons and tabs as well.
  const bool is_plain = text.find_first_of(",;\t\r\n\"") == std::string_view::npos && trim(text).size() == text.size();
  return is_plain ? entry : '"' + entry + '"';
}

void write_csv(const MeshData &mesh, std::ostream &stream)
{
  const std::size_t axes = axis_count(mesh);
  stream << header(mesh, axes) << '\n';
  std::string line;
  for (std::size_t point = 0; point < mesh.point_count(); ++point) {
    line.clear();
    append_entries(line, &mesh.points[3 * point], axes);
    for (const Field &field : mesh.point_fields) {
      const std::size_t count = field.components;
      std::visit([&](const auto &numbers) { append_entries(line, &numbers[point * count], count); }, field.values);
    }
    line.back() = '\n';
    stream << line;
  }
}

} // namespace rbfmap::io
