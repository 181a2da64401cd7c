// The parallel-for layer on the CPU, against plain loops.

#include "benchmark.hpp"

#include <rbfmap/parallel.hpp>

using namespace rbfmap;

namespace
{

/// Nanoseconds per call, over enough calls to dwarf the clock.
template <class Work>
double per_call(Index items, const Work &work)
{
  const Index calls = max<Index>(4000000 / items, 1);
  const double total = median_ms(21, [&] {
    for (Index call = 0; call < calls; ++call) {
      work();
      asm volatile("" ::: "memory");
    }
  });
  return 1e6 * total / static_cast<double>(calls);
}

[[gnu::noinline]] void plain_loop(Index n, const double *x, double *y)
{
  for (Index i = 0; i < n; ++i) {
    y[i] = 0.5 * y[i] + x[i];
  }
}

} // namespace

void benchmark_loops()
{
  const Executor one = cpu_executor(1);
  const Executor all = cpu_executor();
  for (const Index n : {16, 100, 1000, 10000, 100000, 140000, 1000000, 20000000}) {
    std::vector<double> xs(n, 1.5);
    std::vector<double> ys(n, 2.5);
    const double *x = xs.data();
    double *y = ys.data();
    const auto on = [&](const Executor &exec) {
      return per_call(n, [&] { parallel_for(exec, "update", Range1D(n), [=](Index i) { y[i] = 0.5 * y[i] + x[i]; }); });
    };
    const double serial = on(one);
    const std::string size = "y = y/2 + x, n = " + std::to_string(n);
    print_row(size + ", 1 thread", serial, "ns", "plain loop", per_call(n, [&] { plain_loop(n, x, y); }));
    print_row(size + ", " + std::to_string(all.threads) + " threads", on(all), "ns", "1 thread", serial);
  }
  for (const Index nx : {3, 50, 2000}) {
    const Index ny = 4000000 / nx;
    std::vector<double> values(nx * ny);
    double *a = values.data();
    const auto with = [&](auto policy) {
      return median_ms(21, [&] {
        parallel_for(one, "fill", Range2D(nx, ny), policy, [=](Index i, Index j) { a[i + nx * j] += 1; });
      });
    };
    print_row(std::to_string(nx) + " x " + std::to_string(ny) + ", flat", with(Flat{}), "ms", "tiled 32 x 8",
              with(Tiled{}));
  }
}
