#include "files/vtk/vtk_rules.hpp"

#include <fmt/core.h>

namespace rbfmap::io
{
namespace
{

CellType poly_cell_type(std::size_t section, std::size_t size)
{
  switch (section) {
  case 0:
    return size == 1 ? CellType::Vertex : CellType::PolyVertex;
  case 1:
    return size == 2 ? CellType::Line : CellType::PolyLine;
  case 2:
    return size == 3 ? CellType::Triangle : size == 4 ? CellType::Quad : CellType::Polygon;
  default:
    return CellType::TriangleStrip;
  }
}

} // namespace

std::optional<std::string> objection_to_array(const std::vector<Field> &fields, const std::string &name)
{
  constexpr std::size_t most_arrays = 10000;
  if (fields.size() == most_arrays) {
    return fmt::format("a section has more than {} arrays, which is the limit. Save fewer of them.", most_arrays);
  }
  if (find_field(fields, name) != nullptr) {
    return fmt::format("there are two arrays {}. Rename or remove one.", excerpt(name));
  }
  return std::nullopt;
}

std::string text_array_warning(const std::string &name)
{
  return fmt::format("the array {} is left out, as it holds text.", excerpt(name));
}

Cells join_poly_cells(std::array<Cells, poly_section_count> sections)
{
  Cells all;
  for (std::size_t section = 0; section < sections.size(); ++section) {
    Cells &cells = sections[section];
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      cells.types.push_back(poly_cell_type(section, cells[cell].size()));
    }
    if (all.size() == 0) {
      all = std::move(cells);
      continue;
    }
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      all.add(cells.types[cell], cells[cell]);
    }
  }
  return all;
}

} // namespace rbfmap::io
