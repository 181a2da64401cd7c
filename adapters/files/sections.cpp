#include "files/sections.hpp"

#include "files/topology.hpp"

#include <numbers>

namespace rbfmap::io
{

void set_sections(MeshData &mesh, std::vector<PlaneSection> sections, std::vector<double> at_points)
{
  std::vector<std::int64_t> bodies;
  std::multimap<Face::Key, std::int64_t> lines;
  std::vector<bool> on_lines(mesh.point_count());
  for (std::int64_t cell = 0; cell < std::ssize(sections); ++cell) {
    if (sections[cell].kind != PlaneSection::none) {
      bodies.push_back(cell);
    } else if (dimension_of(mesh.cells.types[cell]) == 1) {
      lines.emplace(face_of(mesh, {cell, CellFace::whole}).key(), cell);
      std::ranges::for_each(mesh.cells[cell], [&](std::int64_t point) { on_lines[point] = true; });
    }
  }
  for (const auto &[key, edge] : boundary_faces(mesh, bodies, on_lines)) {
    for (auto [line, end] = lines.equal_range(key); line != end; ++line) {
      sections[line->second] = sections[edge.cell];
    }
  }
  std::vector<std::int64_t> kinds(sections.size());
  std::vector<double> thicknesses(sections.size());
  std::ranges::transform(sections, kinds.begin(), &PlaneSection::kind);
  std::ranges::transform(sections, thicknesses.begin(), &PlaneSection::thickness);
  mesh.cell_fields.push_back({section_kinds, 1, NumberType::Int32, std::move(kinds)});
  mesh.cell_fields.push_back({section_thicknesses, 1, NumberType::Float64, std::move(thicknesses)});
  if (!at_points.empty()) {
    mesh.point_fields.push_back({section_thicknesses, 1, NumberType::Float64, std::move(at_points)});
  }
}

Sections::Sections(const MeshData &mesh)
    : mesh_(mesh), kinds_(find_field(mesh.cell_fields, section_kinds)),
      of_cells_(find_field(mesh.cell_fields, section_thicknesses)),
      of_points_(find_field(mesh.point_fields, section_thicknesses))
{
}

PlaneSection Sections::operator[](std::size_t cell) const
{
  const double kind = kinds_ == nullptr || of_cells_ == nullptr ? PlaneSection::none : kinds_->as_double(cell);
  if (kind >= PlaneSection::plane && kind <= PlaneSection::axisymmetric) {
    return {static_cast<int>(kind), of_cells_->as_double(cell)};
  }
  return {};
}

bool Sections::any() const
{
  const int dimension = kinds_ == nullptr ? 0 : mesh_.cells.dimension();
  for (std::size_t cell = 0; cell < mesh_.cells.size() && (dimension == 1 || dimension == 2); ++cell) {
    if ((*this)[cell].kind != PlaneSection::none && dimension_of(mesh_.cells.types[cell]) == dimension) {
      return true;
    }
  }
  return false;
}

double Sections::width(std::size_t cell, std::size_t point, double scale, const std::string &file_name) const
{
  const auto [kind, of_cell] = (*this)[cell];
  if (kind == PlaneSection::none || kind == PlaneSection::axisymmetric) {
    return kind == PlaneSection::none ? 1 : 2 * std::numbers::pi * scale * mesh_.points[3 * point];
  }
  const double thickness =
      kind == PlaneSection::tapered && of_points_ != nullptr ? of_points_->as_double(point) : of_cell;
  if (thickness > 0) {
    return scale * thickness;
  }
  const Field *labels = find_field(mesh_.cell_fields, cell_labels);
  fail_at(file_name,
          "the load on the plane element {} depends on its thickness, which is not given. Take the whole deck as the "
          "target, with a number in the element's {}.",
          labels != nullptr ? labels->as_double(cell) : static_cast<double>(cell),
          kind == PlaneSection::tapered ? "*NODAL THICKNESS" : "*SOLID SECTION");
}

} // namespace rbfmap::io
