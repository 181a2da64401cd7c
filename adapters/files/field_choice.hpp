#pragma once

#include "files/mapping_input.hpp"

#include <string>
#include <vector>

namespace rbfmap::io
{

/// The names of the fields to map, by where the source has them.
struct FieldChoice {
  std::vector<std::string> on_points;
  std::vector<std::string> on_cells;
  std::vector<std::string> skipped; ///< point arrays that are no fields
};

/// Without a name, all point arrays but identifiers, marks and what describes the mesh itself; or the cell
/// fields, if that leaves none.
/// A name means a point field, or else a cell field; "cell:NAME" means the cell field
/// where there are both. Throws at an unknown name.
FieldChoice choose_fields(const MeshFile &source, const MeshFile &target, const std::vector<std::string> &names);

/// Whether an array describes its mesh: by its role, as a deck's section, or by a usual name together with whole
/// numbers, since a current may be called Id too.
bool is_identifier(const Field &field);

/// Whether an array holds whole numbers that stand for something, such as a material, and so has no values in between.
bool holds_categories(const Field &field, bool has_types);

/// For a message: the names in quotes, or "none".
std::string list_names(const std::vector<Field> &fields);

} // namespace rbfmap::io
