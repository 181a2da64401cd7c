#include "study/measures.hpp"

#include "files/field_choice.hpp"
#include "files/file_error.hpp"

#include <rbfmap/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace rbfmap::study
{
namespace
{

double evaluate(const TestFunction &function, std::array<double, 3> p, const io::MeshFile &mesh)
{
  const double value = function.evaluate(p);
  if (!std::isfinite(value)) {
    throw io::FileError(fmt::format("The function is not finite at ({}, {}, {}) in {}. Define it on the whole mesh.",
                                    p[0], p[1], p[2], mesh.path));
  }
  return value;
}

} // namespace

Samples sample(const TestFunction &function, const io::MeshFile &mesh, Constraint constraint)
{
  if (!function.evaluate) {
    if (io::find_field(mesh.data.point_fields, function.field) == nullptr) {
      const io::MeshFile &file = mesh.with_cells();
      throw io::FileError(fmt::format("{} has no {} field \"{}\". Its point fields: {}. Its cell fields: {}.",
                                      file.path, function.on_cells ? "cell" : "point", function.field,
                                      io::list_names(file.data.point_fields), io::list_names(file.data.cell_fields)));
    }
    const io::FieldBundle bundle(mesh, {function.field}, constraint);
    return {bundle.values(), bundle.components()};
  }
  Samples samples;
  for (auto p = mesh.data.points.begin(); p != mesh.data.points.end(); p += 3) {
    samples.values.push_back(
        mesh.takes_part(samples.values.size(), constraint) ? evaluate(function, {p[0], p[1], p[2]}, mesh) : 0);
  }
  return samples;
}

Integrator::Integrator(const io::MeshFile &mesh, int dimensions, double scale, QuadratureOptions options)
    : mesh_(mesh), dimensions_(dimensions), scale_(scale)
{
  if (options.cell_dimension < 1) {
    return;
  }
  const io::Geometry geometry(mesh, dimensions, {.constraint = Constraint::NodalLoads});
  Mesh view = geometry.view();
  Values scaled(view.coordinates.size());
  std::ranges::transform(view.coordinates, scaled.begin(), [&](double x) { return scale * x; });
  view.coordinates = scaled;
  try {
    quadrature_ = make_quadrature(view, options);
  } catch (const Error &error) {
    // Most mappings need no cells, so those that cannot be integrated over only cost the measures that do.
    if (error.code() != ErrorCode::InvalidInput && error.code() != ErrorCode::InvalidOption) {
      throw;
    }
  }
}

Values Integrator::multiply(const Values &at_points) const
{
  const SparseMatrix &matrix = quadrature_.weights;
  Values sums(matrix.rows);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      sums[row] += matrix.values[k] * at_points[matrix.indices[k]];
    }
  }
  return sums;
}

Values Integrator::integrate(const TestFunction &function) const
{
  Values values;
  for (auto p = quadrature_.points.begin(); p != quadrature_.points.end(); p += dimensions_) {
    values.push_back(evaluate(function, {p[0] / scale_, p[1] / scale_, dimensions_ == 3 ? p[2] / scale_ : 0}, mesh_));
  }
  return multiply(values);
}

Values Integrator::weights() const
{
  return multiply(Values(quadrature_.weights.columns, 1));
}

Values magnitudes(const Values &values, int components, std::size_t first, std::size_t end)
{
  Values result(values.size() / components);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % components >= first && i % components < end) {
      result[i / components] = std::hypot(result[i / components], values[i]);
    }
  }
  return result;
}

std::pair<double, double> norms(const Values &magnitudes, std::int64_t vertices)
{
  long double sum = 0;
  double largest = 0;
  for (const double value : magnitudes) {
    sum += static_cast<long double>(value) * value;
    largest = std::max(largest, value);
  }
  return {static_cast<double>(std::sqrt(sum / static_cast<long double>(vertices))), largest};
}

double conservation_error(const Samples &source, const Values &mapped, const std::pair<Values, Values> &weights)
{
  if (weights.first.empty() || weights.second.empty()) {
    return NAN;
  }
  const int components = source.components;
  std::vector<long double> gain(components);
  const Values sizes = magnitudes(source.values, components);
  long double total = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    total += weights.first[i] * sizes[i];
  }
  for (std::size_t i = 0; i < source.values.size(); ++i) {
    gain[i % components] -= weights.first[i / components] * source.values[i];
  }
  for (std::size_t i = 0; i < mapped.size(); ++i) {
    gain[i % components] += weights.second[i / components] * mapped[i];
  }
  return magnitudes(Values(gain.begin(), gain.end()), components)[0] / static_cast<double>(total);
}

io::MeshData compare(const io::MeshData &mesh, std::int64_t vertices, Values mapped, Samples exact, Result &result)
{
  Values errors(mapped.size());
  std::transform(mapped.begin(), mapped.end(), exact.values.begin(), errors.begin(), std::minus());
  Values sizes = magnitudes(errors, exact.components);
  const auto [rms, largest] = norms(sizes, vertices);
  result.numbers["rms_error"] = rms;
  result.numbers["max_error"] = largest;
  result.numbers["relative_l2_error"] = rms / norms(magnitudes(exact.values, exact.components), vertices).first;

  io::MeshData field{.points = mesh.points, .cells = mesh.cells};
  const auto components = static_cast<std::size_t>(exact.components);
  field.point_fields.push_back({"error_magnitude", 1, io::NumberType::Float64, std::move(sizes)});
  field.point_fields.push_back({"error", components, io::NumberType::Float64, std::move(errors)});
  field.point_fields.push_back({"mapped", components, io::NumberType::Float64, std::move(mapped)});
  field.point_fields.push_back({"exact", components, io::NumberType::Float64, std::move(exact.values)});
  return field;
}

} // namespace rbfmap::study
