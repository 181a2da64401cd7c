// Dense assembly of Wendland's C6 through the parallel-for layer, by policy and against a plain kernel.

#include "base/points.hpp"
#include "basis/basis.hpp"
#include "benchmark.hpp"
#include "support/array.hpp"
#include "support/workloads.hpp"
#include <rbfmap/basis/kernels.hpp>

using namespace rbfmap;
using detail::cuda::check;

namespace
{

using Wendland = Radial<BasisFunction::CompactPolynomialC6>;

/// A thread keeps its row's point in registers, and writes `columns` entries.
__global__ void plain_kernel(Wendland phi, Points rows, Points others, double *__restrict__ matrix, int columns)
{
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < rows.size) {
    const Point row = rows[i];
    const Index end = rbfmap::min<Index>(Index{blockIdx.y + 1} * columns, others.size);
    for (Index j = Index{blockIdx.y} * columns; j < end; ++j) {
      matrix[i + rows.size * j] = phi(squared_distance(row, others[j]));
    }
  }
}

struct Assembly {
  Executor exec = cuda_executor();
  Array<double> row_points;
  Array<double> column_points;
  MatrixEntry<Wendland> entry;

  Assembly(Index rows, Index columns)
      : row_points(exec, workloads::noise(3 * rows)),
        column_points(exec, workloads::noise(3 * columns, 2)), entry{Wendland(4),
                                                                     {row_points.data(), rows, rows},
                                                                     {column_points.data(), columns, columns},
                                                                     {nullptr, rows, columns, rows}}
  {
    check(cudaMalloc(&entry.matrix.data, bytes()), "allocate");
  }

  ~Assembly() { cudaFree(entry.matrix.data); }

  [[nodiscard]] std::size_t bytes() const { return entry.rows.size * entry.columns.size * sizeof(double); }

  template <class Work>
  double time(const Work &work) const
  {
    return median_ms(9, [&] {
      work();
      synchronize(exec);
    });
  }

  template <class... Policy>
  double with(Policy... policy) const
  {
    return time(
        [&] { parallel_for(exec, "assemble", Range2D(entry.rows.size, entry.columns.size), policy..., entry); });
  }
};

} // namespace

void benchmark_policies()
{
  for (const Index rows : {3, 20, 50, 100, 1000, 10000, 2000000}) {
    const Assembly assembly(rows, 100000000 / rows);
    const std::string shape = std::to_string(rows) + " x " + std::to_string(100000000 / rows);
    const double chosen = assembly.with();
    print_row(shape + ", default", chosen, "ms", "flat", assembly.with(Flat{}));
    print_row(shape + ", default", chosen, "ms", "tiled 32 x 8", assembly.with(Tiled{}));
    print_row(shape + ", default", chosen, "ms", "tiled 256 x 1", assembly.with(Tiled{256, 1}));
  }
}

void benchmark_assembly()
{
  const Index n = 30000;
  const Assembly assembly(n, n);
  const auto &entry = assembly.entry;
  double plain = infinity;
  for (const int columns : {1, 4, 8, 16, 32, 128}) {
    const dim3 grid(divide_up<Index>(n, 256), divide_up<Index>(n, columns));
    const double ms = assembly.time(
        [&] { plain_kernel<<<grid, 256>>>(entry.phi, entry.rows, entry.columns, entry.matrix.data, columns); });
    std::printf("plain kernel, %d column(s) per thread: %.4g ms\n", columns, ms);
    plain = std::min(plain, ms);
  }
  const double fill = assembly.time([&] { check(cudaMemsetAsync(entry.matrix.data, 0x5a, assembly.bytes()), "fill"); });
  const double layer = assembly.with();
  const double megabytes = static_cast<double>(assembly.bytes()) / 1e6;
  print_row("C6, 30,000 x 30,000", layer, "ms", "fastest plain kernel", plain);
  print_row("C6, 30,000 x 30,000", megabytes / layer, "GB/s", "cudaMemset", megabytes / fill);
}
