#include "cells/shapes.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace rbfmap
{
namespace
{

struct Family {
  int dimension;
  int simplex_axes;
  std::string_view corners; ///< their reference coordinates
  std::string_view others;  ///< the corners that each further node lies between
  std::vector<int> node_counts;
};

constexpr std::string_view wedge_nodes = "01 12 20 34 45 53 03 14 25 0143 1254 2035";

/// In the order of `Kind`. A coordinate of 2 marks the apex, which has no factor along that axis.
std::vector<Family> families()
{
  return {{1, 1, "000 100", "01", {2, 3}},
          {2, 2, "000 100 010", "01 12 20", {3, 6}},
          {2, 1, "000 100 110 010", "01 12 23 30 0123", {4, 8, 9}},
          {3, 3, "000 100 010 001", "01 12 20 03 13 23", {4, 10}},
          {3,
           1,
           "000 100 110 010 001 101 111 011",
           "01 12 23 30 45 56 67 74 04 15 26 37 0374 1265 0154 2376 0123 4567 01234567",
           {8, 20, 27}},
          {3, 1, "000 100 110 010 221", "01 12 23 30 04 14 24 34", {5, 13}},
          {3, 2, "000 100 010 001 101 011", wedge_nodes, {6, 15, 18}},
          {3, 2, "001 101 011 000 100 010", wedge_nodes, {6, 15, 18}}};
}

std::vector<std::string_view> words(std::string_view text)
{
  std::vector<std::string_view> result;
  for (std::size_t start = 0; start < text.size(); start += result.back().size() + 1) {
    result.push_back(text.substr(start, text.find(' ', start) - start));
  }
  return result;
}

/// Also lists the corners' reference coordinates.
Shape make_shape(const Family &family, int nodes, std::vector<Point> &corners)
{
  Shape shape{};
  shape.dimension = family.dimension;
  shape.simplex_axes = family.simplex_axes;
  shape.nodes = nodes;
  for (const std::string_view digits : words(family.corners)) {
    unsigned factors = digits.substr(0, family.simplex_axes).find_first_not_of('0') == digits.npos ? 1 : 0;
    for (int axis = 0; axis < family.dimension; ++axis) {
      factors |= digits[axis] == '1'                                  ? 2 << 2 * axis
                 : digits[axis] == '0' && axis >= family.simplex_axes ? 1 << 2 * axis
                                                                      : 0;
    }
    const auto coordinate = [&](int axis) { return digits[axis] == '2' ? 0.5 : digits[axis] - '0'; };
    corners.push_back({coordinate(0), coordinate(1), coordinate(2)});
    shape.is_pyramid = digits[0] == '2';
    shape.factors[shape.corners] = factors;
    shape.parents[shape.corners] = 1 << shape.corners;
    shape.parent_count[shape.corners++] = 1;
  }
  shape.centre = (1.0 / shape.corners) * std::accumulate(corners.begin(), corners.end(), Point{});
  for (int node = shape.corners; node < nodes; ++node) {
    const std::string_view parents = words(family.others)[node - shape.corners];
    for (const char digit : parents) {
      shape.parents[node] |= 1 << (digit - '0');
      shape.factors[node] |= shape.factors[digit - '0'];
    }
    shape.parent_count[node] = parents.size();
  }
  return shape;
}

/// A face is where one factor is 0. Its kind is among those before its element's.
void add_faces(Shape &shape, const std::vector<Point> &corners, const Shapes &earlier)
{
  for (int factor = 0; factor < 2 * shape.dimension; ++factor) {
    std::vector<int> nodes;
    Point middle;
    int count = 0;
    for (int node = 0; node < shape.nodes; ++node) {
      if ((shape.factors[node] >> factor & 1) == 0) {
        nodes.push_back(node);
        middle = node < shape.corners ? middle + corners[node] : middle;
        count += node < shape.corners ? 1 : 0;
      }
    }
    if (count < shape.dimension || count == shape.corners) {
      continue;
    }
    middle = (1.0 / count) * middle;
    const Point outward = middle - shape.centre;
    const Point first = corners[nodes[0]] - middle;
    std::ranges::sort(nodes.begin(), nodes.begin() + count, {}, [&](int node) {
      const Point spoke = corners[node] - middle;
      return shape.dimension == 2 ? cross(outward, spoke).z
                                  : std::atan2(dot(cross(first, spoke), outward), dot(first, spoke));
    });
    const Shape *kind = std::ranges::find_if(earlier.shapes, [&](const Shape &other) {
      return other.dimension == shape.dimension - 1 && other.corners == count && other.nodes == std::ssize(nodes);
    });
    Face &face = shape.faces[shape.face_count++];
    face.kind = static_cast<Kind>(kind - earlier.shapes);
    for (int k = 0; k < kind->nodes; ++k) {
      unsigned parents = 0;
      for (int corner = 0; corner < count; ++corner) {
        parents |= (kind->parents[k] >> corner & 1U) << nodes[corner];
      }
      face.nodes[k] = std::ranges::find(shape.parents, parents) - shape.parents;
    }
  }
}

/// The n-th orthonormal polynomial for the weight (1 - x)^power on [0, 1], and the sum of the squares of those before.
std::pair<double, double> jacobi(int power, int n, double x)
{
  const double a = power;
  double before = 0;
  double value = std::sqrt(a + 1);
  double link = 0;
  double squares = 0;
  for (int k = 0; k < n; ++k) {
    const double m = 2 * k + a;
    const double diagonal = power == 0 ? 0.5 : 0.5 - a * a / (2 * m * (m + 2));
    const double next_link = (k + 1) * (k + 1 + a) / (m + 2) / std::sqrt((m + 1) * (m + 3));
    squares += value * value;
    before = std::exchange(value, ((x - diagonal) * value - link * before) / next_link);
    link = next_link;
  }
  return {value, squares};
}

/// The roots of one polynomial lie between those of the one before.
void add_rules(Shapes &all, int power)
{
  for (int n = 1; n <= Shapes::longest_rule; ++n) {
    for (int k = 0; k < n; ++k) {
      double low = k > 0 ? all.abscissae[power][n - 2][k - 1] : 0;
      double high = k < n - 1 ? all.abscissae[power][n - 2][k] : 1;
      const bool rises = jacobi(power, n, low).first < 0;
      for (int bit = 0; bit < 60; ++bit) {
        const double middle = (low + high) / 2;
        ((jacobi(power, n, middle).first < 0) == rises ? low : high) = middle;
      }
      all.abscissae[power][n - 1][k] = low;
      all.weights[power][n - 1][k] = 1 / jacobi(power, n, low).second;
    }
  }
}

} // namespace

const Shapes &shapes()
{
  static const Shapes table = [] {
    Shapes all{};
    Shape *next = all.shapes;
    for (const Family &family : families()) {
      for (const int nodes : family.node_counts) {
        std::vector<Point> corners;
        *next = make_shape(family, nodes, corners);
        if (family.dimension > 1) {
          add_faces(*next, corners, all);
        }
        ++next;
      }
    }
    for (int power = 0; power < 3; ++power) {
      add_rules(all, power);
    }
    return all;
  }();
  return table;
}

} // namespace rbfmap
