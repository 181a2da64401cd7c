// What a host does with its GPU around a mapping. Each suite runs in a process of its own.

#include "api/device_values.hpp"
#include "mapping/methods.hpp"

#include <thread>

BOOST_AUTO_TEST_SUITE(gpu_host, *only_on_cuda())

BOOST_AUTO_TEST_CASE(a_blocking_map_waits_for_the_per_thread_stream)
{
  Mapping mapping = mapping_of(cube(300));
  const DeviceValues fresh(noise(300));
  const DeviceValues input(Values(300, 0.0));
  const DeviceValues output(Values(300, 0.0));
  const Values expected = mapping.map(noise(300));
  mapping.map(input.span(), output.span());
  const auto stall = [](void *) { std::this_thread::sleep_for(std::chrono::milliseconds(300)); };
  BOOST_REQUIRE(cudaLaunchHostFunc(cudaStreamPerThread, stall, nullptr) == cudaSuccess);
  BOOST_REQUIRE(cudaMemcpyAsync(input.span().data(), fresh.span().data(), input.span().size_bytes(), cudaMemcpyDefault,
                                cudaStreamPerThread) == cudaSuccess);
  mapping.map(input.span(), output.span());
  BOOST_TEST(output.read() == expected);
}

BOOST_AUTO_TEST_CASE(a_reset_ends_the_mappings_before_it_and_no_later_one)
{
  const Pair meshes = cube(50000); // large enough for the staging memory
  const Values field = noise(3 * 50000);
  std::optional<Mapping> before = mapping_of(meshes);
  const Values expected = before->map(field, 3);
  BOOST_TEST(mapping_of(meshes).map(field, 3) == expected); // it leaves a stream for the next
  BOOST_REQUIRE(cudaSetDevice(0) == cudaSuccess);           // a runtime resets only a device that it has used
  BOOST_REQUIRE(cudaDeviceReset() == cudaSuccess);
  BOOST_TEST(fails(ErrorCode::ExecutorUnavailable, {"reset"}, [&] { return before->map(field, 3); }));
  // The caller's next pinned memory tends to lie where the library's was.
  std::vector<std::span<unsigned char>> blocks;
  for (const std::size_t bytes : {std::size_t{512}, std::size_t{1} << 16, std::size_t{1} << 20}) {
    void *block = nullptr;
    BOOST_REQUIRE(cudaMallocHost(&block, bytes) == cudaSuccess);
    std::ranges::fill(blocks.emplace_back(static_cast<unsigned char *>(block), bytes), 7);
  }
  Mapping after = mapping_of(meshes);
  for (const std::span<unsigned char> block : blocks) {
    BOOST_TEST(std::ranges::count(block, 7) == std::ssize(block));
    BOOST_REQUIRE(cudaFreeHost(block.data()) == cudaSuccess);
  }
  BOOST_TEST(fails(ErrorCode::ExecutorUnavailable, {"reset"}, [&] { return before->map(field, 3); }));
  before.reset();
  BOOST_TEST(after.map(field, 3) == expected);
}

BOOST_AUTO_TEST_CASE(a_subset_of_an_array_on_another_gpu_is_mapped, *boost::unit_test::precondition([](auto) {
                       int count = 0;
                       boost::test_tools::assertion_result result =
                           cudaGetDeviceCount(&count) == cudaSuccess && count > 1;
                       result.message() << "needs two GPUs";
                       return result;
                     }))
{
  const Pair meshes = cube(300);
  const std::vector<std::int64_t> subset{5, 200, 17, 99, 42};
  const DeviceValues source(meshes.source.coordinates);
  const DeviceValues input(noise(300));
  Values expected(300, 5.0);
  const DeviceValues output(expected);
  Mapping mapping({.coordinates = source.span(), .subset = subset},
                  {.coordinates = meshes.target.coordinates, .subset = subset}, {.gpu_device_id = 1});
  mapping.map(noise(300), expected);
  mapping.map(input.span(), output.span());
  BOOST_TEST(output.read() == expected);
}

BOOST_AUTO_TEST_SUITE_END()

// CTest puts empty libraries in the place of cuBLAS, cuSOLVER and cuSPARSE.
BOOST_AUTO_TEST_SUITE(without_vendor_libraries, *boost::unit_test::disabled())

BOOST_AUTO_TEST_CASE(the_global_methods_take_the_cpu_and_the_others_the_gpu)
{
  const Pair meshes = cube(2500);
  BOOST_TEST(fails(ErrorCode::ExecutorUnavailable, {"cublas", "executor: cpu"},
                   [&] { return mapping_of(meshes, "method: rbf-global-direct, executor: cuda"); }));
  unsetenv("RBFMAP_EXECUTOR");
  for (const std::string method : {"rbf-global-direct", "rbf-global-iterative", "rbf-local", "rbf"}) {
    Mapping mapping = mapping_of(meshes, "constraint: conservative, method: " + method);
    BOOST_TEST((mapping.gpu_device_id() < 0) == method.starts_with("rbf-global"));
    BOOST_TEST(std::abs(inner(mapping.map(Values(2500, 1)), Values(2500, 1)) - 2500) < 1e-6);
  }
}

BOOST_AUTO_TEST_SUITE_END()
