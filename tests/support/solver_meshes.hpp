#pragma once

// Pairs of meshes shaped like those of real solvers: structured, stretched, faceted and a little apart. Each has about
// as many vertices as is asked for.

#include "support/workloads.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace workloads
{

/// Meshes with a field on the source, and the right answer on the target.
struct Case : Pair {
  Values given;
  Values wanted;
};

inline constexpr double turn = 2 * std::numbers::pi;

inline Case with_franke(Pair meshes)
{
  Values given = meshes.source.sample(franke);
  Values wanted = meshes.target.sample(franke);
  return {std::move(meshes), std::move(given), std::move(wanted)};
}

/// (i + phase) / count for the rounded count: the middles of cells for a phase of a half.
inline Values steps(double count, double phase = 0)
{
  Values values(std::lround(count));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = (static_cast<double>(i) + phase) / std::round(count);
  }
  return values;
}

inline Values middles(double count)
{
  return steps(count, 0.5);
}

/// Equally spaced from 0 to 1.
inline Values nodes(double count)
{
  Values values = steps(count - 1);
  values.push_back(1);
  return values;
}

/// Every combination, with the last coordinate running fastest.
inline Cloud product_of(const Values &xs, const Values &ys, const Values &zs = {0})
{
  Cloud cloud;
  for (const double x : xs) {
    for (const double y : ys) {
      for (const double z : zs) {
        cloud.add({x, y, z});
      }
    }
  }
  return cloud;
}

/// The point of a surface's flat cells, of which there are so many each way over the unit square of parameters.
template <class Surface>
Position on_facets(const Surface &surface, Position p, double columns, double rows, Position phase = {})
{
  const double s = p[0] * columns - phase[0];
  const double t = p[1] * rows - phase[1];
  Position sum{};
  for (const double i : {std::floor(s), std::floor(s) + 1}) {
    for (const double j : {std::floor(t), std::floor(t) + 1}) {
      const Position corner = surface(Position{(i + phase[0]) / columns, (j + phase[1]) / rows, p[2]});
      for (int axis = 0; axis < 3; ++axis) {
        sum[axis] += (1 - std::abs(s - i)) * (1 - std::abs(t - j)) * corner[axis];
      }
    }
  }
  return sum;
}

inline Position wavy_wall(Position p)
{
  return {p[0], p[1], 0.3 + 0.2 * p[0] + 0.1 * std::sin(3 * p[1])};
}

inline Position torus(Position p)
{
  const double ring = 0.33 + 0.14 * std::cos(turn * p[1]);
  return {0.5 + ring * std::cos(turn * p[0]), 0.5 + ring * std::sin(turn * p[0]), 0.5 + 0.14 * std::sin(turn * p[1])};
}

/// A swept, tapered NACA 0012, with cells up to hundreds of times as long as wide.
inline Case wing(std::size_t count)
{
  const double n = std::sqrt(count);
  const Pair flat{product_of(steps(1.6 * n), nodes(n / 1.6)), product_of(middles(1.3 * n), middles(n / 1.3))};
  return with_franke(flat.moved([](Position p) {
    const double x = (1 + std::cos(turn * p[0])) / 2;
    const double half = 0.6 * (0.2969 * std::sqrt(x) - x * (0.126 + x * (0.3516 - x * (0.2843 - 0.1036 * x))));
    const double chord = 0.5 - 0.25 * p[1];
    return Position{chord * x + 0.4 * p[1], p[1], 0.5 + chord * (p[0] < 0.5 ? half : -half)};
  }));
}

/// From the nodes of one mesh of a torus to the centres of the flat faces of another.
inline Case faceted(std::size_t count)
{
  const double n = std::sqrt(count);
  const auto on_faces = [&](Position p) {
    return on_facets(torus, p, std::round(1.8 * n), std::round(n / 1.8), {0.3, 0.2, 0});
  };
  return with_franke({product_of(steps(1.5 * n), steps(n / 1.5)).moved(torus),
                      product_of(steps(1.8 * n, 0.8), steps(n / 1.8, 0.7)).moved(on_faces)});
}

