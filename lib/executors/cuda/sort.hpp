#pragma once

#include "runtime/backend.hpp"

#include <cuda_runtime_api.h>

namespace rbfmap
{

/// `Backend::sort` through CUB.
void device_sort(Backend &backend, cudaStream_t stream, std::uint64_t *keys, Vertex *values, Index count, int bits);

} // namespace rbfmap
