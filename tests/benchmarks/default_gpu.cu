// The default mapping on the GPU. The targets are for an H100.

#include "benchmark.hpp"
#include "support/array.hpp"
#include "support/solver_meshes.hpp"

using namespace rbfmap;
using namespace workloads;

namespace
{

constexpr std::size_t million = 1000000;
constexpr double mebibyte = 1 << 20;

/// A workload with its field on the host and on the device.
struct Workload {
  Case meshes;
  Executor exec = cuda_executor();
  Array<double> input{exec, meshes.given};
  Array<double> output{exec, meshes.wanted};
  std::optional<Mapping> mapping{};

  double set_up_ms(Options options = {})
  {
    options.executor = ExecutorKind::Cuda;
    return median_set_up_ms(5, mapping, meshes, options);
  }

  double device_map_ms(int runs = 51)
  {
    return median_ms(runs, [&] {
      mapping->map({input.data(), meshes.source.size()}, {output.data(), meshes.target.size()});
    });
  }

  /// Of a map and of its transpose.
  std::pair<double, double> both_ways_ms(int components)
  {
    Values fields(components * meshes.source.size());
    for (std::size_t k = 0; k < fields.size(); ++k) {
      fields[k] = meshes.given[k / components] * static_cast<double>(1 + k % components);
    }
    Array<double> from(exec, fields);
    Array<double> to(exec, Values(components * meshes.target.size()));
    const std::span at_source(from.data(), fields.size());
    const std::span at_target(to.data(), components * meshes.target.size());
    const double forth = median_ms(31, [&] { mapping->map(at_source, at_target, components); });
    return {forth, median_ms(31, [&] { mapping->map_transposed(at_target, at_source, components); })};
  }

  double host_map_ms(int components)
  {
    const Values from = noise(components * meshes.source.size());
    Values to(components * meshes.target.size());
    return median_ms(31, [&] { mapping->map(from, to, components); });
  }

  double error() { return rms_difference(mapping->map(meshes.given), meshes.wanted); }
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
  double noise_gain;
  double set_up;
  double map;
  double vector;
  double mebibytes;
  double least_mebibytes = NAN; ///< with minimal-memory
};

/// Returns the times of the set-up and of a map.
std::pair<double, double> measure(const std::string &name, Workload &work, Targets targets)
{
  const double set_up = work.set_up_ms();
  const double map = work.device_map_ms();
  const Report report = work.mapping->report();
  std::printf("%s: %ld clusters, %ld rough, %ld widened, amplification %.3g\n", name.c_str(), *report.clusters,
              *report.rough_clusters, *report.widened_clusters, *report.amplification);
  print_row(name + ": peak memory", work.peak_mebibytes(), "MiB", "target", targets.mebibytes);
  print_row(name + ": RMS error", work.error(), "", "target", targets.error);
  print_row(name + ": noise gain", noise_gain(*work.mapping, work.meshes.source.size()), "", "target",
            targets.noise_gain);
  print_row(name + ": set-up", set_up, "ms", "target", targets.set_up);
  print_row(name + ": scalar map, on the device", map, "ms", "target", targets.map);
  const auto [forth, back] = work.both_ways_ms(3);
  print_row(name + ": 3-vector map, on the device", forth, "ms", "target", targets.vector);
  print_row(name + ": its transpose", back, "ms", "target", targets.vector);
  return {set_up, map};
}

void measure_in_full(const std::string &name, Pair meshes, Targets targets)
{
  Workload work{with_franke(std::move(meshes))};
  const auto [set_up, map] = measure(name, work, targets);
  print_row(name + ": memory held over map time", 1e-6 * work.mapping->report().memory_bytes / map, "GB/s",
            "device copy", copy_bandwidth());
  print_row(name + ": scalar map, host arrays", work.host_map_ms(1), "ms", "target", 1.1);
  print_row(name + ": 3-vector map, host arrays", work.host_map_ms(3), "ms", "target", 3);
  const auto [forth, back] = work.both_ways_ms(32);
  print_row(name + ": 32 fields, on the device", forth, "ms", "32 scalars", 32 * map);
  print_row(name + ": their transpose", back, "ms", "32 scalars", 32 * map);
  print_row(name + ": conservative set-up", work.set_up_ms({.constraint = Constraint::Conservative}), "ms",
            "consistent", set_up);
  print_row(name + ": conservative map", work.device_map_ms(), "ms", "consistent", map);
  work.set_up_ms({.precision = Precision::Double});
  print_row(name + ": map with precision double", work.device_map_ms(), "ms", "mixed", map);
  print_row(name + ": its RMS error", work.error(), "", "target", targets.error);
  work.set_up_ms({.execution_mode = ExecutionMode::MinimalMemory});
  print_row(name + ": minimal-memory map", work.device_map_ms(5), "ms", "stored", map);
  print_row(name + ": minimal-memory peak", work.peak_mebibytes(), "MiB", "target", targets.least_mebibytes);
}

} // namespace

void benchmark_default()
{
  measure_in_full("sphere", sphere(million), {1.3e-11, 1.1, 20, 0.35, 0.45, 700, 360});
  measure_in_full("cube", cube(million), {1e-7, 1.1, 55, 0.46, 0.65, 1150, 406});
  measure_in_full("graded", graded(million), {1e-10, 1.1, 20, 0.35, 0.45, 700, 356});
}

void benchmark_solver_meshes()
{
  const std::tuple<const char *, Case (*)(std::size_t), Targets> cases[] = {
      {"wing", wing, {1e-7, 1.1, 35, 0.34, 0.52, 900}},
      {"faceted", faceted, {2.55e-6, 1.1, 35, 0.34, 0.52, 900}},
      {"single", single, {2.1e-6, 1.1, 35, 0.34, 0.52, 900}},
      {"coarse_fine", coarse_fine, {6.3e-5, 1.1, 35, 0.34, 0.52, 900}},
      {"box", box, {7.2e-5, 1.1, 35, 0.34, 0.52, 900}},
      {"radial_gap", radial_gap, {1e-4, 1.1, 35, 0.34, 0.52, 900}},
      {"layers", layers, {6e-5, 1.5, 55, 0.5, 0.65, 1200}},
      {"lattice", lattice, {5.7e-7, 1.5, 55, 0.5, 0.65, 1200}}};
  for (const auto &[name, make, targets] : cases) {
    Workload work{make(million)};
    measure(name, work, targets);
  }
}

void benchmark_local()
{
  for (const auto &[name, make] : named_workloads) {
    Workload work{with_franke(make(million))};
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
    Workload small{with_franke(make(million))};
    const double set_up = small.set_up_ms();
    const double map = small.device_map_ms();
    Workload large{with_franke(make(10 * million))};
    print_row(name + " 10,000,000: set-up", large.set_up_ms(), "ms", "1,000,000", set_up);
    print_row(name + " 10,000,000: scalar map, on the device", large.device_map_ms(), "ms", "1,000,000", map);
    print_row(name + " 10,000,000: peak memory", large.peak_mebibytes(), "MiB", "1,000,000", small.peak_mebibytes());
    print_row(name + " 10,000,000: RMS error", large.error(), "", "1,000,000", small.error());
  }
}
