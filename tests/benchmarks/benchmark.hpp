#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

/// The median time of some work in milliseconds, after one run to warm up. The work must wait for the device.
template <class Work>
double median_ms(int runs, const Work &work)
{
  work();
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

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

void benchmark_loops();
void benchmark_direct_cpu();

// These exist only in a build with CUDA.
void benchmark_policies();
void benchmark_assembly();
void benchmark_direct();
void benchmark_direct_large();
