#pragma once

#include "base/points.hpp"

#include <cuda_runtime_api.h>

namespace rbfmap
{

/// A triangle of a square matrix, whose columns start on 16-byte boundaries.
struct Triangle {
  Matrix matrix;
  bool is_transposed;
  bool is_upper; ///< after any transposing
  bool has_unit_diagonal;
};

inline constexpr Index most_substituted_columns = 4;

/// Solves for all columns of b in one pass over the triangle. The two matrices are distinct, and `counter` is scratch.
void substitute(Triangle triangle, Matrix b, Matrix x, int *counter, cudaStream_t stream);

} // namespace rbfmap
