#pragma once

#include <rbfmap/error.hpp>

#include <cuda_runtime_api.h>

#include <string>

namespace rbfmap::detail::cuda
{

inline void check(cudaError_t status, const char *action)
{
  if (status != cudaSuccess) {
    cudaGetLastError(); // or the next launch would be blamed
    throw Error(status == cudaErrorMemoryAllocation ? ErrorCode::OutOfMemory : ErrorCode::Internal,
                std::string("CUDA failed in \"") + action + "\": " + cudaGetErrorString(status) + ".");
  }
}

} // namespace rbfmap::detail::cuda
