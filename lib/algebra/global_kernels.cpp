#include "algebra/global_kernels.hpp"
#include "base/hash.hpp"
#include "runtime/kernels.hpp"

#include <rbfmap/basis/kernels.hpp>

namespace rbfmap::kernels
{
namespace
{

rbfmap_basis_launch describe_launch(const Executor &exec, Basis basis, Points rows, Points columns, Matrix matrix)
{
  return {exec.threads,
          static_cast<int>(exec.vectors),
          exec.stream,
          exec.multiprocessors,
          basis.length,
          rows.data,
          rows.size,
          rows.stride,
          columns.data,
          columns.size,
          columns.stride,
          matrix.data,
          matrix.columns,
          matrix.stride,
          0,
          nullptr};
}

/// Runs a user's function, which was compiled with the same loops as ours.
void launch_custom(Basis basis, const rbfmap_basis_launch &launch)
{
  if (const char *failure = basis.custom->launch(&launch)) {
    throw Error(ErrorCode::Internal, std::string("The custom basis function failed: ") + failure +
                                         " Build it for this machine's GPU, or set \"executor: cpu\".");
  }
}

class Global final : public On<GlobalKernels>
{
public:
  using On::On;

  void assemble(Basis basis, Points rows, Points columns, Matrix matrix) override
  {
    if (basis.custom != nullptr) {
      return launch_custom(basis, describe_launch(exec_, basis, rows, columns, matrix));
    }
    visit(basis, [&](auto phi) { assemble_matrix(exec_, phi, rows, columns, matrix); });
  }

  void evaluate(Basis basis, Points rows, Points columns, Matrix weights, Matrix result,
                Buffer<double> &workspace) override
  {
    // Rows are cut into segments until there are enough to fill the executor several times over.
    const Index wanted = exec_.ample_tasks();
    const Index length = round_up<Index>(divide_up(columns.size, divide_up(wanted, rows.size)), 128);
    const Index segments = divide_up(columns.size, length);
    double *sums = workspace.reserve(backend_, rows.size * segments * min<Index>(weights.columns, segment_components));
    for (Index first = 0; first < weights.columns; first += segment_components) {
      Matrix part = weights.column(first);
      part.columns = min<Index>(segment_components, weights.columns - first);
      if (basis.custom != nullptr) {
        rbfmap_basis_launch launch = describe_launch(exec_, basis, rows, columns, part);
        launch.segment = length;
        launch.sums = sums;
        launch_custom(basis, launch);
      } else {
        visit(basis, [&](auto phi) { sum_segments(exec_, phi, rows, columns, part, length, sums); });
      }
      add_segments(sums, segments, {result.column(first).data, rows.size, part.columns, result.stride});
    }
  }

  void add_segments(const double *sums, Index segments, Matrix result) override
  {
    const Range2D range = Range2D(result.rows, result.columns).costing(segments);
    parallel_for(exec_, "add segments", range, [=] RBFMAP_KERNEL(Index i, Index c) {
      double total = 0;
      for (Index segment = 0; segment < segments; ++segment) {
        total += sums[i + result.rows * (c + result.columns * segment)];
      }
      result(i, c) = total;
    });
  }

  void add_to_diagonal(Matrix matrix, double value, const Vertex *offsets) override
  {
    parallel_for(exec_, "add to diagonal", Range1D(matrix.rows),
                 [=] RBFMAP_KERNEL(Index i) { matrix(i, i) += smoothing_at(value, offsets, i); });
  }

  void add_smoothing(double value, const Vertex *offsets, Matrix x, Matrix y) override
  {
    parallel_for(exec_, "add smoothing", Range2D(x.rows, x.columns),
                 [=] RBFMAP_KERNEL(Index i, Index c) { y(i, c) += smoothing_at(value, offsets, i) * x(i, c); });
  }

  void subtract_symmetric(Matrix matrix, Matrix a, Matrix b, bool lower_only) override
  {
    const Range2D range = Range2D(matrix.rows, matrix.columns).costing(a.columns);
    parallel_for(exec_, "project", range, [=] RBFMAP_KERNEL(Index i, Index j) {
      if (i >= j || !lower_only) {
        double entry = matrix(i, j);
        for (Index k = 0; k < a.columns; ++k) {
          entry -= a(i, k) * b(j, k) + b(i, k) * a(j, k);
        }
        matrix(i, j) = entry;
      }
    });
  }

  void assemble_monomials(const Subspace &subspace, int degree, Points points, Matrix matrix) override
  {
    parallel_for(exec_, "assemble monomials", Range1D(points.size).costing(3 * matrix.columns),
                 [=] RBFMAP_KERNEL(Index i) {
                   write_monomials(subspace.local(points[i]), subspace.rank, degree, &matrix(i, 0), matrix.stride);
                 });
  }

  void combine(double alpha, Matrix from, double beta, Matrix to) override
  {
    parallel_for(exec_, "combine", Range2D(to.rows, to.columns), [=] RBFMAP_KERNEL(Index i, Index j) {
      to(i, j) = alpha * from(i, j) + (beta == 0 ? 0.0 : beta * to(i, j));
    });
  }

  void take_rows(Matrix all, Index step, Matrix some) override
  {
    parallel_for(exec_, "take rows", Range2D(some.rows, some.columns),
                 [=] RBFMAP_KERNEL(Index i, Index c) { some(i, c) = all(i * step, c); });
  }

  void add_to_rows(Matrix some, Index step, Matrix all) override
  {
    parallel_for(exec_, "add to rows", Range2D(some.rows, some.columns),
                 [=] RBFMAP_KERNEL(Index i, Index c) { all(i * step, c) += some(i, c); });
  }

  double dot(Matrix column, Matrix other) override
  {
    const auto product = [=] RBFMAP_KERNEL(Index i) { return column(i, 0) * other(i, 0); };
    return parallel_reduce(exec_, "dot", Range1D(column.rows), 0.0, product, Sum{});
  }

  void fill_noise(Matrix column) override
  {
    parallel_for(exec_, "noise", Range1D(column.rows), [=] RBFMAP_KERNEL(Index i) {
      column(i, 0) = (scramble(static_cast<std::uint32_t>(i)) + 0.5) * 0x1p-31 - 1;
    });
  }

  double norm(Matrix column) override
  {
    // Scaled, since the matrices of very small meshes have entries whose squares underflow.
    const Range1D range(column.rows);
    const double largest = parallel_reduce(
        exec_, "largest", range, 0x1p-1022, [=] RBFMAP_KERNEL(Index i) { return std::fabs(column(i, 0)); }, Max{});
    const auto square = [=] RBFMAP_KERNEL(Index i) { return column(i, 0) / largest * (column(i, 0) / largest); };
    return largest * std::sqrt(parallel_reduce(exec_, "norm", range, 0.0, square, Sum{}));
  }
};

} // namespace

RBFMAP_PROVIDE(global, Global)

} // namespace rbfmap::kernels
