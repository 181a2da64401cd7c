#pragma once

#include "files/mesh_data.hpp"
#include "files/tables/csv_syntax.hpp"
#include "files/text.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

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

/// The word at or after `position`, which moves to its end. Empty at the end of the text.
inline std::string_view next_word(std::string_view text, std::size_t &position)
{
  std::size_t start = position;
  while (start < text.size() && is_space(text[start])) {
    ++start;
  }
  std::size_t end = start;
  while (end < text.size() && !is_space(text[end])) {
    ++end;
  }
  position = end;
  return text.substr(start, end - start);
}

/// Takes Fortran's exponents too, but no comma, which could also separate two values.
template <typename Number>
std::optional<Number> parse_value(std::string_view word)
{
  const auto number = parse_number<Number>(word);
  if constexpr (std::is_floating_point_v<Number>) {
    if (!number && word.find(',') == std::string_view::npos) {
      return csv::parse_real(word);
    }
  }
  return number;
}

} // namespace rbfmap::io
