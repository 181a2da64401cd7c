#include "files/topology.hpp"

#include <string_view>

namespace rbfmap::io
{
namespace
{

/// Nodes are written as letters, from a.
struct Topology {
  int nodes = 0;
  int corners = 0;
  std::string_view edges{};                ///< pairs, in the order of their middle nodes
  std::array<std::string_view, 6> sides{}; ///< corners, with the normal pointing out
  std::array<int, 6> centres{};            ///< the node within each face, if it has one
};

constexpr Topology with_nodes(Topology shape, int nodes, std::array<int, 6> centres = {})
{
  shape.nodes = nodes;
  shape.centres = centres;
  return shape;
}

const Topology &topology_of(CellType type)
{
  static const auto table = [] {
    constexpr Topology line{2, 2, "ab"};
    constexpr Topology triangle{3, 3, "abbcca", {"ab", "bc", "ca"}};
    constexpr Topology quad{4, 4, "abbccdda", {"ab", "bc", "cd", "da"}};
    constexpr Topology tetrahedron{4, 4, "abbccaadbdcd", {"acb", "abd", "bcd", "cad"}};
    constexpr Topology hexahedron{8, 8, "abbccddaeffgghheaebfcgdh", {"adcb", "efgh", "abfe", "bcgf", "cdhg", "daeh"}};
    constexpr Topology wedge{6, 6, "abbccadeeffdadbecf", {"acb", "def", "abed", "bcfe", "cadf"}};
    constexpr Topology pyramid{5, 5, "abbccddaaebecede", {"adcb", "abe", "bce", "cde", "dae"}};
    std::array<Topology, 256> all{};
    const auto at = [&](CellType kind) -> Topology & { return all[static_cast<int>(kind)]; };
    at(CellType::Vertex) = {1, 1};
    at(CellType::Line) = line;
    at(CellType::Triangle) = triangle;
    at(CellType::Quad) = quad;
    at(CellType::Tetrahedron) = tetrahedron;
    at(CellType::Hexahedron) = hexahedron;
    at(CellType::Wedge) = wedge;
    at(CellType::Pyramid) = pyramid;
    at(CellType::QuadraticLine) = with_nodes(line, 3);
    at(CellType::QuadraticTriangle) = with_nodes(triangle, 6);
    at(CellType::QuadraticQuad) = with_nodes(quad, 8);
    at(CellType::BiquadraticQuad) = with_nodes(quad, 9);
    at(CellType::QuadraticTetrahedron) = with_nodes(tetrahedron, 10);
    at(CellType::QuadraticHexahedron) = with_nodes(hexahedron, 20);
    at(CellType::TriquadraticHexahedron) = with_nodes(hexahedron, 27, {24, 25, 22, 21, 23, 20});
    at(CellType::QuadraticWedge) = with_nodes(wedge, 15);
    at(CellType::BiquadraticWedge) = with_nodes(wedge, 18, {0, 0, 15, 16, 17});
    at(CellType::QuadraticPyramid) = with_nodes(pyramid, 13);
    return all;
  }();
  return table[static_cast<int>(type)];
}

int middle_node(const Topology &shape, char from, char to)
{
  int edge = 0;
  while (std::minmax(shape.edges[2 * edge], shape.edges[2 * edge + 1]) != std::minmax(from, to)) {
    ++edge;
  }
  return shape.corners + edge;
}

/// In the order of the table, whatever the cell's hand.
Face listed_face(const Topology &shape, std::span<const std::int64_t> nodes, int number)
{
  const std::string_view corners = shape.sides[number];
  const bool is_quadratic = shape.nodes > shape.corners;
  Face face{.corners = static_cast<int>(corners.size())};
  for (const char corner : corners) {
    face.nodes[face.size++] = nodes[corner - 'a'];
  }
  for (int k = 0; is_quadratic && k < (face.corners == 2 ? 1 : face.corners); ++k) {
    face.nodes[face.size++] = nodes[middle_node(shape, corners[k], corners[(k + 1) % face.corners])];
  }
  if (shape.centres[number] != 0) {
    face.nodes[face.size++] = nodes[shape.centres[number]];
  }
  constexpr std::array linear{CellType::Line, CellType::Triangle, CellType::Quad};
  constexpr std::array quadratic{CellType::QuadraticLine, CellType::QuadraticTriangle, CellType::QuadraticQuad};
  face.type = face.size == 9 ? CellType::BiquadraticQuad : (is_quadratic ? quadratic : linear)[face.corners - 2];
  return face;
}

} // namespace

Face::Key Face::key() const
{
  Key key{-1, -1, -1, -1};
  for (int k = 0; k < corners; ++k) {
    key[k] = std::find(nodes.begin(), nodes.begin() + k, nodes[k]) == nodes.begin() + k ? nodes[k] : -1;
  }
  std::ranges::sort(key);
  return key;
}

void Face::reverse()
{
  std::reverse(nodes.begin() + (corners > 2 ? 1 : 0), nodes.begin() + corners);
  std::reverse(nodes.begin() + corners, nodes.begin() + std::min(size, 2 * corners));
}

int node_count(CellType type)
{
  return topology_of(type).nodes;
}

int side_count(CellType type)
{
  const auto &sides = topology_of(type).sides;
  return static_cast<int>(std::ranges::find(sides, "") - sides.begin());
}

bool is_mirrored(const MeshData &mesh, std::size_t cell)
{
  const auto nodes = mesh.cells[cell];
  const auto at = [&](char corner) {
    const double *point = &mesh.points[3 * nodes[corner - 'a']];
    const double *origin = &mesh.points[3 * nodes[0]];
    return std::array{point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]};
  };
  double volume = 0;
  for (const std::string_view side : topology_of(mesh.cells.types[cell]).sides) {
    // Every three corners in a row, so that both diagonals of a warped face count alike.
    for (std::size_t k = 0; k < (side.size() == 4 ? 4 : side.empty() ? 0 : 1); ++k) {
      const auto a = at(side[k]);
      const auto b = at(side[(k + 1) % side.size()]);
      const auto c = side.size() == 2 ? std::array{0.0, 0.0, 1.0} : at(side[(k + 2) % side.size()]);
      volume +=
          (side.size() == 4 ? 0.5 : 1) * (c[0] * (a[1] * b[2] - a[2] * b[1]) + c[1] * (a[2] * b[0] - a[0] * b[2]) +
                                          c[2] * (a[0] * b[1] - a[1] * b[0]));
    }
  }
  return volume < 0;
}

