#pragma once

#include "algebra/sparse_kernels.hpp"

#include <cuda_runtime_api.h>

namespace rbfmap
{

/// Null if the matrix is empty, or too large for the 32-bit offsets that cuSPARSE needs beside 32-bit indices.
std::unique_ptr<VendorProduct> make_cusparse_product(Backend &backend, const cudaStream_t &stream, const Csr &matrix);

} // namespace rbfmap
