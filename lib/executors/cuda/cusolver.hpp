#pragma once

#include "runtime/backend.hpp"
#include "runtime/dense_algebra.hpp"

#include <cuda_runtime_api.h>

namespace rbfmap
{

std::unique_ptr<DenseAlgebra> make_cusolver(Backend &backend, const cudaStream_t &stream);

} // namespace rbfmap
