#pragma once

#include <rbfmap/export.h>
#include <rbfmap/mesh.hpp>
#include <rbfmap/sparse_matrix.hpp>

namespace rbfmap
{

/// Integrates a function of your own with a mesh's shape functions: its nodal loads are `weights` times its values at
/// `points`. For a mesh that is `on_cells`, they are its integrals over the cells.
struct Quadrature {
  std::vector<double> points; ///< interleaved as coordinates are
  SparseMatrix weights;
};

struct QuadratureOptions {
  /// Of the cells to integrate over. One less than a solid's is its boundary.
  int cell_dimension = 2;
  /// Makes the function a pressure. The matrix then has a row per vertex and axis.
  bool is_pressure = false;
  /// If not empty, only the cells count that these points cover, as the bare points of a source would.
  std::span<const double> within{};
};

/// Runs on the CPU. The result is empty if the mesh has no such cells.
RBFMAP_API Quadrature make_quadrature(const Mesh &mesh, const QuadratureOptions &options);

} // namespace rbfmap
