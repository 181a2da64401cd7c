#include "benchmark.hpp"
#include "support/volumes.hpp"

using namespace rbfmap;
using namespace workloads;

namespace
{

struct Solve {
  double map_ms;
  double error;
  Report report;

  [[nodiscard]] double steps() const { return report.iterations.value_or(0); }
};

Solve solve(const Pair &meshes, const std::string &entries, int runs, ExecutorKind executor = ExecutorKind::Cuda)
{
  Options options = Options::from_yaml("{method: rbf-global-iterative, " + entries + "}");
  options.executor = executor;
  Mapping mapping(meshes.source, meshes.target, options);
  const Values values = meshes.source.sample(franke);
  Values result(meshes.target.size());
  const auto map = [&] { mapping.map(values, result); };
  const double ms = runs > 1 ? median_ms(runs, map) : elapsed_ms(map);
  return {ms, rms_difference(result, meshes.target.sample(franke)), mapping.report()};
}

/// Set-up and one map, after a run that warms up. The field has the same function in each component.
void time_global(const std::string &what, const Pair &meshes, const std::string &entries, int components, double must,
                 int runs = 3)
{
  const auto repeated = [&](const Cloud &cloud) {
    Values field;
    for (const double value : cloud.sample(franke)) {
      field.insert(field.end(), components, value);
    }
    return field;
  };
  const Values field = repeated(meshes.source);
  Values result(meshes.target.size() * components);
  Report report;
  const double ms = median_ms(runs, [&] {
    Mapping mapping(meshes.source, meshes.target, Options::from_yaml("{executor: cuda, " + entries + "}"));
    mapping.map(field, result, components);
    report = mapping.report();
  });
  print_row(what + ": set-up and map", ms / 1e3, "s", "must", must);
  std::printf("  %s: set-up %.3f s, map %.3f s, %d steps, %.2f GB, RMS error %.2g, %zu warnings\n",
              std::string(to_string(report.method)).c_str(), report.setup_seconds, report.map_seconds,
              report.iterations.value_or(0), 1e-9 * static_cast<double>(report.peak_memory_bytes),
              rms_difference(result, repeated(meshes.target)), report.warnings.size());
}

const std::string volume_splines =
    "method: rbf-global-iterative, basis-function: volume-splines, polynomial: on, solver-rtol: 1e-6";

} // namespace

void benchmark_global()
{
  time_global("sphere 1,000,000", sphere(1000000), volume_splines, 1, 3);
  time_global("sphere 400,000 to cube 10,000,000", {sphere(400000).source, cube(10000000).target}, volume_splines, 3,
              1.5);
  time_global("graded 1,000,000", graded(1000000), volume_splines, 1, NAN, 1);
  time_global("cube 1,000,000", cube(1000000), volume_splines, 1, NAN, 1);
  time_global("a wing's volume mesh, no option", around_wing(400, 100, 250), "", 3, NAN, 1);
}

void benchmark_global_large()
{
  time_global("sphere 10,000,000", sphere(10000000), volume_splines, 1, 40, 1);
}

void benchmark_gradient()
{
  for (const auto &[name, make] : named_workloads) {
    const Pair meshes = make(1000000);
    Mapping mapping(meshes.source, meshes.target, {.executor = ExecutorKind::Cuda});
    const Values field = meshes.source.sample(franke);
    Values slopes(3 * meshes.target.size());
    const double first = elapsed_ms([&] { mapping.gradient(field, slopes); });
    print_row(name + ": gradient, host arrays", median_ms(5, [&] { mapping.gradient(field, slopes); }), "ms",
              "the first call", first);
    std::printf("  %.1f GB\n", 1e-9 * static_cast<double>(mapping.report().peak_memory_bytes));
  }
}

void benchmark_iterative()
{
  for (const auto &[name, make] : named_workloads) {
    const Solve wide = solve(make(8000), "basis-function: compact-polynomial-c6, support-radius: 0.3", 1);
    print_row(name + " 8,000, C6: steps", wide.steps(), "", "target", 100);
    const Solve splines = solve(make(200000), "basis-function: thin-plate-splines, polynomial: on", 1);
    const std::string what = name + " 200,000, thin-plate splines: ";
    print_row(what + "steps", splines.steps(), "", "target", 30);
    print_row(what + "set-up and map", splines.report.setup_seconds + splines.map_ms / 1e3, "s", "target", 5);
    print_row(what + "peak memory", 1e-9 * static_cast<double>(splines.report.peak_memory_bytes), "GB", "target", 3);
    std::printf("%sRMS error %.2g\n", what.c_str(), splines.error);
  }
  // A ball of this radius holds 100 of the million centres.
  const std::string compact = "basis-function: compact-polynomial-c2, support-radius: 0.0288";
  const Pair meshes = cube(1000000);
  const Solve with = solve(meshes, compact, 3);
  const Solve without = solve(meshes, compact + ", preconditioner: off", 3);
  print_row("cube 1,000,000, C2: steps", with.steps(), "", "unpreconditioned CG", without.steps());
  print_row("cube 1,000,000, C2: map", with.map_ms, "ms", "unpreconditioned CG", without.map_ms);
  print_row("cube 1,000,000, C2: set-up", 1e3 * with.report.setup_seconds, "ms", "unpreconditioned CG",
            1e3 * without.report.setup_seconds);
}

void benchmark_storage(ExecutorKind executor, std::size_t size)
{
  const Pair meshes = sphere(size);
  for (const std::string function : {"thin-plate-splines", "cubic", "multiquadrics"}) {
    const std::string entries = "polynomial: on, basis-function: " + function;
    print_row("sphere " + std::to_string(size) + ", " + function + ": map, stored",
              solve(meshes, entries + ", execution-mode: minimal-compute", 3, executor).map_ms, "ms", "matrix-free",
              solve(meshes, entries + ", execution-mode: minimal-memory", 3, executor).map_ms);
  }
}

void benchmark_crossover()
{
  const std::string splines = "method: rbf-global-iterative, basis-function: thin-plate-splines, polynomial: on";
  std::printf("Set-up and map (ms), with summation exact | fast | auto\n");
  for (const auto &[name, make] : named_workloads) {
    for (const auto &[function, entries] :
         {std::pair{"volume-splines", volume_splines}, {"thin-plate-splines", splines}}) {
      for (std::size_t size = 5000; size <= 80000; size *= 2) {
        const Pair meshes = make(size);
        const Values field = meshes.source.sample(franke);
        Values result(meshes.target.size());
        std::printf("%-6s %-18s %6zu", name.c_str(), function, size);
        for (const Summation summation : {Summation::Exact, Summation::Fast, Summation::Auto}) {
          Options options = Options::from_yaml("{" + entries + "}");
          options.executor = ExecutorKind::Cuda;
          options.summation = summation;
          std::optional<Mapping> mapping;
          const double set_up = median_set_up_ms(3, mapping, meshes, options);
          std::printf(" | %6.1f %6.1f", set_up, median_ms(3, [&] { mapping->map(field, result); }));
        }
        std::printf("\n");
        std::fflush(stdout);
      }
    }
  }
}
