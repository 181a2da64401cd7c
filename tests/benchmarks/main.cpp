#include "benchmark.hpp"

#include <rbfmap/rbfmap.hpp>

#include <cmath>
#include <iostream>
#include <sstream>

namespace
{

struct Suite {
  std::string name;
  bool needs_gpu;
  void (*run)();
};

const std::vector<Suite> suites = {
    {"loops", false, benchmark_loops},
    {"direct-cpu", false, benchmark_direct_cpu},
    {"default-cpu", false, benchmark_default_cpu},
    {"default-scipy", false, benchmark_default_scipy},
    {"storage-cpu", false, [] { benchmark_storage(rbfmap::ExecutorKind::Cpu, 10000); }},
    {"unkind-cpu", false, [] { benchmark_unkind(rbfmap::ExecutorKind::Cpu, 1000000); }},
#ifdef RBFMAP_HAS_CUDA
    {"unkind", true, [] { benchmark_unkind(rbfmap::ExecutorKind::Cuda, 1000000); }},
    {"policies", true, benchmark_policies},
    {"assembly", true, benchmark_assembly},
    {"direct", true, benchmark_direct},
    {"direct-large", true, benchmark_direct_large},
    {"default", true, benchmark_default},
    {"solver-meshes", true, benchmark_solver_meshes},
    {"default-large", true, benchmark_default_large},
    {"storage", true, [] { benchmark_storage(rbfmap::ExecutorKind::Cuda, 40000); }},
    {"crossover", true, benchmark_crossover},
    {"iterative", true, benchmark_iterative},
    {"global", true, benchmark_global},
    {"global-large", true, benchmark_global_large},
    {"gradient", true, benchmark_gradient},
    {"local", true, benchmark_local},
    {"cells", true, benchmark_cells},
    {"cold", true, benchmark_cold},
    {"small", true, benchmark_small},
    {"moving", true, benchmark_moving},
    {"sparse", true, benchmark_sparse},
#endif
};

} // namespace

std::vector<double> run_peer(const std::string &arguments, std::size_t count)
{
  return run_command("python3 '" RBFMAP_PEERS "' " + arguments, count);
}

std::vector<double> run_command(const std::string &command, std::size_t count)
{
  std::vector<double> numbers(count, NAN);
  if (FILE *pipe = popen(command.c_str(), "r")) {
    char line[256] = "";
    std::istringstream text(std::fgets(line, sizeof(line), pipe) != nullptr ? line : "");
    double number = 0;
    for (std::size_t i = 0; i < count && text >> number; ++i) {
      numbers[i] = number;
    }
    pclose(pipe);
  }
  return numbers;
}

int main(int argc, char **argv)
try {
  const std::vector<std::string> wanted(argv + 1, argv + argc);
  if (wanted.size() == 3 && wanted[0] == "--first-call") { // for the suite "cold"
    const workloads::Pair meshes = workloads::sphere(std::stoul(wanted[2]));
    const auto options = rbfmap::Options::from_yaml("executor: " + wanted[1]);
    std::cout << elapsed_ms(
        [&] { (void)rbfmap::Mapping(meshes.source, meshes.target, options).map(meshes.source.coordinates, 3); });
    return 0;
  }
  for (const std::string &name : wanted) {
    if (std::ranges::find(suites, name, &Suite::name) == suites.end()) {
      std::cerr << "Usage: rbfmap_benchmark [SUITE]...\nWithout a suite, all run. The suites are:\n";
      for (const Suite &suite : suites) {
        std::cerr << "  " << suite.name << '\n';
      }
      return 2;
    }
  }
  const auto gpu = rbfmap::executor_status(rbfmap::ExecutorKind::Cuda);
  std::cout << "cpu: " << rbfmap::executor_status(rbfmap::ExecutorKind::Cpu).description
            << "\ncuda: " << gpu.description << std::endl;
  for (const Suite &suite : suites) {
    if (wanted.empty() || std::ranges::count(wanted, suite.name) > 0) {
      const bool runs = gpu.available || !suite.needs_gpu;
      std::cout << "\n== " << suite.name << (runs ? "" : ": skipped, no GPU") << std::endl;
      if (runs) {
        suite.run();
      }
    }
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
