// Memory stays flat over as many calls as a long simulation makes.

#include "mapping/methods.hpp"
#include "support/allocations.hpp"

#include <malloc.h>
#include <unistd.h>

#ifdef RBFMAP_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

namespace
{

const std::vector<std::string> endured_methods = {
    "method: rbf",
    "method: rbf-local, constraint: conservative",
    "method: rbf-global-direct",
    "method: rbf-global-iterative, basis-function: volume-splines, polynomial: on, warm-start: false",
    "method: nearest-neighbor",
};

struct Footprint {
  Holdings held = holdings();
  std::int64_t heap = 0;
  std::int64_t resident = 0;
  std::int64_t device = 0;

  Footprint()
  {
    const auto info = mallinfo2();
    heap = static_cast<std::int64_t>(info.uordblks + info.hblkhd);
    std::int64_t total = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    resident *= sysconf(_SC_PAGESIZE);
#ifdef RBFMAP_HAS_CUDA
    std::size_t free = 0;
    std::size_t all = 0;
    if (runs_on_cuda()) {
      BOOST_REQUIRE(cudaMemGetInfo(&free, &all) == cudaSuccess);
    }
    device = static_cast<std::int64_t>(all - free);
#endif
  }
};

/// Calls `step(number)` a tenth as often to warm up, then so many times. The steps must repeat after every ten.
template <class Step>
void check_flat(int steps, const Step &step)
{
  const auto run = [&](int count) {
    for (int number = 0; number < count; ++number) {
      step(number % 10);
    }
    return Footprint();
  };
  const Footprint before = run(steps / 10);
  const Footprint after = run(steps);
  // Which of the spare blocks an update takes may vary.
  BOOST_TEST(after.held.executor_bytes <= before.held.executor_bytes + before.held.executor_bytes / 100);
  BOOST_TEST(after.held.host_blocks <= before.held.host_blocks + 8);
  // The allocators' caches and the driver's queues move these a little.
  BOOST_TEST(after.heap - before.heap < (runs_on_cuda() ? 1 << 20 : 1 << 16));
  BOOST_TEST(after.resident - before.resident < 8 << 20);
  BOOST_TEST(after.device - before.device < 4 << 20);
}

/// A mesh that bends and changes its size from step to step.
Cloud at_step(const Cloud &mesh, int step)
{
  Cloud result = mesh.moved([=](Position p) { return Position{p[0], p[1], p[2] + 0.02 * step * std::sin(3 * p[0])}; });
  result.coordinates.resize(3 * (mesh.size() - step));
  return result;
}

} // namespace

BOOST_AUTO_TEST_SUITE(endurance)

BOOST_AUTO_TEST_CASE(a_hundred_thousand_maps)
{
  const Pair meshes = cube(50);
  const Values field = meshes.source.sample(franke);
  for_each_of(endured_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of(meshes, method);
    const Values first = mapping.map(field);
    Values result(first.size());
    const int maps = mapping.report().method == rbfmap::Method::PumDirect ? 100000
                     : mapping.report().iterations                        ? 1000
                                                                          : 10000;
    check_flat(maps,
               [&](int step) { step % 2 == 0 ? mapping.map_transposed(field, result) : mapping.map(field, result); });
    BOOST_TEST(result == first);
  });
}

BOOST_AUTO_TEST_CASE(a_thousand_set_ups_and_updates)
{
  const Pair meshes = cube(50);
  const Values field = meshes.source.sample(franke);
  for_each_of(endured_methods, [&](const std::string &method) {
    const Options chosen = options(method);
    Mapping mapping(meshes.source, at_step(meshes.target, 9), chosen);
    const Values first = mapping.map(field);
    const int steps = mapping.report().method == rbfmap::Method::PumDirect ? 1000 : 200;
    Values result;
    check_flat(steps,
               [&](int step) { result = Mapping(meshes.source, at_step(meshes.target, step), chosen).map(field); });
    BOOST_TEST(result == first);
    check_flat(steps, [&](int step) {
      const Cloud target = at_step(meshes.target, step);
      step % 2 == 0 ? mapping.update(meshes.source, target) : mapping.update_target(target);
      result = mapping.map(field);
    });
    BOOST_TEST(result == first);
  });
}

BOOST_AUTO_TEST_SUITE_END()
