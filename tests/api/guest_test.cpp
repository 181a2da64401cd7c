// What a host does around a mapping must neither break it nor be changed by it.

#include "executors/cpu/host_memory.hpp"
#include "mapping/methods.hpp"
#include "ranks/sharing.hpp"

#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <fstream>
#include <thread>

namespace
{

constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

/// Whether a check holds in a forked child. One that hangs is ended after a minute.
bool holds_in_child(const std::function<bool()> &check)
{
  const pid_t child = fork();
  if (child == 0) {
    for (const int signal : {SIGALRM, SIGFPE, SIGSEGV, SIGABRT}) {
      std::signal(signal, SIG_DFL);
    }
    alarm(60);
    try {
      std::_Exit(check() ? 0 : 1);
    } catch (...) {
      std::_Exit(2);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

struct Cancelled {
};

/// Cancels at the first call. It sleeps at each stage, so that a poll is due whatever the machine's speed.
Options cancelling(const std::string &entries, const bool &armed)
{
  Options result = options(entries);
  result.log = [&](const rbfmap::LogEvent &) {
    std::this_thread::sleep_for(std::chrono::milliseconds(armed ? 60 : 0));
  };
  result.poll = [&, caller = std::this_thread::get_id()] {
    BOOST_TEST((std::this_thread::get_id() == caller));
    if (armed) {
      throw Cancelled();
    }
  };
  return result;
}

struct Root {
  std::filesystem::path path = std::filesystem::temp_directory_path() / ("rbfmap-root-" + std::to_string(getpid()));

  ~Root() { std::filesystem::remove_all(path); }

  void write(const std::string &name, const std::string &text) const
  {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name) << text;
  }
};

rbfmap::Cores cores(std::size_t machine, int first, int count)
{
  rbfmap::Cores result{machine, {}};
  for (int core = first; core < first + count; ++core) {
    CPU_SET(core, &result.mask);
  }
  return result;
}

} // namespace

BOOST_AUTO_TEST_SUITE(guest)

BOOST_AUTO_TEST_CASE(traps_and_the_rounding_mode_are_the_hosts_and_change_no_bit)
{
  const Pair meshes{grid(25, 25).moved(
                        [](Position p) {
                          return Position{p[0], std::pow(p[1], 5), 0};
                        },
                        2),
                    square(5000).target};
  const Values field = noise(meshes.source.size());
  for_each_of(
      {"n-threads: 3", "n-threads: 3, method: rbf-local", "method: rbf-global-direct, basis-function: volume-splines"},
      [&](const auto &method) {
        const Values expected = mapping_of(meshes, method).map(field);
        // A thread of its own has its own team, which starts with the traps.
        std::thread([&] {
          feclearexcept(FE_ALL_EXCEPT);
          feenableexcept(traps);
          std::fesetround(FE_UPWARD);
          int trapping = 0;
          const auto count_trapping = [&] {
#pragma omp parallel num_threads(3) reduction(+ : trapping)
            trapping += fegetexcept() == traps && std::fegetround() == FE_UPWARD ? 1 : 0;
          };
          count_trapping();
          const bool is_same = mapping_of(meshes, method).map(field) == expected;
          count_trapping();
          std::fesetenv(FE_DFL_ENV);
          BOOST_TEST(is_same);
          BOOST_TEST(trapping == 6);
        }).join();
      });
}

BOOST_AUTO_TEST_CASE(a_forked_child_maps)
{
  const Pair meshes = sphere(3000);
  const Values field = noise(3000);
  for_each_of({"method: rbf", "method: rbf-global-direct, basis-function: volume-splines"}, [&](const auto &method) {
    const std::string entries = method + ", executor: cpu, n-threads: 2";
    Mapping inherited = mapping_of(meshes, entries);
    const Values expected = inherited.map(field);
    BOOST_TEST(holds_in_child([&] {
      inherited.update_target(meshes.target);
      return max_difference(inherited.map(field), expected) < 1e-9 &&
             max_difference(mapping_of(meshes, entries).map(field), expected) < 1e-9;
    }));
  });
}

BOOST_AUTO_TEST_CASE(a_child_of_a_gpu_process_takes_the_cpu, *only_on_cuda())
{
  const Pair meshes = sphere(5000);
  std::optional<Mapping> inherited = mapping_of(meshes);
  const Values expected = inherited->map(noise(5000));
  BOOST_TEST(holds_in_child([&] {
    const bool refuses = fails(ErrorCode::ExecutorUnavailable, {"forked"}, [&] { return inherited->map(expected); }) &&
                         fails(ErrorCode::ExecutorUnavailable, {"forked"}, [&] { return mapping_of(meshes); });
    inherited.reset();
    unsetenv("RBFMAP_EXECUTOR");
    Mapping own = mapping_of(meshes);
    return refuses && own.gpu_device_id() == -1 && max_difference(own.map(noise(5000)), expected) < 1e-6;
  }));
  BOOST_TEST(inherited->map(noise(5000)) == expected);
}

BOOST_AUTO_TEST_CASE(a_poll_cancels_and_nothing_is_lost)
{
  const Pair meshes = cube(600);
  const Values field = noise(600);
  for_each_of({"method: rbf", "method: rbf-local", "method: rbf-global-direct", "method: rbf-global-iterative"},
              [&](const std::string &method) {
                bool armed = false;
                Mapping mapping(meshes.source, meshes.target, cancelling(method, armed));
                const Values expected = mapping.map(field);
                armed = true;
                BOOST_CHECK_THROW(mapping.update(cube(900).source, cube(900).target), Cancelled);
                armed = false;
                BOOST_TEST(mapping.map(field) == expected);
              });
}

BOOST_AUTO_TEST_CASE(the_hosts_thread_count_stays)
{
  const int before = omp_get_max_threads();
  omp_set_num_threads(5);
  Mapping mapping = mapping_of(cube(300), "method: rbf-global-direct, n-threads: 1");
  BOOST_TEST(max_error(mapping, cube(300), linear) < 1e-9);
  BOOST_TEST(omp_get_max_threads() == 5);
  omp_set_num_threads(before);
}

BOOST_AUTO_TEST_CASE(kept_meshes_and_settings_give_an_equal_mapping)
{
  const Pair meshes = cube(300);
  const std::vector<std::int64_t> subset{7, 3, 250};
  Options chosen = options("method: rbf-local, neighbors: 20, max-amplification: 12.5, y-dead: true");
  chosen.keep_meshes = true;
  Mapping mapping(meshes.source, {.coordinates = meshes.source.coordinates, .name = "wall", .subset = subset}, chosen);
  mapping.update_target(meshes.target);
  Options again;
  for (const auto &[key, value] : chosen.settings()) {
    again.set(key, value);
  }
  Mapping other(mapping.source().view(), mapping.target().view(), again);
  BOOST_TEST(other.map(noise(300)) == mapping.map(noise(300)));
  BOOST_TEST(mapping.target().name == "wall");
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"keep_meshes"}, [&] { return other.source(); }));
}

