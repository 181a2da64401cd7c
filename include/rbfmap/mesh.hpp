#pragma once

#include <rbfmap/export.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rbfmap
{

/// A view of the caller's mesh. A mapping reads it during set-up and keeps no pointer into it.
struct RBFMAP_LAYOUT Mesh {
  /// Interleaved (x0 y0 z0 x1 ...), in host or device memory.
  std::span<const double> coordinates{};

  /// Coordinates per vertex: 2 or 3.
  int dimensions = 3;

  /// Vertex numbers from 0, in host memory; only the scaled-consistent constraints read them.
  /// `scaled-consistent-surface` takes edges in 2D and triangles in 3D,
  /// `scaled-consistent-volume` triangles in 2D and tetrahedra in 3D.
  std::span<const std::int64_t> cells{};

  /// What messages call this mesh, besides "source" or "target".
  std::string name{};

  /// The vertices that take part, such as a boundary: distinct numbers from 0, in host memory. Fields, cells and
  /// messages still count all vertices, and a map neither reads nor writes the others.
  std::optional<std::span<const std::int64_t>> subset{};
};

/// A mesh that owns its arrays, in host memory.
struct RBFMAP_LAYOUT MeshCopy {
  std::vector<double> coordinates{};
  int dimensions = 3;
  std::vector<std::int64_t> cells{};
  std::string name{};
  std::optional<std::vector<std::int64_t>> subset{};

  [[nodiscard]] Mesh view() const { return {coordinates, dimensions, cells, name, subset}; }
};

} // namespace rbfmap
