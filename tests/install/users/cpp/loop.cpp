#include <rbfmap/parallel.hpp>

#include <cstdio>

#ifndef _OPENMP
#error "rbfmap::parallel must switch OpenMP on."
#endif

int main()
{
  using namespace rbfmap;
  const auto term = [] RBFMAP_KERNEL(Index i) { return static_cast<double>(i); };
  std::printf("%g\n", parallel_reduce(cpu_executor(), "sum", Range1D(1000), 0.0, term, Sum{}));
}
