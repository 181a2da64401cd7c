#pragma once

#include <rbfmap/export.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rbfmap
{

/// Cells of any types, in host memory and as VTK numbers them; see docs/reference/cells.md. Cell i has the vertices
/// from connectivity[offsets[i]] up to connectivity[offsets[i + 1]], so there is one more offset than there are types.
struct TypedCells {
  std::span<const std::uint8_t> types{};
  std::span<const std::int64_t> offsets{};
  std::span<const std::int64_t> connectivity{};
  /// What messages call each cell, such as a deck's element numbers. Without these, cells count from 0.
  std::span<const std::int64_t> labels{};
  /// Whether the cells are the outer faces of a solid that the mesh leaves out, and face away from it.
  bool bound_solid = false;
};

/// A view of the caller's mesh. A mapping reads it during set-up and keeps no pointer into it.
struct RBFMAP_LAYOUT Mesh {
  /// Interleaved (x0 y0 z0 x1 ...), in host or device memory.
  std::span<const double> coordinates{};

  /// Coordinates per vertex: 2 or 3.
  int dimensions = 3;

  /// Simplices for the scaled-consistent constraints, as vertex numbers from 0 in host memory; or give `typed_cells`.
  /// `scaled-consistent-surface` takes edges in 2D and triangles in 3D,
  /// `scaled-consistent-volume` triangles in 2D and tetrahedra in 3D.
  std::span<const std::int64_t> cells{};

  /// What messages call this mesh, besides "source" or "target".
  std::string name{};

  /// The vertices that take part, such as a boundary: distinct numbers from 0, in host memory. Fields, cells and
  /// messages still count all vertices, and a map neither reads nor writes the others.
  /// A cell with one of those takes no part.
  std::optional<std::span<const std::int64_t>> subset{};

  /// With these, the default keeps bodies apart, and a vertex of no cell gives no value and takes no load.
  TypedCells typed_cells{};

  /// Whether fields on this mesh have a value for each of the typed cells, instead of each vertex.
  bool on_cells = false;

  /// Over MPI: a number for each vertex, in host memory, that only its copies on other ranks share. Without these,
  /// copies are told by the sides of cells that match; see docs/reference/mpi.md.
  std::span<const std::int64_t> vertex_ids{};
};

/// A mesh that owns its arrays, in host memory.
struct RBFMAP_LAYOUT MeshCopy {
  std::vector<double> coordinates{};
  int dimensions = 3;
  std::string name{};
  std::optional<std::vector<std::int64_t>> subset{};
  std::vector<std::uint8_t> cell_types{};
  std::vector<std::int64_t> cell_offsets{};
  std::vector<std::int64_t> connectivity{};
  bool on_cells = false;
  std::vector<std::int64_t> vertex_ids{};

  [[nodiscard]] Mesh view() const
  {
    return {coordinates, dimensions, {}, name, subset, {cell_types, cell_offsets, connectivity}, on_cells, vertex_ids};
  }
};

} // namespace rbfmap
