#include "files/mesh_data.hpp"

#include "files/text.hpp"

#include <algorithm>
#include <set>

namespace rbfmap::io
{
namespace
{

/// 0 for the types of variable size.
std::size_t fixed_size(CellType type)
{
  switch (type) {
  case CellType::Vertex:
    return 1;
  case CellType::Line:
    return 2;
  case CellType::Triangle:
    return 3;
  case CellType::Pixel:
  case CellType::Quad:
  case CellType::Tetrahedron:
    return 4;
  case CellType::Pyramid:
    return 5;
  case CellType::Wedge:
    return 6;
  case CellType::Voxel:
  case CellType::Hexahedron:
    return 8;
  case CellType::PentagonalPrism:
    return 10;
  case CellType::HexagonalPrism:
    return 12;
  default:
    return 0;
  }
}

} // namespace

std::optional<int> dimension_of(CellType type)
{
  const auto among = [type](std::initializer_list<int> types) {
    return std::find(types.begin(), types.end(), static_cast<int>(type)) != types.end();
  };
  // Each list has VTK's linear cells, then its quadratic, Lagrange and Bezier cells.
  if (among({0, 1, 2})) {
    return 0;
  }
  if (among({3, 4, 21, 35, 68, 75})) {
    return 1;
  }
  if (among({5, 6, 7, 8, 9, 22, 23, 28, 30, 34, 36, 69, 70, 76, 77})) {
    return 2;
  }
  if (among({10, 11, 12, 13, 14, 15, 16, 24, 25, 26, 27, 29, 31, 32, 33, 37, 41, 42, 71, 72, 73, 74, 78, 79, 80, 81})) {
    return 3;
  }
  return std::nullopt;
}

int Cells::dimension() const
{
  int highest = 0;
  for (const CellType type : std::set(types.begin(), types.end())) {
    highest = std::max(highest, dimension_of(type).value_or(0));
  }
  return highest;
}

bool Field::has_role(std::string_view role) const
{
  return std::find(roles.begin(), roles.end(), role) != roles.end();
}

std::size_t Field::size() const
{
  return std::visit([](const auto &numbers) { return numbers.size(); }, values);
}

double Field::as_double(std::size_t index) const
{
  return std::visit([index](const auto &numbers) { return static_cast<double>(numbers[index]); }, values);
}

std::span<const std::int64_t> Cells::operator[](std::size_t cell) const
{
  return {connectivity.data() + offsets[cell], connectivity.data() + offsets[cell + 1]};
}

void Cells::add(CellType type, std::span<const std::int64_t> points)
{
  types.push_back(type);
  connectivity.insert(connectivity.end(), points.begin(), points.end());
  offsets.push_back(static_cast<std::int64_t>(connectivity.size()));
}

void Cells::append(Cells cells, std::int64_t shift)
{
  if (size() == 0 && shift == 0) {
    *this = std::move(cells);
    return;
  }
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    add(cells.types[cell], cells[cell]);
    for_each_point(types.back(), std::span(connectivity).last(cells[cell].size()),
                   [&](std::int64_t &point) { point += shift; });
  }
}

bool Cells::has_higher_order_hexahedra() const
{
  return std::any_of(types.begin(), types.end(),
                     [](CellType type) { return type == CellType{72} || type == CellType{79}; });
}

const Field *find_field(const std::vector<Field> &fields, std::string_view name)
{
  const auto found = std::find_if(fields.begin(), fields.end(), [&](const Field &field) { return field.name == name; });
  return found == fields.end() ? nullptr : &*found;
}

void assign_role(std::vector<Field> &fields, std::string_view name, std::string_view role)
{
  const Field *field = find_field(fields, name);
  if (field != nullptr &&
      std::none_of(fields.begin(), fields.end(), [&](const Field &f) { return f.has_role(role); })) {
    fields[field - fields.data()].roles.emplace_back(role);
  }
}

void set_field(std::vector<Field> &fields, Field field)
{
  if (const Field *old = find_field(fields, field.name)) {
    if (old->components == field.components) {
      field.roles = old->roles;
    }
    fields[old - fields.data()] = std::move(field);
  } else {
    fields.push_back(std::move(field));
  }
}

std::optional<std::vector<std::int64_t>> polyhedron_points(std::span<const std::int64_t> entries)
{
  if (entries.empty()) {
    return std::nullopt;
  }
  std::vector<std::int64_t> points;
  std::int64_t faces = 0;
  for (auto face = entries.begin() + 1; face != entries.end(); face += 1 + *face, ++faces) {
    if (*face < 0 || *face >= entries.end() - face) {
      return std::nullopt;
    }
    points.insert(points.end(), face + 1, face + 1 + *face);
  }
  if (faces != entries.front()) {
    return std::nullopt;
  }
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

void validate_cells(const MeshData &mesh, const Place &place)
{
  const auto point_count = static_cast<std::int64_t>(mesh.point_count());
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    const CellType type = mesh.cells.types[cell];
    auto points = mesh.cells[cell];
    if (const std::size_t size = fixed_size(type); size != 0 && size != points.size()) {
      fail_at(place, "cell {} has {} points, but its type {} has {}. Correct the cell or its type.", cell,
              points.size(), static_cast<int>(type), size);
    }
    std::optional<std::vector<std::int64_t>> corners;
    if (type == CellType::Polyhedron) {
      corners = polyhedron_points(points);
      if (!corners) {
        fail_at(place,
                "cell {} is a polyhedron, but no list of faces. Give the number of faces, then each face as its size "
                "and its points.",
                cell);
      }
      points = *corners;
    }
    for (const std::int64_t point : points) {
      if (point < 0 || point >= point_count) {
        fail_at(place, "cell {} uses point {}, but there are {} points. Number the points from 0.", cell, point,
                point_count);
      }
    }
  }
}

} // namespace rbfmap::io
