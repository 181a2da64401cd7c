#include "files/tables/csv_syntax.hpp"
#include "files/tables/formats.hpp"
#include "files/tables/table.hpp"
#include "files/text.hpp"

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

std::string quoted_if_needed(std::string_view text)
{
  std::string entry;
  for (const char character : text) {
    entry.append(character == '"' ? 2 : 1, character);
  }
  // Spreadsheets may cut at semicolons and tabs as well.
  const bool is_plain = text.find_first_of(",;\t\r\n\"") == std::string_view::npos && trim(text).size() == text.size();
  return is_plain ? entry : '"' + entry + '"';
}

/// Also lists the columns of text that no field has replaced.
std::string header(const MeshData &mesh, std::size_t axes, std::vector<const TextColumn *> &texts)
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
  for (const TextColumn &column : mesh.text_columns) {
    if (!column.name.empty() && !names.is_taken(column.name)) {
      texts.push_back(&column);
      line += ',' + csv_entry(column.name);
    }
  }
  return line;
}

void append_entries(std::string &line, const Field &field, std::size_t point)
{
  for (std::size_t i = point * field.components; i < (point + 1) * field.components; ++i) {
    if (const auto spelling = field.spellings.find(i); spelling != field.spellings.end()) {
      line += spelling->second;
    } else {
      std::visit([&](const auto &numbers) { append_number(line, numbers[i]); }, field.values);
    }
    line += ',';
  }
}

} // namespace

std::string csv_entry(std::string_view text)
{
  return quoted_if_needed(fmt::format("{}{}", csv::is_formula(text) ? "'" : "", text));
}

void write_csv(const MeshData &mesh, std::ostream &stream)
{
  const std::size_t axes = axis_count(mesh);
  std::vector<const TextColumn *> texts;
  // A column without a name labels the rows, and only the first may have none.
  const bool has_labels = !mesh.text_columns.empty() && mesh.text_columns[0].name.empty();
  stream << (has_labels ? "," : "") << header(mesh, axes, texts) << '\n';
  std::string line;
  for (std::size_t point = 0; point < mesh.point_count(); ++point) {
    line.clear();
    if (has_labels) {
      line += quoted_if_needed(mesh.text_columns[0].entries[point]) + ',';
    }
    for (std::size_t axis = 0; axis < axes; ++axis) {
      append_number(line, mesh.points[3 * point + axis]);
      line += ',';
    }
    for (const Field &field : mesh.point_fields) {
      append_entries(line, field, point);
    }
    for (const TextColumn *column : texts) {
      line += quoted_if_needed(column->entries[point]) + ',';
    }
    line.back() = '\n';
    stream << line;
  }
}

} // namespace rbfmap::io
