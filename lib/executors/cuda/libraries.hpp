#pragma once

// The parts of the backend that NVIDIA's libraries provide, and the triangular solve beside them.

#include "algebra/sparse_kernels.hpp"
#include "runtime/backend.hpp"
#include "runtime/dense_algebra.hpp"

#include <cuda_runtime_api.h>

namespace rbfmap
{

std::unique_ptr<DenseAlgebra> make_cusolver(Backend &backend, const cudaStream_t &stream);

/// Null if the matrix is empty, or too large for the 32-bit offsets that cuSPARSE needs beside 32-bit indices.
std::unique_ptr<VendorProduct> make_cusparse_product(Backend &backend, const cudaStream_t &stream, const Csr &matrix);

/// `Backend::sort` through CUB.
void device_sort(Backend &backend, cudaStream_t stream, std::uint64_t *keys, Vertex *values, Index count, int bits);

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
