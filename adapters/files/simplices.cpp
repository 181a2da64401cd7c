#include "files/simplices.hpp"

#include "files/file_error.hpp"
#include "files/ghosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>

namespace rbfmap::io
{
namespace
{

using Indices = std::vector<std::int64_t>;
using Corners = std::span<const std::int64_t>;
using Vector = std::array<double, 3>;

/// Empty for a type that VTK does not define.
std::optional<int> dimension_of(CellType type)
{
  const auto among = [type](std::initializer_list<int> types) {
    return std::find(types.begin(), types.end(), static_cast<int>(type)) != types.end();
  };
  // Each list has VTK's linear cells, then its quadratic, Lagrange and Bezier cells.
  if (among({0, 1, 2})) {
    return 0;
  }
  if (among({3, 4, 21, 35, 68, 75})) {
    return 1;
  }
  if (among({5, 6, 7, 8, 9, 22, 23, 28, 30, 34, 36, 69, 70, 76, 77})) {
    return 2;
  }
  if (among({10, 11, 12, 13, 14, 15, 16, 24, 25, 26, 27, 29, 31, 32, 33, 37, 41, 42, 71, 72, 73, 74, 78, 79, 80, 81})) {
    return 3;
  }
  return std::nullopt;
}

double dot(const Vector &a, const Vector &b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Vector cross(const Vector &a, const Vector &b)
{
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

class Splitter
{
public:
  explicit Splitter(const std::vector<double> &points) : points_(points) {}

  /// False if the type is not linear.
  bool split(CellType type, Corners c)
  {
    switch (type) {
    case CellType::Line:
    case CellType::PolyLine:
      add_runs(c, 2);
      return true;
    case CellType::Triangle:
    case CellType::TriangleStrip:
      add_runs(c, 3);
      return true;
    case CellType::Pixel:
      add_polygon({c[0], c[1], c[3], c[2]});
      return true;
    case CellType::Quad:
    case CellType::Polygon:
      add_polygon({c.begin(), c.end()});
      return true;
    case CellType::Tetrahedron:
      add_runs(c, 4);
      return true;
    case CellType::Pyramid:
      add({c[0], c[1], c[2], c[4], c[0], c[2], c[3], c[4]});
      return true;
    case CellType::Voxel:
      add_prism(std::array{c[0], c[1], c[3], c[2], c[4], c[5], c[7], c[6]});
      return true;
    case CellType::Wedge:
    case CellType::Hexahedron:
    case CellType::PentagonalPrism:
    case CellType::HexagonalPrism:
      add_prism(c);
      return true;
    default:
      return false;
    }
  }

  Indices take() { return std::move(simplices_); }

private:
  void add(std::initializer_list<std::int64_t> points) { simplices_.insert(simplices_.end(), points); }

  /// Every `length` consecutive corners are a simplex.
  void add_runs(Corners corners, std::size_t length)
  {
    for (std::size_t start = 0; start + length <= corners.size(); ++start) {
      const Corners run = corners.subspan(start, length);
      simplices_.insert(simplices_.end(), run.begin(), run.end());
    }
  }

  /// A fan of wedges, each cut into three so that neighbouring wedges agree on the diagonal of their common face.
  void add_prism(Corners corners)
  {
    const Corners bottom = corners.first(corners.size() / 2);
    const Corners top = corners.last(corners.size() / 2);
    for (std::size_t i = 1; i + 1 < bottom.size(); ++i) {
      add({bottom[0], bottom[i], bottom[i + 1], top[0]});
      add({bottom[i], bottom[i + 1], top[0], top[i]});
      add({bottom[i + 1], top[0], top[i], top[i + 1]});
    }
  }

  /// Cuts off one corner after another, since a fan would count area outside a concave polygon.
  void add_polygon(Indices ring)
  {
    Vector normal{};
    for (std::size_t i = 1; i + 1 < ring.size(); ++i) {
      const Vector part = cross(edge(ring[0], ring[i]), edge(ring[0], ring[i + 1]));
      normal = {normal[0] + part[0], normal[1] + part[1], normal[2] + part[2]};
    }
    // A quad is cut along its shorter diagonal, which gives the better triangles.
    std::size_t corner = ring.size() == 4 && squared_length(ring[0], ring[2]) <= squared_length(ring[1], ring[3]);
    while (ring.size() >= 3) {
      // A degenerate polygon may have no ear; the search then ends where it began.
      for (std::size_t tried = 0; tried < ring.size() && !is_ear(ring, corner, normal); ++tried) {
        corner = (corner + 1) % ring.size();
      }
      add({ring[(corner + ring.size() - 1) % ring.size()], ring[corner], ring[(corner + 1) % ring.size()]});
      ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(corner));
      corner %= ring.size();
    }
  }

  /// Whether a corner is convex, and its triangle holds no other corner.
  [[nodiscard]] bool is_ear(const Indices &ring, std::size_t corner, const Vector &normal) const
  {
    const std::int64_t a = ring[(corner + ring.size() - 1) % ring.size()];
    const std::int64_t b = ring[corner];
    const std::int64_t c = ring[(corner + 1) % ring.size()];
    const auto is_left = [&](std::int64_t from, std::int64_t to, std::int64_t point) {
      return dot(cross(edge(from, to), edge(from, point)), normal) >= 0;
    };
    return is_left(a, b, c) && std::none_of(ring.begin(), ring.end(), [&](std::int64_t p) {
             return p != a && p != b && p != c && is_left(a, b, p) && is_left(b, c, p) && is_left(c, a, p);
           });
  }

  [[nodiscard]] Vector edge(std::int64_t from, std::int64_t to) const
  {
    const double *a = &points_[3 * from];
    const double *b = &points_[3 * to];
    return {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
  }

  [[nodiscard]] double squared_length(std::int64_t from, std::int64_t to) const
  {
    return dot(edge(from, to), edge(from, to));
  }

  const std::vector<double> &points_;
  Indices simplices_;
};

} // namespace

std::vector<std::int64_t> split_into_simplices(const MeshData &mesh, int dimension, const std::string &file_name)
{
  Splitter splitter(mesh.points);
  const std::vector<Mark> marks = cell_marks(mesh);
  for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
    if (!marks.empty() && marks[cell] != Mark::Own) {
      continue;
    }
    const CellType type = mesh.cells.types[cell];
    if (dimension_of(type).value_or(dimension) == dimension && !splitter.split(type, mesh.cells[cell])) {
      throw FileError(fmt::format("{}: cannot integrate over cell {}, which has VTK type {}. Convert the mesh to "
                                  "linear cells (in ParaView: Tetrahedralize).",
                                  file_name, cell, static_cast<int>(type)));
    }
  }
  return splitter.take();
}

} // namespace rbfmap::io
