#pragma once

// The corners, nodes and faces of VTK's cell types, for the library's shape functions and for the readers of mesh
// files.

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace rbfmap
{

/// VTK's numbers of the usual cells. Cells of other types are carried along under their number.
enum class CellType : std::uint8_t {
  Empty = 0,
  Vertex = 1,
  PolyVertex = 2,
  Line = 3,
  PolyLine = 4,
  Triangle = 5,
  TriangleStrip = 6,
  Polygon = 7,
  Pixel = 8,
  Quad = 9,
  Tetrahedron = 10,
  Voxel = 11,
  Hexahedron = 12,
  Wedge = 13,
  Pyramid = 14,
  PentagonalPrism = 15,
  HexagonalPrism = 16,
  QuadraticLine = 21,
  QuadraticTriangle = 22,
  QuadraticQuad = 23,
  QuadraticTetrahedron = 24,
  QuadraticHexahedron = 25,
  QuadraticWedge = 26,
  QuadraticPyramid = 27,
  BiquadraticQuad = 28,
  TriquadraticHexahedron = 29,
  BiquadraticWedge = 32,
  QuadraticPolygon = 36,
  Polyhedron = 42, ///< lists the number of faces, then each face as its size and its points
};

/// A face of a solid, or an edge of a flat cell. Its nodes are in VTK's order for its type.
template <class Node>
struct BasicFace {
  CellType type = CellType::Empty;
  int corners = 0;
  int size = 0;
  std::array<Node, 9> nodes{};

  /// Turns the face's normal round.
  void reverse()
  {
    std::reverse(nodes.begin() + (corners > 2 ? 1 : 0), nodes.begin() + corners);
    std::reverse(nodes.begin() + corners, nodes.begin() + std::min(size, 2 * corners));
  }
};

struct CellTopology {
  int dimension = -1;                     ///< -1 for a type that VTK does not define
  int corners = 0;                        ///< 0 if their number varies
  CellType linear = CellType::Empty;      ///< the linear type with the same corners, if that has its faces listed
  int nodes = 0;                          ///< 0 if the members below are not known
  std::array<std::uint8_t, 27> parents{}; ///< for each node, as bits: the corners whose mean it is
  int face_count = 0;                     ///< 0 for a line
  /// In the order of Abaqus's S1, S2, ... Their normals point out of a cell of the usual hand.
  std::array<BasicFace<std::uint8_t>, 6> faces{};
};

namespace detail
{

/// Lists of corners are written as digits.
struct TopologyTable {
  using CornerLists = std::initializer_list<std::string_view>;

  std::array<CellTopology, 256> types{};

  TopologyTable()
  {
    add(0, {{1, 1}}, {}, {}, {});
    add(1, {{3, 2}, {21, 3}}, {35, 68, 75}, {"01"}, {});
    add(2, {{5, 3}, {22, 6}}, {34, 69, 76}, {"01", "12", "20"}, {"01", "12", "20"});
    add(2, {{9, 4}, {23, 8}, {28, 9}}, {8, 30, 70, 77}, {"01", "12", "23", "30", "0123"}, {"01", "12", "23", "30"});
    add(3, {{10, 4}, {24, 10}}, {71, 78}, {"01", "12", "20", "03", "13", "23"}, {"021", "013", "123", "203"});
    add(3, {{12, 8}, {25, 20}, {29, 27}}, {11, 33, 72, 79},
        {"01", "12", "23", "30", "45", "56", "67", "74", "04", "15", "26", "37", // the edges
         "0374", "1265", "0154", "2376", "0123", "4567", "01234567"},
        {"0321", "4567", "0154", "1265", "2376", "3047"});
    add(3, {{13, 6}, {26, 15}, {32, 18}}, {31, 73, 80},
        {"01", "12", "20", "34", "45", "53", "03", "14", "25", "0143", "1254", "2035"},
        {"021", "345", "0143", "1254", "2035"});
    add(3, {{14, 5}, {27, 13}}, {37, 74, 81}, {"01", "12", "23", "30", "04", "14", "24", "34"},
        {"0321", "014", "124", "234", "304"});
    // Prisms with five and six sides, and then the types of any size.
    types[15] = {3, 10};
    types[16] = {3, 12};
    types[0].dimension = types[2].dimension = 0;
    types[4].dimension = 1;
    types[6].dimension = types[7].dimension = types[36].dimension = 2;
    types[41].dimension = types[42].dimension = 3;
  }

  /// Adds the types with the same corners. `known` has their numbers and node counts, the linear one first. Of
  /// `relatives`, such as Lagrange cells, only the corners are known. `others` lists the parents of the further nodes.
  void add(int dimension, std::initializer_list<std::array<int, 2>> known, std::initializer_list<int> relatives,
           CornerLists others, CornerLists faces)
  {
    const auto [linear, corners] = *known.begin();
    for (const int type : relatives) {
      types[type] = {dimension, corners, static_cast<CellType>(linear)};
    }
    for (const auto &[type, nodes] : known) {
      CellTopology &cell = types[type] = {dimension, corners, static_cast<CellType>(linear), nodes};
      for (int node = 0; node < nodes; ++node) {
        cell.parents[node] = node < corners ? 1 << node : bits_of(others.begin()[node - corners]);
      }
      for (const std::string_view face : faces) {
        cell.faces[cell.face_count++] = make_face(cell, face);
      }
    }
  }

  static std::uint8_t bits_of(std::string_view corners)
  {
    return corners.empty() ? 0 : 1 << (corners.front() - '0') | bits_of(corners.substr(1));
  }

  /// A face has its corners, then the cell's nodes on its edges, and then the node at its centre.
  [[nodiscard]] BasicFace<std::uint8_t> make_face(const CellTopology &cell, std::string_view corners) const
  {
    BasicFace<std::uint8_t> face{.corners = static_cast<int>(corners.size())};
    const auto add_node = [&](int parents) {
      if (const auto *node = std::ranges::find(cell.parents, parents); node != cell.parents.end()) {
        face.nodes[face.size++] = node - cell.parents.begin();
      }
    };
    for (int k = 0; k < face.corners; ++k) {
      add_node(bits_of(corners.substr(k, 1)));
    }
    for (int k = 0; k < face.corners && face.corners > 2; ++k) {
      add_node(1 << face.nodes[k] | 1 << face.nodes[(k + 1) % face.corners]);
    }
    add_node(bits_of(corners));
    const auto *type = std::ranges::find_if(types, [&](const CellTopology &other) {
      return other.dimension == cell.dimension - 1 && other.nodes == face.size;
    });
    face.type = static_cast<CellType>(type - types.begin());
    return face;
  }
};

} // namespace detail

inline const CellTopology &topology_of(CellType type)
{
  static const detail::TopologyTable table;
  return table.types[static_cast<int>(type)];
}

} // namespace rbfmap
