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

    RBFMAP_KERNEL void operator()(Index i, Index j) const
    {
#ifdef __CUDA_ARCH__ // Loads that are marked read-only need not wait for the store before them.
      const Point column{__ldg(columns.axis(0) + j), __ldg(columns.axis(1) + j), __ldg(columns.axis(2) + j)};
#else
      const Point column = columns[j];
#endif
      matrix(i, j) = phi(squared_distance(row, column));
    }
  };

  [[nodiscard]] RBFMAP_KERNEL InRow fixed(Index i) const
  {
    return {phi, rows[i], columns, matrix};
  }
  RBFMAP_KERNEL void operator()(Index i, Index j) const
  {
    fixed(i)(i, j);
  }
};

} // namespace rbfmap::kernels
