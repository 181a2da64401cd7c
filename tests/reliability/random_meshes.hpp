#pragma once

#include "support/workloads.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <numbers>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

/// RBFMAP_TEST_SEEDS, if that is set.
inline unsigned long count_seeds(unsigned long otherwise)
{
  const char *wanted = std::getenv("RBFMAP_TEST_SEEDS");
  return wanted != nullptr ? std::stoul(wanted) : otherwise;
}

/// Random numbers that are the same with every standard library.
class Dice
{
public:
  std::string story; ///< what `sometimes` has chosen

  explicit Dice(unsigned seed) : engine_(seed) {}

  double between(double low, double high)
  {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }

  std::size_t below(std::size_t count) { return engine_() % count; }

  double sometimes(const char *what, double low, double high, double otherwise)
  {
    if (below(2) == 0) {
      return otherwise;
    }
    const double value = between(low, high);
    story += (std::ostringstream() << ", " << what << ' ' << value).str();
    return value;
  }

private:
  std::mt19937_64 engine_;
};

/// By an angle in the plane of each axis and the next.
inline workloads::Position rotated(workloads::Position p, const std::array<double, 3> &angles)
{
  for (int axis = 0; axis < 3; ++axis) {
    const double x = p[axis];
    double &y = p[(axis + 1) % 3];
    p[axis] = std::cos(angles[axis]) * x - std::sin(angles[axis]) * y;
    y = std::sin(angles[axis]) * x + std::cos(angles[axis]) * y;
  }
  return p;
}

/// A pair of meshes that a seed decides: a shape, which may be graded, duplicated, permuted, stretched, rotated,
/// shifted and rescaled.
class RandomMeshes : public Dice
{
public:
  workloads::Pair home;   ///< within the unit cube
  workloads::Pair placed; ///< its image under an affine map, so a field that is linear in one is so in the other
  int extent = 3;         ///< the dimensions that the shape spans
  double rounding = 0;    ///< how far placing has moved a vertex, as seen from home

  explicit RandomMeshes(unsigned seed) : Dice(seed)
  {
    shape_ = static_cast<Shape>(seed % 6);
    const int dimensions = shape_ == Shape::Square || shape_ == Shape::Line ? 2 : 3;
    extent = shape_ == Shape::Line ? 1 : shape_ == Shape::Square || shape_ == Shape::Plane ? 2 : 3;
    grading_ = sometimes("graded", 0.5, 5, 0);
    home = {cloud(dimensions), cloud(dimensions)};
    place(dimensions);
    story = "seed " + std::to_string(seed) + ", shape " + std::to_string(seed % 6) + story;
  }

private:
  enum class Shape { Cube, Square, Plane, Sphere, Lattice, Line };

  workloads::Position vertex(std::size_t number, std::size_t count)
  {
    workloads::Position p{between(0, 1), between(0, 1), between(0, 1)};
    if (shape_ == Shape::Lattice) {
      const auto side = static_cast<std::size_t>(std::ceil(std::cbrt(count)));
      for (double &x : p) {
        x = static_cast<double>(number % side) / static_cast<double>(side - 1);
        number /= side;
      }
    } else if (shape_ == Shape::Line) { // chance alone would put some all but on top of each other
      p[0] = (static_cast<double>(number) + p[0] / 2) / static_cast<double>(count);
    }
    for (double &x : p) {
      x = grading_ > 0 ? std::expm1(grading_ * x) / std::expm1(grading_) : x;
    }
    if (shape_ == Shape::Sphere) {
      const double ring = std::sqrt(p[2] * (1 - p[2]));
      const double angle = 2 * std::numbers::pi * p[0];
      p = {0.5 + ring * std::cos(angle), 0.5 + ring * std::sin(angle), p[2]};
    }
    std::fill(p.begin() + extent, p.end(), 0);
    return p;
  }

  workloads::Cloud cloud(int dimensions)
  {
    const std::size_t count = 30 + below(220);
    std::vector<workloads::Position> vertices;
    vertices.reserve(2 * count);
    for (std::size_t i = 0; i < count; ++i) {
      vertices.push_back(vertex(i, count));
    }
    const double copies = sometimes("duplicated", 0, 1, 0) * static_cast<double>(count);
    for (int i = 0; i < copies; ++i) {
      vertices.push_back(vertices[below(vertices.size())]);
    }
    const double swaps = sometimes("permuted", 0, 3, 0) * static_cast<double>(count);
    for (int i = 0; i < swaps; ++i) {
      std::swap(vertices[i % vertices.size()], vertices[below(vertices.size())]);
    }
    workloads::Cloud result{.dimensions = dimensions};
    for (const workloads::Position &p : vertices) {
      result.add(p);
    }
    return result;
  }

  void place(int dimensions)
  {
    const double stretch = sometimes("stretched", 1, 30, 1);
    const double shift = std::pow(10, sometimes("shifted by 10 ^", 0, 5, 0)) - 1;
    const double scale = std::pow(10, sometimes("rescaled by 10 ^", -12, 12, 0));
    std::array<double, 3> angles{};
    for (int axis = 0; axis < (dimensions == 2 ? 1 : 3); ++axis) {
      angles[axis] = sometimes("rotated", 0, 2 * std::numbers::pi, 0);
    }
    rounding = 0x1p-52 * (stretch + shift);
    const auto move = [&](workloads::Position p) {
      p[0] *= stretch;
      p = rotated(p, angles);
      return workloads::Position{scale * (p[0] + shift), scale * (p[1] - shift), scale * p[2]};
    };
    placed = home.moved(move, dimensions);
  }

  Shape shape_ = Shape::Cube;
  double grading_ = 0;
};
