#include "files/node_axes.hpp"

namespace rbfmap::io
{
namespace
{

/// The part of a vector that is normal to a unit vector.
Vector normal_part(const Vector &vector, const Vector &direction)
{
  return plus(vector, -dot(vector, direction), direction);
}

/// On the axis itself, this is the direction that CalculiX takes, with its threshold.
Vector radial_direction(const Vector &offset, const Vector &axis)
{
  constexpr double nothing = 1e-10;
  Vector radial = normal_part(offset, axis);
  if (std::sqrt(dot(radial, radial)) < nothing) {
    const std::size_t first = std::abs(axis[0]) > nothing ? 0 : std::abs(axis[1]) > nothing ? 1 : 2;
    const std::size_t next = (first + 1) % 3;
    radial = {};
    radial[first] = -axis[next] / axis[first];
    radial[next] = 1;
  }
  return unit(radial);
}

} // namespace

NodeAxes::NodeAxes(const MeshData &mesh)
    : mesh_(mesh), numbers_(find_field(mesh.point_fields, transform_numbers)),
      table_(find_field(mesh.global_fields, transform_table))
{
}

std::optional<LocalAxes> NodeAxes::at(std::size_t point) const
{
  if (!is_turned(point)) {
    return LocalAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  }
  const double number = numbers_->as_double(point);
  const bool is_listed =
      table_ != nullptr && number >= 1 && number * transform_columns <= static_cast<double>(table_->size());
  if (!is_listed) {
    return std::nullopt;
  }
  const auto entry = [&](std::size_t column) {
    return table_->as_double((static_cast<std::size_t>(number) - 1) * transform_columns + column);
  };
  const Vector a{entry(1), entry(2), entry(3)};
  const Vector b{entry(4), entry(5), entry(6)};
  LocalAxes axes{};
  auto &[first, second, third] = axes;
  if (entry(0) == rectangular_axes) {
    first = unit(a);
    second = unit(normal_part(b, first));
    third = cross(first, second);
  } else if (entry(0) == cylindrical_axes) {
    const double *place = &mesh_.points[3 * point];
    third = unit(plus(b, -1, a));
    first = radial_direction(plus({place[0], place[1], place[2]}, -1, a), third);
    second = cross(third, first);
  }
  const bool is_frame = std::abs(dot(cross(first, second), third) - 1) < 1e-6;
  return is_frame ? std::optional(axes) : std::nullopt;
}

} // namespace rbfmap::io
