#pragma once

#include "files/mesh_data.hpp"
#include "files/text.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>

// What the readers of legacy and XML VTK files have in common.

namespace rbfmap::io
{

/// An array without tuples takes no room, but its components still become values on the other mesh.
inline constexpr std::size_t most_components = 1 << 16;

/// Why an array of this name cannot join those of its section, if there is a reason.
std::optional<std::string> objection_to_array(const std::vector<Field> &fields, const std::string &name);

std::string text_array_warning(const std::string &name);

/// Poly data has vertices, lines, polygons and strips, and numbers its cells in that order.
inline constexpr std::size_t poly_section_count = 4;

/// Joins the sections, and gives their cells the types that follow from their sizes.
Cells join_poly_cells(std::array<Cells, poly_section_count> sections);

} // namespace rbfmap::io
