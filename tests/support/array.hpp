#pragma once

#include <rbfmap/parallel.hpp>

#include <memory>
#include <vector>

/// A copy of a vector in an executor's memory, for sources that g++ and nvcc both compile.
template <class T>
class Array
{
public:
  Array(const rbfmap::Executor &exec, std::vector<T> values) : exec_(exec), host_(std::move(values))
  {
#ifdef __CUDACC__
    if (exec.is_cuda() && !host_.empty()) {
      T *pointer = nullptr;
      rbfmap::detail::cuda::check(cudaMalloc(&pointer, host_.size() * sizeof(T)), "allocate");
      device_.reset(pointer, [](T *memory) { cudaFree(memory); });
      rbfmap::detail::cuda::check(cudaMemcpy(pointer, host_.data(), host_.size() * sizeof(T), cudaMemcpyDefault),
                                  "copy");
    }
#endif
  }

  [[nodiscard]] T *data()
  {
    return device_ ? device_.get() : host_.data();
  }

  [[nodiscard]] std::vector<T> read()
  {
    rbfmap::synchronize(exec_);
#ifdef __CUDACC__
    if (device_) {
      rbfmap::detail::cuda::check(cudaMemcpy(host_.data(), data(), host_.size() * sizeof(T), cudaMemcpyDefault),
                                  "copy");
    }
#endif
    return host_;
  }

private:
  const rbfmap::Executor &exec_;
  std::vector<T> host_;
  std::shared_ptr<T> device_;
};
