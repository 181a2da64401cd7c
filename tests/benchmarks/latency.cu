// What a user feels besides a large map: the first call of a process, small meshes, and moving ones.

#include "benchmark.hpp"
#include "support/array.hpp"

#include <filesystem>
#include <sstream>

using namespace rbfmap;
using namespace workloads;

namespace
{

/// Turns each point about the z axis, by an angle in proportion to its z.
void twist(const Executor &exec, const double *from, double rate, Index count, double *to)
{
  parallel_for(exec, "twist", Range1D(count), [=] RBFMAP_KERNEL(Index i) {
    const double *p = from + 3 * i;
    const double angle = rate * p[2];
    to[3 * i] = p[0] * cos(angle) - p[1] * sin(angle);
    to[3 * i + 1] = p[0] * sin(angle) + p[1] * cos(angle);
    to[3 * i + 2] = p[2];
  });
}

} // namespace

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
    const auto first_peak = static_cast<double>(mapping->report().peak_memory_bytes);
    int step = 0;
    const double both = median_ms(7, [&] {
      step = 2 - step;
      mapping->update(mesh(step), mesh(step + 1));
    });
    print_row(name + ": update of both meshes, on the device", both, "ms", "target", 8);
    const double one = median_ms(7, [&] {
      step = 2 - step;
      mapping->update_target(mesh(step + 1));
    });
    print_row(name + ": update of the target", one, "ms", "a new mapping", fresh);
    print_row(name + ": peak memory", static_cast<double>(mapping->report().peak_memory_bytes) / 0x1p20, "MiB",
              "before the updates", first_peak / 0x1p20);

    const Pair turned = meshes.moved([](Position p) {
      return Position{0.6 * p[0] - 0.8 * p[1] + 1, 0.8 * p[0] + 0.6 * p[1], p[2]};
    });
    std::array rigid{Array<double>(exec, turned.source.coordinates), Array<double>(exec, turned.target.coordinates)};
    const auto turned_mesh = [&](int side) { return Mesh{{rigid[side].data(), meshes.source.coordinates.size()}}; };
    mapping->update(mesh(0), mesh(1));
    const double as_one = median_ms(7, [&] {
      ++step % 2 == 1 ? mapping->update(turned_mesh(0), turned_mesh(1)) : mapping->update(mesh(0), mesh(1));
    });
    print_row(name + ": update after a rigid motion", as_one, "ms", "target", 1);

    // A twist that swings to and fro, by up to 30° from end to end.
    constexpr int steps = 1000;
    const double all = elapsed_ms([&] {
      for (int k = 1; k <= steps; ++k) {
        for (const int side : {0, 1}) {
          twist(exec, positions[side].data(), 0.5 * std::sin(0.0142 * k), 1000000, positions[side + 2].data());
        }
        synchronize(exec);
        mapping->update(mesh(2), mesh(3));
      }
    });
    const Values given = meshes.source.sample(franke);
    const Values wanted = meshes.target.sample(franke);
    Mapping fresh_mapping(mesh(2), mesh(3), {.executor = ExecutorKind::Cuda});
    print_row(name + ": mean of 1,000 updates in a twist", all / steps, "ms", "a new mapping", fresh);
    print_row(name + ": RMS error after them", rms_difference(mapping->map(given), wanted), "", "a new mapping",
              rms_difference(fresh_mapping.map(given), wanted));
    print_row(name + ": noise gain after them", *mapping->report().noise_gain, "", "a new mapping",
              *fresh_mapping.report().noise_gain);
  }
}
