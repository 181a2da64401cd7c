// Cells and ranges on the GPU. The targets are a fifth more than version 0.3.0 took on an H100.

#include "benchmark.hpp"
#include "support/array.hpp"
#include "support/grids.hpp"

using namespace rbfmap;
using namespace workloads;

namespace
{

/// The medians of the set-up from host arrays, and of a map between device arrays.
std::pair<double, double> time_mapping(const Mesh &source, const Mesh &target, const std::string &entries,
                                       const Values &field)
{
  const Options options = Options::from_yaml("{executor: cuda, " + entries + "}");
  std::optional<Mapping> mapping;
  std::vector<double> times;
  for (int run = 0; run < 5; ++run) {
    mapping.reset();
    times.push_back(elapsed_ms([&] { mapping.emplace(source, target, options); }));
  }
  const Executor exec = cuda_executor();
  const Values result = mapping->map(field);
  Array<double> input(exec, field);
  Array<double> output(exec, result);
  const Report &report = mapping->report();
  if (report.source_total) {
    std::printf("  the total changes by %.1e, peak memory %lld MiB, %zu warnings\n",
                report.target_total->back() / report.source_total->back() - 1,
                static_cast<long long>(report.peak_memory_bytes >> 20), report.warnings.size());
  }
  return {median(times), median_ms(51, [&] {
            mapping->map({input.data(), field.size()}, {output.data(), result.size()});
          })};
}

void print_times(const std::string &what, std::pair<double, double> times, const std::string &baseline,
                 std::pair<double, double> others)
{
  print_row(what + ": set-up", times.first, "ms", baseline, others.first);
  print_row(what + ": map", times.second, "ms", baseline, others.second);
}

} // namespace

void benchmark_cells()
{
  // Two facetings of half a pipe, a third of a cell apart.
  const Grid fluid = make_grid(Quad, 1000, 1000).moved(to_pipe(0.3));
  const Grid faces = fluid.cells();
  const Grid solid = make_grid(Quad, 1111, 900).moved(to_pipe(0.3003));
  print_times("integral-preserving, cells",
              time_mapping(faces, solid.cells(), "constraint: integral-preserving", faces.sample(franke)), "target",
              {27.6, 0.144});
  print_times("integral-preserving, points",
              time_mapping(fluid, solid, "constraint: integral-preserving", fluid.sample(franke)), "target",
              {67.2, 0.204});
  print_times("nodal-loads", time_mapping(faces, solid, "constraint: nodal-loads", faces.sample(franke)), "target",
              {33.6, 0.168});
  print_times("pressure-loads", time_mapping(faces, solid, "constraint: pressure-loads", faces.sample(franke)),
              "target", {48, 0.372});
  print_times("pressure-loads, bare points",
              time_mapping(faces.places(), solid, "constraint: pressure-loads", faces.sample(franke)), "target",
              {85.2, 1.68});

  const Pair meshes = sphere(1000000);
  const auto time_points = [&](const std::string &entries) {
    return time_mapping(meshes.source, meshes.target, entries, meshes.source.sample(franke));
  };
  const auto plain = time_points("method: rbf");
  print_times("non-negative", time_points("non-negative: true"), "target", {32.4, 0.228});
  print_times("bounds: local", time_points("bounds: local"), "default; 1.3 and 1.5 x", plain);
  print_times("bounds: [0, 1]", time_points("bounds: [0, 1]"), "default; 1.3 and 1.5 x", plain);
}
