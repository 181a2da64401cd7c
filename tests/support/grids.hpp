#pragma once

// Meshes of every cell type on the unit line, square and cube.

#include "support/workloads.hpp"

#include <map>
#include <string>

namespace workloads
{

/// VTK's numbers.
enum Type : std::uint8_t {
  Line = 3,
  Triangle = 5,
  Polygon = 7,
  Quad = 9,
  Tetra = 10,
  Hexa = 12,
  Wedge = 13,
  Pyramid = 14,
  Line3 = 21,
  Triangle6 = 22,
  Quad8 = 23,
  Tetra10 = 24,
  Hexa20 = 25,
  Wedge15 = 26,
  Pyramid13 = 27,
  Quad9 = 28,
  Hexa27 = 29,
  Wedge18 = 32,
};

inline constexpr Type surface_types[] = {Triangle, Quad, Polygon, Triangle6, Quad8, Quad9};
inline constexpr Type volume_types[] = {Tetra,  Hexa,   Wedge,   Pyramid, Tetra10,
                                        Hexa20, Hexa27, Wedge15, Wedge18, Pyramid13};

struct Grid {
  Cloud points{};
  std::vector<std::uint8_t> types{};
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int64_t> connectivity{};
  bool on_cells = false;

  operator rbfmap::Mesh() const
  {
    return {points.coordinates, points.dimensions, {}, {}, {}, {types, offsets, connectivity}, on_cells};
  }

  void add(std::uint8_t type, const std::vector<std::int64_t> &vertices)
  {
    types.push_back(type);
    connectivity.insert(connectivity.end(), vertices.begin(), vertices.end());
    offsets.push_back(std::ssize(connectivity));
  }

  [[nodiscard]] std::vector<std::int64_t> cell(std::size_t i) const
  {
    return {connectivity.begin() + offsets[i], connectivity.begin() + offsets[i + 1]};
  }

  [[nodiscard]] Grid cells() const { return {points, types, offsets, connectivity, true}; }

  template <class Move>
  [[nodiscard]] Grid moved(const Move &move, int dimensions = 3) const
  {
    return {points.moved(move, dimensions), types, offsets, connectivity, on_cells};
  }

  /// Of linear cells.
  [[nodiscard]] Grid reversed() const
  {
    Grid result = *this;
    for (std::size_t i = 0; i < types.size(); ++i) {
      std::reverse(result.connectivity.begin() + offsets[i], result.connectivity.begin() + offsets[i + 1]);
    }
    return result;
  }

  /// Shares no vertex with the other.
  [[nodiscard]] Grid beside(const Grid &other) const
  {
    Grid result = *this;
    result.points.coordinates.insert(result.points.coordinates.end(), other.points.coordinates.begin(),
                                     other.points.coordinates.end());
    for (std::size_t i = 0; i < other.types.size(); ++i) {
      std::vector<std::int64_t> vertices = other.cell(i);
      std::ranges::for_each(vertices,
                            [&](std::int64_t &vertex) { vertex += static_cast<std::int64_t>(points.size()); });
      result.add(other.types[i], vertices);
    }
    return result;
  }

  /// Where the values lie.
  [[nodiscard]] Cloud places() const
  {
    Cloud centres{.dimensions = points.dimensions};
    for (std::size_t i = 0; i < types.size() && on_cells; ++i) {
      Position sum{};
      for (std::int64_t k = 3 * offsets[i]; k < 3 * offsets[i + 1]; ++k) {
        sum[k % 3] += points[connectivity[k / 3]][k % 3] / static_cast<double>(offsets[i + 1] - offsets[i]);
      }
      centres.add(sum);
    }
    return on_cells ? centres : points;
  }

