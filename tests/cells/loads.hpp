#pragma once

#include "support/checks.hpp"
#include "support/grids.hpp"

inline const std::string keeps_integral = "constraint: integral-preserving";
inline const std::string nodal_loads = "constraint: nodal-loads";
inline const std::string pressure_loads = "constraint: pressure-loads";

inline double one(Position /*p*/)
{
  return 1;
}

inline Position same(Position p)
{
  return p;
}

inline auto shifted(Position by)
{
  return [=](Position p) { return Position{p[0] + by[0], p[1] + by[1], p[2] + by[2]}; };
}

inline auto scaled(Position by)
{
  return [=](Position p) { return Position{p[0] * by[0], p[1] * by[1], p[2] * by[2]}; };
}

/// Moves the inside of the unit square or cube, and keeps its sides where they are.
inline Position distorted(Position p)
{
  const auto bump = [&](int axis, int other) {
    return p[axis] + 0.4 * p[axis] * (1 - p[axis]) * std::sin(4 * p[other] + axis);
  };
  return {bump(0, 1), bump(1, 0), bump(2, 0)};
}

inline Values totals(const Values &field, std::size_t components = 1)
{
  Values sums(components);
  for (std::size_t i = 0; i < field.size(); ++i) {
    sums[i % components] += field[i];
  }
  return sums;
}

/// About the origin, of forces in 3D that may be followed by moments.
inline Values moment_of(const Cloud &places, const Values &loads, std::size_t components = 3)
{
  Values sum(3);
  for (std::size_t i = 0; i < 3 * places.size(); ++i) {
    const Position x = places[i / 3];
    const double *f = &loads[i / 3 * components];
    sum[i % 3] +=
        x[(i + 1) % 3] * f[(i + 2) % 3] - x[(i + 2) % 3] * f[(i + 1) % 3] + (components == 6 ? f[3 + i % 3] : 0);
  }
  return sum;
}

/// The integrals of a function with a mesh's shape functions.
template <class Field>
Values exact_loads(const Grid &mesh, int dimension, const Field &field, bool is_pressure = false)
{
  const auto [points, matrix] = rbfmap::make_quadrature(mesh, {dimension, is_pressure});
  const Values values = Cloud{points, mesh.points.dimensions}.sample(field);
  Values loads(matrix.rows);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      loads[row] += matrix.values[k] * values[matrix.indices[k]];
    }
  }
  return loads;
}

/// How far a mapping and its transpose are from being that, on noise.
inline double asymmetry(Mapping &mapping, std::size_t sources, int components = 1)
{
  const Values x = noise(sources * components);
  Values image = mapping.map(x, components);
  mapping.map_unlimited(x, image, components);
  const Values y = noise(image.size(), 2);
  return std::abs(inner(image, y) - inner(x, mapping.map_transposed(y, mapping.result_components(components))));
}

/// `matrix` and the product of `matrix_factors`, applied.
inline Values by_matrices(Mapping &mapping, const Values &field)
{
  const auto multiply = [](const rbfmap::SparseMatrix &matrix, const Values &x, Values y) {
    y.resize(matrix.rows);
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      for (std::int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
        y[row] += matrix.values[k] * x.at(matrix.indices[k]);
      }
    }
    return y;
  };
  const auto [left, right] = mapping.matrix_factors();
  return multiply(mapping.matrix(), field, multiply(left, multiply(right, field, {}), {}));
}
