#include "files/mapping_input.hpp"

#include "files/field_choice.hpp"
#include "files/simplices.hpp"

#include <rbfmap/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace rbfmap::io
{
namespace
{

std::optional<std::size_t> first_vertex_off_plane(const MeshFile &file, Constraint constraint)
{
  for (std::size_t vertex = 0; vertex < file.data.point_count(); ++vertex) {
    if (file.data.points[3 * vertex + 2] != 0 && file.takes_part(vertex, constraint)) {
      return vertex;
    }
  }
  return std::nullopt;
}

std::vector<std::int64_t> simplices_for(const MeshFile &file, int dimensions, Constraint constraint)
{
  const bool surface = constraint == Constraint::ScaledConsistentSurface;
  if (!surface && constraint != Constraint::ScaledConsistentVolume) {
    return {};
  }
  const int dimension = surface ? dimensions - 1 : dimensions;
  auto simplices = split_into_simplices(file.data, dimension, file.path);
  if (simplices.empty() && file.data.point_count() > 0) {
    constexpr std::array kinds{"lines", "surface cells", "volume cells"};
    throw Error(ErrorCode::InvalidInput,
                fmt::format("{} has no {}, which {} integrates over in {}D. Give a VTK file that has them{}.",
                            file.path, kinds[dimension - 1], to_string(constraint), dimensions,
                            dimension == 1 ? ", or set \"dimensions: 3\" for a flat surface" : ""));
  }
  return simplices;
}

[[noreturn]] void fail_unknown_field(const MeshFile &source, const std::string &name)
{
  throw Error(ErrorCode::InvalidInput, fmt::format("{} has no point field \"{}\". Its point fields: {}.", source.path,
                                                   name, list_names(source.data.point_fields)));
}

std::vector<const Field *> select_fields(const MeshFile &source, const std::vector<std::string> &names)
{
  std::vector<const Field *> fields;
  for (const std::string &name : names) {
    const Field *field = find_field(source.data.point_fields, name);
    if (field == nullptr) {
      fail_unknown_field(source, name);
    }
    if (std::find(fields.begin(), fields.end(), field) == fields.end()) {
      fields.push_back(field);
    }
  }
  return fields;
}

} // namespace

int choose_dimensions(const MeshFile &source, const MeshFile &target, const Options &options)
{
  for (const MeshFile *file : {&source, &target}) {
    if (const auto vertex = first_vertex_off_plane(*file, options.constraint)) {
      if (options.dimensions == 2) {
        throw Error(ErrorCode::InvalidInput,
                    fmt::format("the configuration has \"dimensions: 2\", but vertex {} of {} has z = {}. Remove that "
                                "option, and set \"z-dead: true\" to ignore z.",
                                *vertex, file->path, file->data.points[3 * *vertex + 2]));
      }
      return 3;
    }
  }
  return options.dimensions.value_or(2);
}

Geometry::Geometry(const MeshFile &file, int dimensions, Constraint constraint)
    : dimensions_(dimensions), simplices_(simplices_for(file, dimensions, constraint)), name_(file.path)
{
  coordinates_.reserve(file.data.point_count() * dimensions);
  for (auto point = file.data.points.begin(); point != file.data.points.end(); point += 3) {
    coordinates_.insert(coordinates_.end(), point, point + dimensions);
  }
  std::vector<std::int64_t> subset;
  for (std::size_t point = 0; point < file.marks.size(); ++point) {
    if (file.takes_part(point, constraint)) {
      subset.push_back(static_cast<std::int64_t>(point));
    }
  }
  if (subset.size() < file.marks.size()) {
    subset_ = std::move(subset);
  }
}

FieldBundle::FieldBundle(const MeshFile &source, const std::vector<std::string> &names, Constraint constraint)
    : fields_(select_fields(source, names))
{
  for (const Field *field : fields_) {
    components_ += field->components;
  }
  values_.reserve(source.data.point_count() * components_);
  for (std::size_t vertex = 0; vertex < source.data.point_count(); ++vertex) {
    for (const Field *field : fields_) {
      for (std::size_t component = 0; component < field->components; ++component) {
        const double value =
            source.takes_part(vertex, constraint) ? field->as_double(vertex * field->components + component) : 0;
        // The library would refuse it too, but only after the set-up, and it knows no field names.
        if (!std::isfinite(value)) {
          throw Error(ErrorCode::InvalidInput,
                      fmt::format("the field \"{}\" of {} is {} at vertex {} (counted from 0). Give it a finite value, "
                                  "or pick the other fields with --field.",
                                  field->name, source.path, value, vertex));
        }
        values_.push_back(value);
      }
    }
  }
}

void FieldBundle::unpack(const std::vector<double> &mapped, MeshData &target) const
{
  std::size_t offset = 0;
  for (const Field *field : fields_) {
    const std::size_t count = field->components;
    std::vector<double> values(target.point_count() * count);
    for (std::size_t vertex = 0; vertex < target.point_count(); ++vertex) {
      std::copy_n(&mapped[vertex * components_ + offset], count, &values[vertex * count]);
    }
    set_field(target.point_fields, {field->name, count, NumberType::Float64, std::move(values)});
    offset += count;
  }
}

} // namespace rbfmap::io
