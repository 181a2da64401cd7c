// How time and memory grow on unkind input. From a tenth of the size, N log N is a factor of about 12.

#include "benchmark.hpp"
#include "reliability/unkind_meshes.hpp"

#include <array>
#include <cstddef>
#include <cstdio>
#include <optional>

namespace
{

/// Set-up, map and transposed map in milliseconds, and the peak of memory in megabytes.
std::array<double, 4> measure(const workloads::Pair &meshes, const rbfmap::Options &options)
{
  std::optional<rbfmap::Mapping> mapping;
  const double set_up =
      median_set_up_ms(options.executor == rbfmap::ExecutorKind::Cuda ? 3 : 1, mapping, meshes, options);
  workloads::Values field = meshes.source.sample(workloads::franke);
  workloads::Values result(meshes.target.size());
  return {set_up, median_ms(3, [&] { mapping->map(field, result); }),
          median_ms(3, [&] { mapping->map_transposed(result, field); }),
          static_cast<double>(mapping->report().peak_memory_bytes) / 1e6};
}

} // namespace

void benchmark_unkind(rbfmap::ExecutorKind executor, std::size_t size)
{
  std::printf("At %zu and %zu vertices: set-up (ms) | map (ms) | transposed map (ms) | peak memory (MB)\n", size / 10,
              size);
  for (const workloads::Unkind &input : workloads::unkind_meshes) {
    const workloads::Pair small = input.make(size / 10);
    const workloads::Pair large = input.make(size);
    for (const char *method : workloads::local_methods) {
      rbfmap::Options options{.executor = executor};
      options.set("method", method);
      const auto before = measure(small, options);
      const auto after = measure(large, options);
      std::printf("%-20s %-16s", input.name, method);
      for (std::size_t i = 0; i < before.size(); ++i) {
        std::printf(" | %7.4g %7.4g %4.1f x", before[i], after[i], after[i] / before[i]);
      }
      std::printf("\n");
      std::fflush(stdout);
    }
  }
}
