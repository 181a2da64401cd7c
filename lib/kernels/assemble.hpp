#pragma once

#include "base/matrix.hpp"
#include "base/points.hpp"

namespace rbfmap::kernels
{

/// The body that fills a kernel matrix.
template <class Phi>
struct MatrixEntry {
  Phi phi;
  Points rows;
  Points columns;
  Matrix matrix;

  struct InRow {
    Phi phi;
    Point row;
    Points columns;
    Matrix matrix;

    RBFMAP_KERNEL void operator()(Index i, Index j) const { matrix(i, j) = phi(squared_distance(row, columns[j])); }
  };

  [[nodiscard]] RBFMAP_KERNEL InRow fixed(Index i) const { return {phi, rows[i], columns, matrix}; }
  RBFMAP_KERNEL void operator()(Index i, Index j) const { fixed(i)(i, j); }
};

} // namespace rbfmap::kernels
