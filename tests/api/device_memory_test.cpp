#include "api/device_values.hpp"
#include "mapping/methods.hpp"

namespace
{

struct OwnStream {
  cudaStream_t handle = nullptr;

  OwnStream() { BOOST_REQUIRE(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking) == cudaSuccess); }
  OwnStream(const OwnStream &) = delete;
  OwnStream &operator=(const OwnStream &) = delete;
  ~OwnStream() { cudaStreamDestroy(handle); }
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

// Capturing a stream into a graph fails if anything waits or calls cudaMalloc, and shows any other allocation as a
// node.
BOOST_AUTO_TEST_CASE(a_map_on_a_stream_neither_waits_nor_allocates)
{
  const Pair meshes = {grid(31, 29), grid(23, 37)};
  const std::vector<std::int64_t> source_cells = triangles(31, 29);
  const std::vector<std::int64_t> target_cells = triangles(23, 37);
  const Values field = noise(2 * meshes.source.size());
  const OwnStream stream;
  std::vector<std::string> methods = all_methods;
  std::erase_if(methods, [](const std::string &method) { return method.find("iterative") != std::string::npos; });
  methods.insert(methods.end(), {"constraint: conservative", "constraint: conservative, method: rbf-local",
                                 "constraint: scaled-consistent-volume"});
  for_each_of(methods, [&](const std::string &method) {
    Mapping mapping({meshes.source.coordinates, 2, source_cells}, {meshes.target.coordinates, 2, target_cells},
                    options(method));
    for (const int components : {2, 1}) {
      const Values values(field.begin(), field.begin() + components * std::ssize(field) / 2);
      const DeviceValues input(values);
      const DeviceValues output(Values(components * meshes.target.size(), NAN));
      mapping.reserve(components);
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t instance = nullptr;
      BOOST_REQUIRE(cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
      BOOST_CHECK_NO_THROW(mapping.map(input.span(), output.span(), components, {stream.handle}));
      BOOST_REQUIRE(cudaStreamEndCapture(stream.handle, &graph) == cudaSuccess);
      std::vector<cudaGraphNode_t> nodes(1000);
      std::size_t count = nodes.size();
      BOOST_REQUIRE(cudaGraphGetNodes(graph, nodes.data(), &count) == cudaSuccess);
      for (std::size_t i = 0; i < count; ++i) {
        cudaGraphNodeType type{};
        cudaGraphNodeGetType(nodes[i], &type);
        BOOST_TEST(
            (type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemset || type == cudaGraphNodeTypeMemcpy),
            "node of type " << type);
      }
      BOOST_REQUIRE(cudaGraphInstantiate(&instance, graph) == cudaSuccess);
      BOOST_REQUIRE(cudaGraphLaunch(instance, stream.handle) == cudaSuccess);
      BOOST_REQUIRE(cudaStreamSynchronize(stream.handle) == cudaSuccess);
      BOOST_TEST(max_difference(output.read(), mapping.map(values, components)) < 1e-12);
      cudaGraphExecDestroy(instance);
      cudaGraphDestroy(graph);
    }
  });
}

BOOST_AUTO_TEST_CASE(maps_on_several_streams_follow_each_other)
{
  const Pair meshes = cube(300);
  for_each_of(all_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of(meshes, method);
    const DeviceValues first(noise(300));
    const DeviceValues second(Values(300, NAN));
    const DeviceValues third(Values(300, NAN));
    const Values expected = mapping.map_transposed(mapping.map(noise(300)));
    mapping.map(first.span(), second.span(), 1, {OwnStream().handle});
    mapping.map_transposed(second.span(), third.span(), 1, {OwnStream().handle});
    mapping.wait();
    BOOST_TEST(third.read() == expected);
  });
}

BOOST_AUTO_TEST_CASE(bad_input_on_the_device_is_reported_and_then_forgotten)
{
  Mapping mapping = mapping_of(cube(300));
  Values values = noise(300);
  const DeviceValues good(values);
  values[17] = values[250] = NAN;
  const DeviceValues bad(values);
  const DeviceValues output(Values(300, 5.0));
  const OwnStream stream;
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"vertex 17 "}, [&] { mapping.map(bad.span(), output.span()); }));
  BOOST_TEST(output.read() == Values(300, 5.0));

  mapping.map(bad.span(), output.span(), 1, {stream.handle});
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"vertex 17 "}, [&] { mapping.wait(); }));
  mapping.map(bad.span(), output.span(), 1, {stream.handle});
  cudaStreamSynchronize(stream.handle);
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"vertex 17 "},
                   [&] { mapping.map(good.span(), output.span(), 1, {stream.handle}); }));
  mapping.map(good.span(), output.span(), 1, {stream.handle});
  mapping.wait();
  BOOST_TEST(output.read() == mapping.map(noise(300)));
  BOOST_TEST(
      fails(ErrorCode::InvalidInput, {"on a stream"}, [&] { mapping.map(values, output.span(), 1, {stream.handle}); }));
}

BOOST_AUTO_TEST_CASE(subsets_of_device_arrays_match_those_of_host_arrays)
{
  const Pair meshes = cube(300);
  std::vector<std::int64_t> subset;
  for (int vertex = 299; vertex > 0; vertex -= 2) {
    subset.push_back(vertex);
  }
  const DeviceValues source(meshes.source.coordinates);
  Mapping mapping({.coordinates = source.span(), .subset = subset},
                  {.coordinates = meshes.target.coordinates, .subset = subset});
  Values expected(600, 5.0);
  const DeviceValues input(noise(600));
  const DeviceValues output(expected);
  mapping.map(noise(600), expected, 2);
  mapping.map(input.span(), output.span(), 2, {});
  mapping.wait();
  BOOST_TEST(output.read() == expected);
}

BOOST_AUTO_TEST_CASE(auto_keeps_small_meshes_on_the_cpu_until_the_gpu_is_wanted)
{
  unsetenv("RBFMAP_EXECUTOR");
  const Pair meshes = cube(300);
  const Values expected = mapping_of(meshes, "executor: cuda").map(noise(300));
  Mapping mapping = mapping_of({meshes.source, cube(77).target});
  mapping.update_target(meshes.target);
  BOOST_TEST(mapping.gpu_device_id() == -1);
  BOOST_TEST(mapping.map(DeviceValues(noise(300)).span()) == expected);
  BOOST_TEST((mapping.report().executor == rbfmap::ExecutorKind::Cuda));

  mapping = mapping_of(meshes);
  mapping.update_target(cube(5000).target);
  BOOST_TEST(mapping.gpu_device_id() >= 0);
  BOOST_TEST(mapping_of({meshes.source, cube(5000).target}).gpu_device_id() >= 0);
  setenv("RBFMAP_EXECUTOR", "cuda", 1);
}

BOOST_AUTO_TEST_CASE(the_cpu_refuses_device_arrays)
{
  const DeviceValues input(noise(20));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"device memory", "executor: cuda"},
                   [&] { return mapping_of(cube(20), "executor: cpu").map(input.span()); }));
}

BOOST_AUTO_TEST_SUITE_END()
