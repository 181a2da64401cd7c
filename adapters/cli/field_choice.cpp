#include "field_choice.hpp"

#include <rbfmap/error.hpp>

#include <fmt/core.h>

namespace rbfmap::cli
{

FieldChoice choose_fields(const MeshFile &source, const std::vector<std::string> &names)
{
  constexpr std::string_view prefix = "cell:";
  const io::MeshData &mesh = source.data;
  FieldChoice choice;
  if (names.empty()) {
    for (const io::Field &field : mesh.point_fields) {
      choice.on_points.push_back(field.name);
    }
  }
  for (const std::string &name : names) {
    if (io::find_field(mesh.point_fields, name) != nullptr) {
      choice.on_points.push_back(name);
    } else if (io::find_field(mesh.cell_fields, name) != nullptr) {
      choice.on_cells.push_back(name);
    } else if (name.starts_with(prefix) && io::find_field(mesh.cell_fields, name.substr(prefix.size())) != nullptr) {
      choice.on_cells.push_back(name.substr(prefix.size()));
    } else {
      throw Error(ErrorCode::InvalidInput,
                  fmt::format("{} has no point field \"{}\", and no such cell field. Its point fields: {}. Its cell "
                              "fields: {}.",
                              source.path, name, list_names(mesh.point_fields), list_names(mesh.cell_fields)));
    }
  }
  return choice;
}

std::string list_names(const std::vector<io::Field> &fields)
{
  std::string list;
  for (const io::Field &field : fields) {
    list += fmt::format("{}\"{}\"", list.empty() ? "" : ", ", field.name);
  }
  return list.empty() ? "none" : list;
}

} // namespace rbfmap::cli
