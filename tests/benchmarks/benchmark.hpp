#pragma once

#include "support/workloads.hpp"

#include <rbfmap/rbfmap.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

template <class Work>
double elapsed_ms(const Work &work)
{
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values)
{
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The median time of some work in milliseconds, after one run to warm up. The work must wait for the device.
template <class Work>
double median_ms(int runs, const Work &work)
{
  work();
  std::vector<double> times(runs);
  std::generate(times.begin(), times.end(), [&] { return elapsed_ms(work); });
  return median(times);
}

/// The median time of the constructor, from host coordinates. The last mapping is kept.
inline double median_set_up_ms(int runs, std::optional<rbfmap::Mapping> &mapping, const workloads::Pair &meshes,
                               const rbfmap::Options &options)
{
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    mapping.reset();
    times.push_back(elapsed_ms([&] { mapping.emplace(meshes.source, meshes.target, options); }));
  }
  return median(times);
}

inline const std::pair<std::string, workloads::Pair (*)(std::size_t)> named_workloads[] = {
    {"sphere", workloads::sphere}, {"cube", workloads::cube}};

/// Prints a figure beside its baseline, and their ratio.
inline void print_row(const std::string &what, double value, const char *unit, const std::string &baseline,
                      double other)
{
  std::printf("%-50s %9.4g %-4s | %-27s %9.4g | %6.3g x\n", what.c_str(), value, unit, baseline.c_str(), other,
              value / other);
  std::fflush(stdout);
}

/// The numbers that peers.py prints for these arguments; not numbers if it fails.
std::vector<double> run_peer(const std::string &arguments, std::size_t count);
std::vector<double> run_command(const std::string &command, std::size_t count);

void benchmark_loops();
void benchmark_direct_cpu();
void benchmark_default_cpu();
void benchmark_default_scipy();
void benchmark_iterative();
void benchmark_global();
void benchmark_global_large();
void benchmark_crossover();
void benchmark_gradient();
void benchmark_storage(rbfmap::ExecutorKind executor, std::size_t size);
void benchmark_unkind(rbfmap::ExecutorKind executor, std::size_t size);

// These exist only in a build with CUDA.
void benchmark_policies();
void benchmark_assembly();
void benchmark_direct();
void benchmark_direct_large();
void benchmark_default();
void benchmark_solver_meshes();
void benchmark_default_large();
void benchmark_local();
void benchmark_cells();
void benchmark_sparse();
void benchmark_cold();
void benchmark_small();
void benchmark_moving();
