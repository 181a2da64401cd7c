#include "mapping/methods.hpp"

#include <cuda_runtime_api.h>

#include <memory>

namespace
{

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

} // namespace

BOOST_AUTO_TEST_SUITE(device_memory, *only_on_cuda())

BOOST_AUTO_TEST_CASE(device_arrays_give_the_bits_of_host_arrays)
{
  const Pair meshes = cube(300);
  const DeviceValues source(meshes.source.coordinates);
  const DeviceValues target(meshes.target.coordinates);
  const DeviceValues input(noise(900));
  for_each_of(all_methods, [&](const std::string &method) {
    const Values expected = mapping_of(meshes, method).map(noise(900), 3);
    Mapping mapping({source.span()}, {target.span()}, options(method));
    const DeviceValues output(Values(900, NAN));
    mapping.map(input.span(), output.span(), 3);
    BOOST_TEST(output.read() == expected);
    BOOST_TEST(mapping.map(input.span(), 3) == expected);
  });
}

BOOST_AUTO_TEST_CASE(host_arrays_longer_than_the_staging_memory_arrive_whole)
{
  const Cloud mesh = cube(100003).source;
  const Values values = noise(37 * mesh.size());
  for (const std::string threads : {"1", "3", "8"}) {
    BOOST_TEST((mapping_of({mesh, mesh}, "method: nearest-neighbor, n-threads: " + threads).map(values, 37) == values));
  }
}

BOOST_AUTO_TEST_CASE(the_cpu_refuses_device_arrays)
{
  const DeviceValues input(noise(20));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"device memory", "executor: cuda"},
                   [&] { return mapping_of(cube(20), "executor: cpu").map(input.span()); }));
}

BOOST_AUTO_TEST_SUITE_END()
