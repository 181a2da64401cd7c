#include "executors/cuda/device.hpp"
#include "executors/cuda/libraries.hpp"
#include "runtime/buffer.hpp"

#include <cub/device/device_radix_sort.cuh>

namespace rbfmap
{

void device_sort(Backend &backend, cudaStream_t stream, std::uint64_t *keys, Vertex *values, Index count, int bits)
{
  if (count < 2) {
    return;
  }
  const Buffer<std::uint64_t> spare_keys(backend, count);
  const Buffer<Vertex> spare_values(backend, count);
  cub::DoubleBuffer<std::uint64_t> both_keys(keys, spare_keys.data());
  cub::DoubleBuffer<Vertex> both_values(values, spare_values.data());
  std::size_t bytes = 0;
  const auto run = [&](void *workspace) {
    check(cub::DeviceRadixSort::SortPairs(workspace, bytes, both_keys, both_values, static_cast<Vertex>(count), 0, bits,
                                          stream),
          "sort");
  };
  run(nullptr);
  const Buffer<std::byte> workspace(backend, static_cast<Index>(bytes) + 1);
  run(workspace.data());
  if (both_keys.Current() != keys) {
    backend.copy(keys, spare_keys.data(), count * sizeof(*keys));
  }
  if (both_values.Current() != values) {
    backend.copy(values, spare_values.data(), count * sizeof(*values));
  }
}

} // namespace rbfmap
