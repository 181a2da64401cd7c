#pragma once

#include <rbfmap/parallel/config.hpp>

namespace rbfmap
{

/// A view of a column-major matrix.
struct Matrix {
  double *data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;

  RBFMAP_KERNEL double &operator()(Index row, Index column) const { return data[row + column * stride]; }
  [[nodiscard]] Matrix column(Index number) const { return {data + number * stride, rows, 1, stride}; }
};

} // namespace rbfmap
