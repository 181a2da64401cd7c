#include "files/mesh_data.hpp"

#include "files/text.hpp"

namespace rbfmap::io
{

int Cells::dimension() const
{
  int highest = 0;
  for (const CellType type : types) {
    highest = std::max(highest, topology_of(type).dimension);
  }
  return highest;
}

std::vector<std::int64_t> Cells::of_dimension(int wanted) const
{
  std::vector<std::int64_t> cells;
  for (std::int64_t cell = 0; cell < std::ssize(types); ++cell) {
    if (dimension_of(types[cell]) == wanted) {
      cells.push_back(cell);
    }
  }
  return cells;
}

std::span<const std::int64_t> Cells::points_of(std::size_t cell, std::vector<std::int64_t> &storage) const
{
  if (types[cell] != CellType::Polyhedron) {
    return (*this)[cell];
  }
  storage.clear();
  for_each_point(types[cell], (*this)[cell], [&](std::int64_t point) { storage.push_back(point); });
  std::ranges::sort(storage);
  return {storage.begin(), std::unique(storage.begin(), storage.end())};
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

namespace
{

bool is_list_of_faces(std::span<const std::int64_t> entries)
{
  std::int64_t faces = 0;
  std::int64_t at = 1;
  for (; at < std::ssize(entries) && entries[at] >= 0 && entries[at] < std::ssize(entries); ++faces) {
    at += 1 + entries[at];
  }
  return at == std::ssize(entries) && faces == entries.front();
}

} // namespace

void validate_cells(const MeshData &mesh, const Place &place)
{
  const auto point_count = static_cast<std::int64_t>(mesh.point_count());
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    const CellType type = mesh.cells.types[cell];
    const auto points = mesh.cells[cell];
    // Cells of a higher order are carried along as they are.
    if (const std::size_t size = type < CellType::QuadraticLine ? topology_of(type).corners : 0;
        size != 0 && size != points.size()) {
      fail_at(place, "cell {} has {} points, but its type {} has {}. Correct the cell or its type.", cell,
              points.size(), static_cast<int>(type), size);
    }
    if (type == CellType::Polyhedron && !is_list_of_faces(points)) {
      fail_at(place,
              "cell {} is a polyhedron, but no list of faces. Give the number of faces, then each face as its size and "
              "its points.",
              cell);
    }
    for_each_point(type, points, [&](std::int64_t point) {
      if (point < 0 || point >= point_count) {
        fail_at(place, "cell {} uses point {}, but there are {} points. Number the points from 0.", cell, point,
                point_count);
      }
    });
  }
}

} // namespace rbfmap::io