  template <class Field>
  [[nodiscard]] Values sample(const Field &field) const
  {
    return places().sample(field);
  }
};

/// n by m by l boxes, each cut into cells of one type. Surfaces face +z.
inline Grid make_grid(Type type, int n, int m = 0, int l = 0)
{
  using Words = std::vector<std::string>;
  struct Recipe {
    Words cells;           ///< by the box's corners, whose bits are x, y and z; 8 is its middle
    Words between{};       ///< the corners of each further node
    std::size_t count = 0; ///< of those
  };
  const Words triangles{"013", "032"};
  const Words tetrahedra{"0137", "0517", "0327", "0267", "0457", "0647"};
  const Words wedges{"031475", "023467"};
  const Words pyramids{"01328", "46758", "04518", "23768", "02648", "15738"};
  const Words in_quad{"01", "12", "23", "30", "0123"};
  const Words in_hexa{"01", "12", "23",   "30",   "45",   "56",   "67",   "74",   "04",      "15",
                      "26", "37", "0374", "1265", "0154", "2376", "0123", "4567", "01234567"};
  const Words in_wedge{"01", "12", "20", "34", "45", "53", "03", "14", "25", "0143", "1254", "2035"};
  const Recipe recipe =
      std::map<Type, Recipe>{{Line, {{"01"}}},
                             {Line3, {{"01"}, {"01"}, 1}},
                             {Triangle, {triangles}},
                             {Triangle6, {triangles, {"01", "12", "20"}, 3}},
                             {Quad, {{"0132"}}},
                             {Polygon, {{"08132", "018"}}},
                             {Quad8, {{"0132"}, in_quad, 4}},
                             {Quad9, {{"0132"}, in_quad, 5}},
                             {Tetra, {tetrahedra}},
                             {Tetra10, {tetrahedra, {"01", "12", "20", "03", "13", "23"}, 6}},
                             {Hexa, {{"01324576"}}},
                             {Hexa20, {{"01324576"}, in_hexa, 12}},
                             {Hexa27, {{"01324576"}, in_hexa, 19}},
                             {Wedge, {wedges}},
                             {Wedge15, {wedges, in_wedge, 9}},
                             {Wedge18, {wedges, in_wedge, 12}},
                             {Pyramid, {pyramids}},
                             {Pyramid13, {pyramids, {"01", "12", "23", "30", "04", "14", "24", "34"}, 8}}}
          .at(type);
  const std::array<std::int64_t, 3> boxes{n, m, l};
  Grid grid;
  std::map<std::array<std::int64_t, 3>, std::int64_t> numbers; // by quarters of a box
  for (std::int64_t box = 0; box < std::int64_t{n} * std::max(m, 1) * std::max(l, 1); ++box) {
    const std::array<std::int64_t, 3> first{box % n, box / n % std::max(m, 1), box / n / std::max(m, 1)};
    for (const std::string &corners : recipe.cells) {
      std::vector<std::int64_t> vertices;
      for (std::size_t k = 0; k < corners.size() + recipe.count; ++k) {
        const std::string parents =
            k < corners.size() ? std::string(1, static_cast<char>('0' + k)) : recipe.between[k - corners.size()];
        std::array<std::int64_t, 3> key{};
        Position at{};
        for (int axis = 0; axis < 3 && boxes[axis] > 0; ++axis) {
          for (const char parent : parents) {
            const int corner = corners[parent - '0'] - '0';
            key[axis] += 4 * first[axis] + (corner == 8 ? 2 : 4 * (corner >> axis & 1));
          }
          key[axis] /= std::ssize(parents);
          at[axis] = static_cast<double>(key[axis]) / static_cast<double>(4 * boxes[axis]);
        }
        const auto [entry, is_new] = numbers.emplace(key, std::ssize(numbers));
        if (is_new) {
          grid.points.add(at);
        }
        vertices.push_back(entry->second);
      }
      grid.add(type, vertices);
    }
  }
  return grid;
}

/// Bends the unit square into a part of a pipe along y, which faces outwards.
inline auto to_pipe(double radius, double angle = std::numbers::pi)
{
  return [=](Position p) { return Position{-radius * std::cos(angle * p[0]), p[1], radius * std::sin(angle * p[0])}; };
}

} // namespace workloads
