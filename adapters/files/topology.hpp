#pragma once

// The sides of cells. They are numbered from 0, in the order of Abaqus's S1, S2, ...

#include "files/mesh_data.hpp"

#include <array>

namespace rbfmap::io
{

/// A face or an edge.
struct Face {
  CellType type = CellType::Empty;
  int corners = 0;
  int size = 0;
  std::array<std::int64_t, 9> nodes{};

  /// The same for faces with the same corners.
  using Key = std::array<std::int64_t, 4>;
  [[nodiscard]] Key key() const;
  [[nodiscard]] std::span<const std::int64_t> points() const { return std::span(nodes).first(size); }
  void reverse();
};

/// The nodes of a linear or quadratic cell of fixed size; 0 for other types.
int node_count(CellType type);

/// 0 for lines, and for cells whose sides are not known.
int side_count(CellType type);

/// Whether a cell's nodes go round the other way than VTK's do. A flat cell is seen from above.
bool is_mirrored(const MeshData &mesh, std::size_t cell);

/// A side, with its normal pointing out of its cell. `Side::whole` gives an empty face unless the cell could be one.
/// The sides of a line are its ends.
Face face_of(const MeshData &mesh, Side side);

/// The sides that belong to only one of these cells, and whose nodes are all marked; by their keys.
std::vector<std::pair<Face::Key, Side>> free_sides(const MeshData &mesh, std::span<const std::int64_t> cells,
                                                   const std::vector<bool> &marked);

} // namespace rbfmap::io