inline Cloud in_single_precision(Cloud cloud)
{
  for (double &coordinate : cloud.coordinates) {
    coordinate = static_cast<float>(coordinate);
  }
  return cloud;
}

inline Case single(std::size_t count)
{
  const Case exact = faceted(count);
  return with_franke({in_single_precision(exact.source), in_single_precision(exact.target)});
}

/// From a torus with a fiftieth of the vertices to points on its flat faces.
inline Case coarse_fine(std::size_t count)
{
  const double n = std::sqrt(count);
  const double columns = std::round(1.5 * n / std::sqrt(50));
  const double rows = std::round(n / 1.5 / std::sqrt(50));
  const auto on_faces = [&](Position p) { return on_facets(torus, p, columns, rows); };
  return with_franke({product_of(steps(columns), steps(rows)).moved(torus),
                      product_of(middles(1.5 * n), middles(n / 1.5)).moved(on_faces)});
}

/// Volume grids over a wavy wall, with cells 100 times as wide as high beside it.
inline Case layers(std::size_t count)
{
  const double n = std::cbrt(count);
  const Pair even{product_of(nodes(n), nodes(n), nodes(n)), product_of(middles(1.1 * n), middles(n / 1.1), middles(n))};
  return with_franke(even.moved([](Position p) {
    return Position{p[0], p[1], 0.02 * std::sin(3 * p[0]) + 0.5 * std::expm1(5.5 * p[2]) / std::expm1(5.5)};
  }));
}

/// From the nodes of a Cartesian grid to the cell centres of another.
inline Case lattice(std::size_t count)
{
  const double n = std::cbrt(count);
  return with_franke(
      {product_of(nodes(n), nodes(n), nodes(n)), product_of(middles(1.2 * n), middles(n), middles(n / 1.2))});
}

/// From the faces of a cube to those of one that is larger by a tenth of a cell.
inline Case box(std::size_t count)
{
  const auto faces = [](const Values &axis) {
    std::vector<Position> points;
    for (const double a : axis) {
      for (const double b : axis) {
        for (const double side : {0, 1}) {
          points.insert(points.end(), {{side, a, b}, {a, side, b}, {a, b, side}});
        }
      }
    }
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    Cloud cloud;
    for (const Position &point : points) {
      cloud.add(point);
    }
    return cloud;
  };
  const double n = std::sqrt(static_cast<double>(count) / 6);
  Case result = with_franke({faces(nodes(n)), faces(middles(1.1 * n))});
  for (double &coordinate : result.target.coordinates) {
    coordinate += 0.2 / n * (coordinate - 0.5);
  }
  return result;
}

/// A wall field goes to a pipe that is wider by a share of its radius.
inline Case pipe(std::size_t count, double gap)
{
  const double n = std::sqrt(count);
  const Pair flat{product_of(steps(1.2 * n), nodes(n / 1.2)), product_of(steps(n, 0.4), middles(n))};
  const auto wall = [](double radius) {
    return [=](Position p) { return Position{radius * std::cos(turn * p[0]), radius * std::sin(turn * p[0]), p[1]}; };
  };
  const auto field = [](Position p) { return std::cos(3 * turn * p[0]) * std::cos(2 * p[1]); };
  return {{flat.source.moved(wall(0.25)), flat.target.moved(wall(0.25 * (1 + gap)))},
          flat.source.sample(field),
          flat.target.sample(field)};
}

inline Case radial_gap(std::size_t count)
{
  return pipe(count, 0.01);
}

/// The root mean square of mapped noise of ±1, before any limit.
template <class AnyMapping>
double noise_gain(AnyMapping &mapping, std::size_t sources)
{
  Values signs = noise(sources);
  for (double &value : signs) {
    value = std::copysign(1, value);
  }
  Values image = mapping.map(signs);
  if constexpr (requires { mapping.map_unlimited(signs, image); }) {
    mapping.map_unlimited(signs, image);
  }
  return rms_difference(image, Values(image.size()));
}

} // namespace workloads
