#include "executors/cuda/device.hpp"

#include <rbfmap/parallel/config.hpp>

#include <map>
#include <memory>

namespace rbfmap
{
namespace
{

/// The pool serves the many small arrays of a set-up, and keeps at most `kept` unused bytes from the caller.
constexpr std::size_t largest_pooled = std::size_t{64} << 20;
constexpr std::uint64_t kept = std::uint64_t{512} << 20;

/// The driver is as fast for shorter copies.
constexpr std::size_t shortest_staged = std::size_t{1} << 20;

bool is_pageable(const void *pointer)
{
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "locate an array");
  return attributes.type == cudaMemoryTypeUnregistered;
}

void copy_directly(void *to, const void *from, std::size_t bytes, cudaStream_t stream)
{
  if (bytes > 0) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy");
    check(cudaStreamSynchronize(stream), "copy");
  }
}

} // namespace

Device &Device::get(int number, unsigned long long context_id)
{
  static std::mutex mutex;
  // Never destroyed: the CUDA runtime may shut down first, and static mappings later.
  static auto &devices = *new std::map<unsigned long long, std::unique_ptr<Device>>;
  const std::lock_guard lock(mutex);
  auto &device = devices[context_id];
  if (!device) {
    device.reset(new Device(number));
  }
  return *device;
}

Device::Device(int number)
{
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, number), "query the device");
  if (has_pools != 0) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = number;
    check(cudaMemPoolCreate(&pool_, &properties), "create a memory pool");
    std::uint64_t threshold = kept;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold), "create a memory pool");
  }
}

std::shared_ptr<Lane> Device::take_lane()
{
  std::unique_lock lock(lane_mutex_);
  const auto lane = idle_lanes_.empty() ? idle_lanes_.emplace(idle_lanes_.end()) : idle_lanes_.begin();
  if (lane->stream == nullptr) {
    check(cudaStreamCreate(&lane->stream), "create a stream");
  }
  if (lane->done == nullptr) {
    check(cudaEventCreateWithFlags(&lane->done, cudaEventDisableTiming), "create an event");
  }
  if (lane->fault_flag == nullptr) {
    check(cudaHostAlloc(reinterpret_cast<void **>(&lane->fault_flag), sizeof(int), cudaHostAllocMapped),
          "allocate a flag");
  }
  *lane->fault_flag = 0;
  busy_lanes_.splice(busy_lanes_.end(), idle_lanes_, lane);
  lock.unlock();
  return {&*lane, [this, lane](const Lane *) {
            const std::lock_guard again(lane_mutex_);
            idle_lanes_.splice(idle_lanes_.begin(), busy_lanes_, lane);
          }};
}

void *Device::allocate(std::size_t bytes, cudaStream_t stream)
{
  void *pointer = nullptr;
  const auto attempt = [&] {
    return pool_ != nullptr && bytes <= largest_pooled ? cudaMallocFromPoolAsync(&pointer, bytes, pool_, stream)
                                                       : cudaMalloc(&pointer, bytes);
  };
  cudaError_t status = attempt();
  if (status == cudaErrorMemoryAllocation && pool_ != nullptr) {
    cudaGetLastError();
    check(cudaStreamSynchronize(stream), "allocate");
    check(cudaMemPoolTrimTo(pool_, 0), "allocate");
    status = attempt();
  }
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw Error(ErrorCode::OutOfMemory, "Cannot allocate " + std::to_string(bytes / 1000000 + 1) +
                                            " MB on the GPU. Free some of its memory, or set \"executor: cpu\".");
  }
  check(status, "allocate");
  return pointer;
}

void Device::release(void *pointer, std::size_t bytes, cudaStream_t stream) noexcept
{
  if (pool_ != nullptr && bytes <= largest_pooled) {
    cudaFreeAsync(pointer, stream);
  } else {
    cudaFree(pointer);
  }
}

std::size_t Device::available_memory() const
{
  std::size_t free = 0;
  std::size_t total = 0;
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  check(cudaMemGetInfo(&free, &total), "query free memory");
  if (pool_ != nullptr) {
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved), "query free memory");
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used), "query free memory");
  }
  return free + (reserved - min(used, reserved));
}

void Device::prepare_staging()
{
  for (cudaEvent_t &event : arrived_) {
    if (event == nullptr) {
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    }
  }
  if (staging_ == nullptr) {
    check(cudaMallocHost(reinterpret_cast<void **>(&staging_), piece * pieces), "allocate staging memory");
  }
}

void Device::upload(void *to, const void *from, std::size_t bytes, cudaStream_t stream, int threads)
{
  if (bytes < shortest_staged || !is_pageable(from)) {
    return copy_directly(to, from, bytes, stream);
  }
  const std::lock_guard lock(staging_mutex_);
  prepare_staging();
  for (std::size_t first = 0; first < bytes; first += piece * pieces) {
    const std::size_t round = min(piece * pieces, bytes - first);
    const auto copy = std::make_shared<SharedCopy>(staging_, static_cast<const std::byte *>(from) + first, round, true);
    copiers_.offer(copy, threads - 1);
    cudaError_t status = cudaSuccess;
    for (std::size_t offset = 0; offset < round; offset += piece) { // to its end, since the helpers read the source
      copy->finish(offset);
      status = status != cudaSuccess ? status
                                     : cudaMemcpyAsync(static_cast<std::byte *>(to) + first + offset, staging_ + offset,
                                                       min(piece, round - offset), cudaMemcpyHostToDevice, stream);
    }
    check(cudaStreamSynchronize(stream), "upload");
    check(status, "upload");
  }
}

void Device::download(void *to, const void *from, std::size_t bytes, cudaStream_t stream, int threads)
{
  if (bytes < shortest_staged || !is_pageable(to)) {
    return copy_directly(to, from, bytes, stream);
  }
  const std::lock_guard lock(staging_mutex_);
  prepare_staging();
  for (std::size_t first = 0; first < bytes; first += piece * pieces) {
    const std::size_t round = min(piece * pieces, bytes - first);
    const auto copy = std::make_shared<SharedCopy>(static_cast<std::byte *>(to) + first, staging_, round, false);
    for (std::size_t offset = 0; offset < round; offset += piece) {
      check(cudaMemcpyAsync(staging_ + offset, static_cast<const std::byte *>(from) + first + offset,
                            min(piece, round - offset), cudaMemcpyDeviceToHost, stream),
            "download");
      check(cudaEventRecord(arrived_[offset / piece], stream), "download");
    }
    cudaError_t status = cudaEventSynchronize(arrived_[0]);
    copiers_.offer(copy, threads - 1);
    for (std::size_t offset = 0; offset < round; offset += piece) {
      status = status != cudaSuccess ? status : cudaEventSynchronize(arrived_[offset / piece]);
      copy->release(min(offset + piece, round));
    }
    for (std::size_t offset = 0; offset < round; offset += piece) {
      copy->finish(offset);
    }
    check(status, "download");
  }
}

} // namespace rbfmap