Face face_of(const MeshData &mesh, Side side)
{
  const CellType type = mesh.cells.types[side.cell];
  const Topology &shape = topology_of(type);
  const auto nodes = mesh.cells[side.cell];
  if (side.number >= 0 && shape.corners == 2) {
    return {CellType::Vertex, 1, 1, {nodes[side.number]}};
  }
  Face face;
  if (side.number >= 0) {
    face = listed_face(shape, nodes, side.number);
  } else if (shape.nodes == std::ssize(nodes) && !shape.edges.empty() && shape.sides[0].size() < 3) {
    face = {type, shape.corners, shape.nodes};
    std::ranges::copy(nodes, face.nodes.begin());
  }
  if (side.number == Side::reversed || (side.number >= 0 && is_mirrored(mesh, side.cell))) {
    face.reverse();
  }
  return face;
}

std::vector<std::pair<Face::Key, Side>> free_sides(const MeshData &mesh, std::span<const std::int64_t> cells,
                                                   const std::vector<bool> &marked)
{
  const auto is_marked = [&](std::int64_t point) { return marked[point]; };
  std::vector<std::pair<Face::Key, Side>> sides;
  for (const std::int64_t cell : cells) {
    const CellType type = mesh.cells.types[cell];
    const auto nodes = mesh.cells[cell];
    if (node_count(type) != std::ssize(nodes) || std::ranges::none_of(nodes, is_marked)) {
      continue;
    }
    for (int number = 0; number < side_count(type); ++number) {
      const Face face = listed_face(topology_of(type), nodes, number);
      const Face::Key key = face.key();
      const bool is_collapsed = key[face.corners == 2 ? 2 : 1] < 0;
      if (!is_collapsed && std::ranges::all_of(face.points(), is_marked)) {
        sides.emplace_back(key, Side{cell, number});
      }
    }
  }
  std::ranges::sort(sides);
  std::vector<std::pair<Face::Key, Side>> free;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if ((i == 0 || sides[i - 1].first != sides[i].first) &&
        (i + 1 == sides.size() || sides[i + 1].first != sides[i].first)) {
      free.push_back(sides[i]);
    }
  }
  return free;
}

} // namespace rbfmap::io
