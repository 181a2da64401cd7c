#pragma once

// The parts of the backend that NVIDIA's libraries provide.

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

} // namespace rbfmap
