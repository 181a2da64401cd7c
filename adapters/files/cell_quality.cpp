#include "files/cell_quality.hpp"

#include <rbfmap/basis/views.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace rbfmap::io
{
namespace
{

using Corners = std::span<const std::int64_t>;

/// A corner and its three neighbours, all with the same hand.
using Tripod = std::array<int, 4>;
// clang-format off
constexpr Tripod tetrahedron[] = {{0, 1, 2, 3}, {1, 2, 0, 3}, {2, 0, 1, 3}, {3, 0, 2, 1}};
constexpr Tripod pyramid[] = {{0, 1, 3, 4}, {1, 2, 0, 4}, {2, 3, 1, 4}, {3, 0, 2, 4}};
constexpr Tripod wedge[] = {{0, 1, 2, 3}, {1, 2, 0, 4}, {2, 0, 1, 5}, {3, 5, 4, 0}, {4, 3, 5, 1}, {5, 4, 3, 2}};
constexpr Tripod hexahedron[] = {{0, 1, 3, 4}, {1, 2, 0, 5}, {2, 3, 1, 6}, {3, 0, 2, 7},
                                 {4, 7, 5, 0}, {5, 4, 6, 1}, {6, 5, 7, 2}, {7, 6, 4, 3}};
// clang-format on

/// The linear type with the same corners, by VTK's numbers of the quadratic, Lagrange and Bezier cells.
CellType linear_type(CellType type)
{
  const auto is_in = [&](std::initializer_list<int> list) {
    return std::ranges::count(list, static_cast<int>(type)) > 0;
  };
  return is_in({22, 34, 69, 76})       ? CellType::Triangle
         : is_in({23, 28, 30, 70, 77}) ? CellType::Quad
         : is_in({24, 71, 78})         ? CellType::Tetrahedron
         : is_in({25, 29, 33, 72, 79}) ? CellType::Hexahedron
         : is_in({26, 31, 32, 73, 80}) ? CellType::Wedge
         : is_in({27, 37, 74, 81})     ? CellType::Pyramid
                                       : type;
}

/// The mesh at one time.
struct Shape {
  std::span<const double> points;
  bool is_flat; ///< whether all z are equal, both before and after

  Point operator[](std::int64_t k) const { return {points[3 * k], points[3 * k + 1], points[3 * k + 2]}; }

  [[nodiscard]] Point centre(Corners corners) const
  {
    Point sum;
    for (const std::int64_t corner : corners) {
      sum = sum + ((*this)[corner] - (*this)[corners[0]]);
    }
    return (*this)[corners[0]] + (1.0 / static_cast<double>(corners.size())) * sum;
  }
};

/// A collapsed edge has no direction, and gives NaN.
double sine(Point a, Point b, Point c)
{
  const auto unit = [](Point p) { return (1 / std::hypot(p.x, p.y, p.z)) * p; };
  return dot(cross(unit(a), unit(b)), unit(c));
}

/// A polygon may have straight or concave corners, so it is seen from its centre, as a polyhedron's face is.
void measure_ring(const Shape &at, Corners ring, bool is_polygon, std::optional<Point> apex, std::vector<double> &sines)
{
  const std::size_t size = ring.size();
  const Point centre = at.centre(ring);
  Point normal = apex ? *apex - centre : Point{0, 0, at.is_flat ? 1.0 : 0.0};
  for (std::size_t k = 0; k < size && !apex && !at.is_flat; ++k) {
    normal = normal + cross(at[ring[k]] - centre, at[ring[(k + 1) % size]] - centre);
  }
  for (std::size_t k = 0; k < size; ++k) {
    const Point corner = at[ring[k]];
    const Point other = is_polygon ? centre : at[ring[(k + size - 1) % size]];
    sines.push_back(sine(at[ring[(k + 1) % size]] - corner, other - corner, normal));
  }
}

/// Calls `compare(measure)` for each part of a cell that has one hand, where `measure(shape, sines)` lists its corners.
void visit_parts(CellType type, Corners cell, const auto &compare)
{
  const auto corner = [&](int k) {
    return cell[type == CellType::Pixel || type == CellType::Voxel ? k ^ (k >> 1 & 1) : k];
  };
  const std::span<const Tripod> tripods = type == CellType::Tetrahedron ? std::span<const Tripod>(tetrahedron)
                                          : type == CellType::Pyramid   ? std::span<const Tripod>(pyramid)
                                          : type == CellType::Wedge     ? std::span<const Tripod>(wedge)
                                          : type == CellType::Hexahedron || type == CellType::Voxel
                                              ? std::span<const Tripod>(hexahedron)
                                              : std::span<const Tripod>();
  if (!tripods.empty() && cell.size() >= tripods.size()) {
    compare([&](const Shape &at, std::vector<double> &sines) {
      for (const auto &[a, b, c, d] : tripods) {
        const Point origin = at[corner(a)];
        sines.push_back(sine(at[corner(b)] - origin, at[corner(c)] - origin, at[corner(d)] - origin));
      }
    });
  } else if (const std::size_t size = type == CellType::Triangle                          ? 3
                                      : type == CellType::Quad || type == CellType::Pixel ? 4
                                                                                          : 0;
             size > 0 && cell.size() >= size) {
    const std::array ring{corner(0), corner(1), corner(2), corner(static_cast<int>(size) - 1)};
    compare([&](const Shape &at, std::vector<double> &sines) {
      measure_ring(at, {ring.data(), size}, false, {}, sines);
    });
  } else if (type == CellType::Polygon && cell.size() >= 3) {
    compare([&](const Shape &at, std::vector<double> &sines) { measure_ring(at, cell, true, {}, sines); });
  } else if (const auto all = type == CellType::Polyhedron ? polyhedron_points(cell) : std::nullopt) {
    for (std::size_t k = 1; k < cell.size(); k += cell[k] + 1) {
      compare([&](const Shape &at, std::vector<double> &sines) {
        cell[k] >= 3 ? measure_ring(at, cell.subspan(k + 1, cell[k]), true, at.centre(*all), sines) : void();
      });
    }
  }
}

bool has_one_z(std::span<const double> points)
{
  for (std::size_t k = 2; k < points.size(); k += 3) {
    if (points[k] != points[2]) {
      return false;
    }
  }
  return true;
}

} // namespace

std::optional<QualityChange> compare_quality(const MeshData &mesh, std::span<const double> moved_points)
{
  const bool is_flat = has_one_z(mesh.points) && has_one_z(moved_points);
  const int dimension = mesh.cells.dimension();
  std::optional<QualityChange> result;
  std::vector<double> before;
  std::vector<double> after;
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    bool has_folded = false;
    const auto compare = [&](const auto &measure) {
      before.clear();
      after.clear();
      measure(Shape{mesh.points, is_flat}, before);
      measure(Shape{moved_points, is_flat}, after);
      // Files differ in the hand of their cells.
      const auto add = [](double sum, double value) { return std::isnan(value) ? sum : sum + value; };
      const double sign = std::accumulate(before.begin(), before.end(), 0.0, add) < 0 ? -1 : 1;
      for (std::size_t k = 0; k < before.size(); ++k) {
        if (std::isnan(before[k])) {
          continue;
        }
        QualityChange &change = result ? *result : result.emplace();
        const double now = std::isnan(after[k]) ? 0 : sign * after[k];
        change.before = std::min(change.before, sign * before[k]);
        change.worst_cell = now < change.after ? cell : change.worst_cell;
        change.after = std::min(change.after, now);
        has_folded = has_folded || (now <= 0 && sign * before[k] > 0);
      }
    };
    if (dimension_of(mesh.cells.types[cell]) == dimension) {
      visit_parts(linear_type(mesh.cells.types[cell]), mesh.cells[cell], compare);
    }
    if (has_folded && result) {
      ++result->folded_cells;
    }
  }
  return result;
}

} // namespace rbfmap::io
