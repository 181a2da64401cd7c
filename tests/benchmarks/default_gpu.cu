// The default mapping on the GPU. The targets are for an H100.

#include "benchmark.hpp"
#include "support/array.hpp"

using namespace rbfmap;
using namespace workloads;

namespace
{

constexpr std::size_t million = 1000000;
constexpr double mebibyte = 1 << 20;

/// A workload with its field on the host and on the device.
struct Workload {
  Pair meshes;
  Executor exec = cuda_executor();
  Values values = meshes.source.sample(franke);
  Values result = values;
  Array<double> input{exec, values};
  Array<double> output{exec, values};
  std::optional<Mapping> mapping{};

  double set_up_ms(Options options = {})
  {
    options.executor = ExecutorKind::Cuda;
    return median_set_up_ms(5, mapping, meshes, options);
  }

  double device_map_ms(int runs = 51)
  {
    return median_ms(runs, [&] { mapping->map({input.data(), values.size()}, {output.data(), values.size()}); });
  }

  double host_map_ms(int components)
  {
    const Values from = noise(components * values.size());
    Values to = from;
    return median_ms(31, [&] { mapping->map(from, to, components); });
  }

  double error() { return rms_difference(mapping->map(values), meshes.target.sample(franke)); }
  double peak_mebibytes() const { return static_cast<double>(mapping->report().peak_memory_bytes) / mebibyte; }
};

/// Bytes read plus bytes written by a large copy, in GB/s.
double copy_bandwidth()
{
  const std::size_t bytes = std::size_t{1} << 30;
  char *memory = nullptr;
  detail::cuda::check(cudaMalloc(&memory, 2 * bytes), "allocate");
  const double ms = median_ms(11, [&] {
    cudaMemcpy(memory, memory + bytes, bytes, cudaMemcpyDeviceToDevice);
    detail::cuda::check(cudaDeviceSynchronize(), "copy");
  });
  cudaFree(memory);
  return 2e-6 * bytes / ms;
}

struct Targets {
  double error;
  double set_up;
  double map;
  double memory;
};

/// Returns the figures reached.
Targets measure(const std::string &name, Pair meshes, Targets targets)
{
  Workload work{std::move(meshes)};
  const double set_up = work.set_up_ms();
  const double map = work.device_map_ms();
  const Report report = work.mapping->report();
  const Targets reached{work.error(), set_up, map, work.peak_mebibytes()};
  std::printf("%s: %ld clusters, %ld rough, %ld widened, amplification %.3g\n", name.c_str(), *report.clusters,
              *report.rough_clusters, *report.widened_clusters, *report.amplification);
  print_row(name + ": RMS error", reached.error, "", "target", targets.error);
  print_row(name + ": set-up", set_up, "ms", "target", targets.set_up);
  print_row(name + ": scalar map, on the device", map, "ms", "target", targets.map);
  print_row(name + ": memory held over map time", 1e-6 * report.memory_bytes / map, "GB/s", "device copy",
            copy_bandwidth());
  print_row(name + ": peak memory", reached.memory, "MiB", "target", targets.memory);
  print_row(name + ": scalar map, host arrays", work.host_map_ms(1), "ms", "target", 3);
  print_row(name + ": 3-vector map, host arrays", work.host_map_ms(3), "ms", "target", 6.5);
  print_row(name + ": conservative set-up", work.set_up_ms({.constraint = Constraint::Conservative}), "ms",
            "consistent", set_up);
  print_row(name + ": conservative map", work.device_map_ms(), "ms", "consistent", map);
  work.set_up_ms({.execution_mode = ExecutionMode::MinimalMemory});
  print_row(name + ": minimal-memory map", work.device_map_ms(5), "ms", "stored", map);
  print_row(name + ": minimal-memory peak", work.peak_mebibytes(), "MiB", "target", 500);
  return reached;
}

} // namespace

void benchmark_default()
{
  const Targets on_sphere = measure("sphere", sphere(million), {3.8e-11, 75, 0.7, 2000});
  measure("cube", cube(million), {1e-7, 75, 1, 2800});
  measure("graded", graded(million), {2e-9, 1.5 * on_sphere.set_up, 1.5 * on_sphere.map, 2000});
}

void benchmark_local()
{
  for (const auto &[name, make] : named_workloads) {
    Workload work{make(million)};
    print_row(name + ": set-up", work.set_up_ms({.method = Method::Local}), "ms", "target", 75);
    const double map = work.device_map_ms();
    print_row(name + ": scalar map, on the device", map, "ms", "target", 0.25);
    print_row(name + ": peak memory", work.peak_mebibytes(), "MiB", "target", 500);
    const double error = work.error();
    work.set_up_ms({.method = Method::Local, .constraint = Constraint::Conservative});
    print_row(name + ": conservative map", work.device_map_ms(), "ms", "consistent", map);
    work.set_up_ms();
    print_row(name + ": RMS error", error, "", "the default method", work.error());
  }
}

void benchmark_default_large()
{
  for (const auto &[name, make] : named_workloads) {
    Workload small{make(million)};
    const double set_up = small.set_up_ms();
    const double map = small.device_map_ms();
    Workload large{make(10 * million)};
    print_row(name + " 10,000,000: set-up", large.set_up_ms(), "ms", "1,000,000", set_up);
    print_row(name + " 10,000,000: scalar map, on the device", large.device_map_ms(), "ms", "1,000,000", map);
    print_row(name + " 10,000,000: peak memory", large.peak_mebibytes(), "MiB", "1,000,000", small.peak_mebibytes());
    print_row(name + " 10,000,000: RMS error", large.error(), "", "1,000,000", small.error());
  }
}
