#pragma once

#include "support/checks.hpp"

#include <cuda_runtime_api.h>

#include <memory>

class DeviceValues
{
public:
  explicit DeviceValues(const Values &values) : size_(values.size())
  {
    void *pointer = nullptr;
    BOOST_REQUIRE(cudaMalloc(&pointer, size_ * sizeof(double)) == cudaSuccess);
    memory_.reset(pointer);
    BOOST_REQUIRE(cudaMemcpy(pointer, values.data(), size_ * sizeof(double), cudaMemcpyDefault) == cudaSuccess);
  }

  [[nodiscard]] std::span<double> span() const { return {static_cast<double *>(memory_.get()), size_}; }

  [[nodiscard]] Values read() const
  {
    Values values(size_);
    BOOST_REQUIRE(cudaMemcpy(values.data(), memory_.get(), size_ * sizeof(double), cudaMemcpyDefault) == cudaSuccess);
    return values;
  }

private:
  std::size_t size_;
  std::unique_ptr<void, decltype(&cudaFree)> memory_{nullptr, cudaFree};
};