BOOST_AUTO_TEST_CASE(both_versions_of_control_groups_limit_the_memory)
{
  const Root root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   8000 kB\n");
  BOOST_TEST(rbfmap::available_host_memory(root.path) == 8000 * 1024U);
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 3000\n");
  BOOST_TEST(rbfmap::available_host_memory(root.path) == 4000U);
  root.write("proc/self/cgroup", "9:cpu,cpuacct:/job\n4:memory:/slurm/job:1/step\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/memory/slurm/job:1/memory.limit_in_bytes", "3000\n");
  root.write("sys/fs/cgroup/memory/slurm/job:1/memory.stat", "rss 0\ntotal_rss_huge 0\ntotal_rss 500\n");
  BOOST_TEST(rbfmap::available_host_memory(root.path) == 2500U);
}

BOOST_AUTO_TEST_CASE(ranks_share_the_cores_of_their_masks)
{
  const std::vector all{cores(1, 0, 2),  cores(1, 2, 12), cores(1, 2, 12), cores(1, 2, 12),
                        cores(2, 0, 16), cores(3, 0, 1),  cores(3, 0, 1)};
  const std::vector expected{2, 4, 4, 4, 16, 1, 1};
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    BOOST_TEST(rbfmap::share_of_cores(all[rank], all) == expected[rank]);
  }
}

BOOST_AUTO_TEST_CASE(the_report_is_json_whatever_a_mesh_is_called)
{
  const Cloud flat = grid(5, 5).moved([](Position p) { return p; });
  const Mapping mapping({.coordinates = flat.coordinates, .name = "W\xe4nde \"1\"\n"}, cube(9).target);
  BOOST_TEST(mapping.report().to_json().find("W\xef\xbf\xbdnde \\\"1\\\"\\n") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(large_factors)

BOOST_AUTO_TEST_CASE(factorising_by_panels_solves_the_system)
{
  const Cloud centres = cube(6800).source;
  const Values field = noise(centres.size());
  for (const std::string polynomial : {"on", "separate"}) { // Cholesky, and LU
    Mapping mapping = mapping_of(
        {centres, centres}, "method: rbf-global-direct, basis-function: volume-splines, polynomial: " + polynomial);
    BOOST_TEST(max_difference(mapping.map(field), field) < 1e-8);
  }
}

BOOST_AUTO_TEST_SUITE_END()
