// What a user feels besides a large map: the first call of a process, small meshes, and moving ones.

#include "benchmark.hpp"
#include "support/array.hpp"

#include <filesystem>
#include <sstream>

using namespace rbfmap;
using namespace workloads;

void benchmark_cold()
{
  for (const std::string size : {"1000", "1000000"}) {
    for (const std::string executor : {"auto", "cuda"}) {
      const std::string command = (std::ostringstream() << std::filesystem::read_symlink("/proc/self/exe")
                                                        << " --first-call " << executor << ' ' << size)
                                      .str();
      const double first = median({run_command(command, 1)[0], run_command(command, 1)[0], run_command(command, 1)[0]});
      std::printf("sphere %s, executor %s: the first set-up and map of a process take %.1f ms\n", size.c_str(),
                  executor.c_str(), first);
    }
  }
}

void benchmark_small()
{
  std::printf("%8s %-16s %10s %18s %20s\n", "vertices", "executor", "set-up, ms", "host arrays, us", "on a stream, us");
  for (const std::size_t size : {1000, 2000, 4000, 10000, 20000}) {
    const Pair meshes = sphere(size);
    const Values values = meshes.source.sample(franke);
    Values result = values;
    for (const std::string entries : {"executor: cpu, n-threads: 1", "executor: cpu", "executor: cuda", ""}) {
      std::optional<Mapping> mapping;
      const double set_up = median_set_up_ms(7, mapping, meshes, Options::from_yaml("{" + entries + "}"));
      const double map = median_ms(201, [&] { mapping->map(values, result); });
      const std::string name = entries.empty() ? "auto: " : entries.ends_with("1") ? "1 thread: " : "";
      std::printf("%8zu %-16s %10.2f %18.1f", size, (name + std::string(to_string(mapping->report().executor))).c_str(),
                  set_up, 1e3 * map);
      if (entries.ends_with("cuda")) {
        const Executor exec = cuda_executor();
        Array<double> input(exec, values);
        Array<double> output(exec, values);
        constexpr int queued = 100;
        const double all = median_ms(5, [&] {
          for (int step = 0; step < queued; ++step) {
            mapping->map({input.data(), size}, {output.data(), size}, 1, {});
          }
          mapping->wait();
        });
        std::printf(" %20.1f", 1e3 * all / queued);
      }
      std::printf("\n");
    }
  }
}

void benchmark_moving()
{
  for (const auto &[name, make] : named_workloads) {
    const Pair meshes = make(1000000);
    const Executor exec = cuda_executor();
    std::optional<Mapping> mapping;
    const double fresh = median_set_up_ms(3, mapping, meshes, {.executor = ExecutorKind::Cuda});
    const auto bend = [](Position p) { return Position{p[0] + 0.01 * std::sin(3 * p[1]), p[1], p[2]}; };
    const Pair bent = meshes.moved(bend);
    std::array positions{Array<double>(exec, meshes.source.coordinates), Array<double>(exec, meshes.target.coordinates),
                         Array<double>(exec, bent.source.coordinates), Array<double>(exec, bent.target.coordinates)};
    const auto mesh = [&](int number) { return Mesh{{positions[number].data(), meshes.source.coordinates.size()}}; };
    int step = 0;
    const double both = median_ms(7, [&] {
      step = 2 - step;
      mapping->update(mesh(step), mesh(step + 1));
    });
    print_row(name + ": update of both meshes, on the device", both, "ms", "a new mapping", fresh);
    print_row(name + ": update of the target", median_ms(7, [&] { mapping->update_target(mesh(step + 1)); }), "ms",
              "a new mapping", fresh);
    std::printf("%s: %.0f MiB held\n", name.c_str(), static_cast<double>(mapping->report().memory_bytes) / 0x1p20);
  }
}
