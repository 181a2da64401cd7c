#pragma once

// Point sets and fields given by formula, which studies, tests and benchmarks share.

#include <rbfmap/mesh.hpp>

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace workloads
{

using Position = std::array<double, 3>;
using Values = std::vector<double>;

/// Vertices that own their coordinates.
struct Cloud {
  Values coordinates{};
  int dimensions = 3;

  [[nodiscard]] std::size_t size() const { return coordinates.size() / dimensions; }
  operator rbfmap::Mesh() const { return {coordinates, dimensions}; }

  Position operator[](std::size_t i) const
  {
    const double *p = &coordinates[i * dimensions];
    return {p[0], p[1], dimensions == 3 ? p[2] : 0};
  }

  void add(Position p) { coordinates.insert(coordinates.end(), p.begin(), p.begin() + dimensions); }

  template <class Move>
  [[nodiscard]] Cloud moved(const Move &move, int new_dimensions = 3) const
  {
    Cloud result{.dimensions = new_dimensions};
    for (std::size_t i = 0; i < size(); ++i) {
      result.add(move((*this)[i]));
    }
    return result;
  }

  template <class Field>
  [[nodiscard]] Values sample(const Field &field) const
  {
    Values values(size());
    for (std::size_t i = 0; i < size(); ++i) {
      values[i] = field((*this)[i]);
    }
    return values;
  }
};

struct Pair {
  Cloud source;
  Cloud target;

  template <class Move>
  [[nodiscard]] Pair moved(const Move &move, int dimensions = 3) const
  {
    return {source.moved(move, dimensions), target.moved(move, dimensions)};
  }
};

inline double franke(Position p)
{
  const double x = 9 * p[0];
  const double y = 9 * p[1];
  const double z = 9 * p[2];
  const auto squared = [&](double a, double b, double c) {
    return (x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c);
  };
  return 0.75 * std::exp(-squared(2, 2, 2) / 4) +
         0.75 * std::exp(-((x + 1) * (x + 1) / 49 + (y + 1) / 10 + (z + 1) / 10)) +
         0.5 * std::exp(-squared(7, 3, 5) / 4) - 0.2 * std::exp(-squared(4, 7, 5));
}

inline double linear(Position p)
{
  return 1 + 2 * p[0] - 3 * p[1] + 0.5 * p[2];
}

/// Points 1 to `count` of the Halton sequence, with a dimension per base.
inline Cloud halton(std::size_t count, const std::vector<int> &bases)
{
  Cloud cloud{.dimensions = static_cast<int>(bases.size())};
  for (std::size_t i = 1; i <= count; ++i) {
    for (const int base : bases) {
      double value = 0;
      double scale = 1;
      for (std::size_t rest = i; rest > 0; rest /= base) {
        scale /= base;
        value += scale * static_cast<double>(rest % base);
      }
      cloud.coordinates.push_back(value);
    }
  }
  return cloud;
}

/// A grid on the unit square, edges included; y runs fastest.
inline Cloud grid(int columns, int rows)
{
  Cloud cloud{.dimensions = 2};
  for (int i = 0; i < columns; ++i) {
    for (int j = 0; j < rows; ++j) {
      cloud.add({i / (columns - 1.0), j / (rows - 1.0), 0});
    }
  }
  return cloud;
}

/// The cells of that grid.
inline std::vector<std::int64_t> triangles(int columns, int rows)
{
  std::vector<std::int64_t> cells;
  for (int corner = 0; corner < (columns - 1) * rows; ++corner) {
    if (corner % rows < rows - 1) {
      cells.insert(cells.end(), {corner, corner + rows, corner + 1, corner + 1, corner + rows, corner + rows + 1});
    }
  }
  return cells;
}

/// A Fibonacci lattice on the sphere inside the unit cube, and the same with its axes cycled.
inline Pair sphere(std::size_t count)
{
  Cloud source;
  for (std::size_t i = 0; i < count; ++i) {
    const double z = 1 - (2.0 * static_cast<double>(i) + 1) / static_cast<double>(count);
    const double angle = std::numbers::pi * (3 - std::sqrt(5.0)) * static_cast<double>(i);
    const double ring = std::sqrt(1 - z * z);
    source.add({0.5 + 0.5 * ring * std::cos(angle), 0.5 + 0.5 * ring * std::sin(angle), 0.5 + 0.5 * z});
  }
  return {source, source.moved([](Position p) { return Position{p[2], p[0], p[1]}; })};
}

inline Pair cube(std::size_t count)
{
  return {halton(count, {2, 3, 5}), halton(count, {7, 11, 13})};
}

inline Pair square(std::size_t count)
{
  return {halton(count, {2, 3}), halton(count, {5, 7})};
}

/// A tilted, wavy wall, refined 150 to 1 towards a corner.
inline Pair graded(std::size_t count)
{
  return square(count).moved([](Position p) {
    const double x = std::expm1(5 * p[0]) / std::expm1(5.0);
    const double y = std::expm1(5 * p[1]) / std::expm1(5.0);
    return Position{x, y, 0.3 + 0.2 * x + 0.1 * std::sin(3 * y)};
  });
}

} // namespace workloads
