// The default mapping on the CPU.

#include "benchmark.hpp"

#include <rbfmap/parallel.hpp>

using namespace rbfmap;
using namespace workloads;

namespace
{

/// How fast some threads sum an array that no cache holds, in GB/s.
double read_bandwidth(int threads)
{
  const Values values(std::size_t{1} << 27, 0.5);
  const Executor exec = cpu_executor(threads);
  constexpr int length = 4096;
  const auto part = [data = values.data()](Index i) {
    return Team::sum(length, [&](int j) { return data[i * length + j]; });
  };
  volatile double sum = 0;
  const double ms = median_ms(5, [&] {
    sum = parallel_reduce(exec, "read", Range1D(values.size() / length).costing(length), 0.0, part, Sum{});
  });
  return 8e-6 * static_cast<double>(values.size()) / ms;
}

void measure(const std::string &name, const Pair &meshes, double set_up_limit, double map_limit)
{
  const Values values = meshes.source.sample(franke);
  Values result(meshes.target.size());
  std::optional<Mapping> mapping;
  double serial = 0;
  for (const int threads : {1, cpu_executor().threads}) {
    const std::string what = name + ", " + std::to_string(threads) + " thread(s): ";
    const double set_up =
        median_set_up_ms(threads == 1 ? 3 : 5, mapping, meshes, {.executor = ExecutorKind::Cpu, .n_threads = threads});
    const double map = median_ms(5, [&] { mapping.value().map(values, result); });
    if (threads == 1) {
      serial = set_up;
      print_row(what + "set-up", set_up, "ms", "target", set_up_limit);
    } else {
      print_row(what + "set-up", serial, "ms", "on 1 thread, over this time", set_up);
    }
    print_row(what + "map", map, "ms", "target for 1 thread", map_limit);
    print_row(what + "memory held over map time",
              1e-6 * static_cast<double>(mapping.value().report().memory_bytes) / map, "GB/s", "summing an array",
              read_bandwidth(threads));
  }
  std::printf("%s: RMS error %.3g\n", name.c_str(), rms_difference(result, meshes.target.sample(franke)));
}

} // namespace

void benchmark_default_cpu()
{
  measure("sphere", sphere(1000000), 3300, 70);
  measure("cube", cube(1000000), 7000, 116);
}

void benchmark_default_scipy()
{
  const Pair meshes = sphere(100000);
  const Values values = meshes.source.sample(franke);
  Values result;
  const double ours = median_ms(5, [&] {
    result = Mapping(meshes.source, meshes.target, {.executor = ExecutorKind::Cpu, .n_threads = 1}).map(values);
  });
  const auto theirs = run_peer("scipy --count 100000 --neighbors 50", 2);
  print_row("sphere 100000, 1 thread: set-up and one map", ours, "ms", "SciPy, 50 neighbours", theirs[0]);
  print_row("RMS error", rms_difference(result, meshes.target.sample(franke)), "", "SciPy, 50 neighbours", theirs[1]);
}
