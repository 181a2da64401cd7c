#include "files/field_choice.hpp"

#include "files/binary.hpp"
#include "files/sections.hpp"
#include "files/text.hpp"

#include <rbfmap/error.hpp>

#include <algorithm>
#include <cmath>
#include <regex>

namespace rbfmap::io
{
namespace
{

bool has_any_role(const Field &field, std::initializer_list<std::string_view> roles)
{
  return std::ranges::any_of(roles, [&](std::string_view role) { return field.has_role(role); });
}

bool is_whole(const Field &field)
{
  for (std::size_t i = 0; i < field.size(); ++i) {
    if (field.as_double(i) != std::floor(field.as_double(i))) {
      return false;
    }
  }
  return true;
}

bool is_named(const Field &field, const std::regex &pattern)
{
  constexpr std::size_t longest = 256; // a match recurses once per character
  return field.name.size() <= longest && std::regex_match(field.name, pattern);
}

/// Whether mapping a field would replace something that only the target can know.
bool is_reserved(const MeshFile &target, const std::string &name)
{
  const Field *own = find_field(target.data.point_fields, name);
  return own != nullptr && (is_identifier(*own) || has_any_role(*own, {"Normals", "Tangents", "TCoords"}));
}

} // namespace

bool is_identifier(const Field &field)
{
  static const std::regex last_word_is_id("(.*[^A-Za-z])?(id|Id|ID)s?|.*[a-z]I[dD]s?|vtk[A-Z].*|gmsh:.*");
  static const std::regex number("(global|local)?[ _-]?(node|point|vertex|grid|cell|element|n|e|g)?[ _-]?"
                                 "(ids?|label)|(node|point|vertex|cell|element)([ _-]?(number|index|nr|no))?|index",
                                 std::regex::icase);
  return field.name == section_kinds || field.name == section_thicknesses ||
         has_any_role(field, {"GlobalIds", "PedigreeIds", "ProcessIds", "EdgeFlag", "RationalWeights"}) ||
         ((is_named(field, last_word_is_id) || is_named(field, number)) && is_whole(field));
}

bool holds_categories(const Field &field, bool has_types)
{
  static const std::regex category(".*(material|zone|region|marker).*|mat|part|block|patch|group|tag|flag|type",
                                   std::regex::icase);
  return !is_real(field.type) && (has_types || is_named(field, category) || is_identifier(field));
}

FieldChoice choose_fields(const MeshFile &source, const MeshFile &target, const std::vector<std::string> &names)
{
  constexpr std::string_view prefix = "cell:";
  const MeshData &mesh = source.data;
  FieldChoice choice;
  if (names.empty()) {
    for (const Field &field : mesh.point_fields) {
      (is_identifier(field) || is_reserved(target, field.name) ? choice.skipped : choice.on_points)
          .push_back(field.name);
    }
    for (const Field &field : mesh.cell_fields) {
      if (choice.on_points.empty() && !is_identifier(field)) {
        choice.on_cells.push_back(field.name);
      }
    }
  }
  for (const std::string &name : names) {
    if (find_field(mesh.point_fields, name) != nullptr) {
      choice.on_points.push_back(name);
    } else if (find_field(mesh.cell_fields, name) != nullptr) {
      choice.on_cells.push_back(name);
    } else if (name.starts_with(prefix) && find_field(mesh.cell_fields, name.substr(prefix.size())) != nullptr) {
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

std::string list_names(const std::vector<Field> &fields)
{
  std::string list;
  for (const Field &field : fields) {
    list += fmt::format("{}\"{}\"", list.empty() ? "" : ", ", field.name);
  }
  return list.empty() ? "none" : list;
}

} // namespace rbfmap::io
