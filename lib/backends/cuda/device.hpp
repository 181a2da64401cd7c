#pragma once

#include <rbfmap/parallel/cuda_status.hpp>

#include <array>
#include <cstddef>
#include <mutex>

namespace rbfmap
{

using detail::cuda::check;

/// What the mappings on one GPU share for the life of the process: a memory pool and pinned staging memory.
/// The GPU must be current in every call.
class Device
{
public:
  static Device &get(int number);

  void *allocate(std::size_t bytes, cudaStream_t stream);
  void release(void *pointer, std::size_t bytes, cudaStream_t stream) noexcept;
  [[nodiscard]] std::size_t available_memory() const;

  /// Copies between ordinary host memory and the device, and waits. The driver would stage such a copy on one
  /// thread; here several threads fill or drain one piece while the bus carries another.
  void upload(void *to, const void *from, std::size_t bytes, cudaStream_t stream, int threads);
  void download(void *to, const void *from, std::size_t bytes, cudaStream_t stream, int threads);

private:
  static constexpr std::size_t piece = std::size_t{1} << 20;
  static constexpr std::size_t pieces = 24;

  explicit Device(int number);
  void prepare_staging();

  cudaMemPool_t pool_ = nullptr;
  std::mutex staging_mutex_;
  std::byte *staging_ = nullptr;
  std::array<cudaEvent_t, pieces> arrived_{};
};

} // namespace rbfmap
