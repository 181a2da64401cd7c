#pragma once

#include "executors/cuda/copiers.hpp"

#include <rbfmap/parallel/cuda_status.hpp>
#include <rbfmap/parallel/executor.hpp>

#include <array>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

namespace rbfmap
{

using detail::cuda::check;

/// What one mapping needs to run. Making these takes longer than a small set-up, so a GPU's mappings pass them on.
struct Lane {
  cudaStream_t stream = nullptr; ///< a blocking one, so that it waits for the caller's default stream
  cudaEvent_t done = nullptr;
  int *fault_flag = nullptr; ///< see `Backend::fault_flag`
  Executor exec;             ///< the first mapping makes it
};

/// What the mappings on one GPU share for the life of its context: a memory pool, lanes and pinned staging memory.
/// The GPU must be current in every call.
class Device
{
public:
  /// A reset of the GPU destroys what its mappings share, and gives its context a new id.
  static Device &get(int number, unsigned long long context_id);

  /// The lane must be idle when the last pointer to it goes.
  std::shared_ptr<Lane> take_lane();

  void *allocate(std::size_t bytes, cudaStream_t stream);
  void release(void *pointer, std::size_t bytes, cudaStream_t stream) noexcept;
  [[nodiscard]] std::size_t available_memory() const;

  /// Copies between ordinary host memory and the device, and waits. The driver would stage such a copy on one
  /// thread; here several threads fill or drain one piece while the bus carries another.
  void upload(void *to, const void *from, std::size_t bytes, cudaStream_t stream, int threads);
  void download(void *to, const void *from, std::size_t bytes, cudaStream_t stream, int threads);

private:
  static constexpr std::size_t piece = SharedCopy::piece;
  static constexpr std::size_t pieces = SharedCopy::pieces;

  explicit Device(int number);
  void prepare_staging();

  cudaMemPool_t pool_ = nullptr;
  std::mutex lane_mutex_;
  std::list<Lane> idle_lanes_;
  std::list<Lane> busy_lanes_;
  std::mutex staging_mutex_;
  Copiers copiers_;
  std::byte *staging_ = nullptr;
  std::array<cudaEvent_t, pieces> arrived_{};
};

} // namespace rbfmap
