#include "methods/global/preconditioner.hpp"

#include "algebra/function_table.hpp"
#include "algebra/global_kernels.hpp"
#include "clusters/stencil_kernels.hpp"

#include <bit>

namespace rbfmap
{
namespace
{

/// Longer stencils take longer to find and apply, and save steps; that pays where a step visits many pairs of centres.
int row_length(const SystemKind &kind)
{
  return kind.is_sparse ? 48 : kind.pairs_per_row < 10000 ? 32 : kind.pairs_per_row < 40000 ? 64 : 96;
}

constexpr Index most_coarse = 2048;

} // namespace

Preconditioner::Preconditioner(Backend &backend, const Centres &centres, const SystemKind &kind) : backend_(backend)
{
  const int degree = max(kind.side_degree, definite_from_degree(kind.basis));
  const int size = max(row_length(kind), 3 * monomial_count(3, degree));
  while (divide_up(centres.size(), step_) > max<Index>(4 * size, min(centres.size() / 16, most_coarse))) {
    step_ *= 2;
  }
  coarse_size_ = divide_up(centres.size(), step_);

  const PointBuffer coarse = backend.fields().sample_points(centres.points(), step_);
  const Span span = find_span(backend, coarse.view(), centres.tree().bounds(), coarse.view(), kind.side_degree);
  coarse_polynomial_.emplace(backend, coarse.view(), span.subspace, kind.side_degree);
  if (coarse_polynomial_->terms() < coarse_size_) {
    coarse_solver_.emplace(backend, coarse.view(), step_ == 1 ? centres.member_offsets() : nullptr, kind.basis,
                           kind.smoothing, coarse_polynomial_->at_centres(), kind.is_definite);
  }
  if (step_ == 1 || coarse_condition() == infinity) {
    return;
  }

  Basis basis = kind.basis;
  const Buffer<double> table = basis.custom != nullptr ? tabulate(backend, basis, centres.extent()) : Buffer<double>{};
  // Any weights give a valid row, so the automatic function steps in only where a solve breaks down.
  const ClusterInputs inputs{.centres = centres.points(),
                             .sites = centres.points(),
                             .basis = basis,
                             .definite = true,
                             .smoothing = kind.smoothing,
                             .member_offsets = centres.member_offsets(),
                             .side_conditions = degree >= 0,
                             .degree = degree,
                             .max_amplification = 1e6};
  const Eligibility earlier{std::countr_zero(static_cast<std::uint64_t>(step_))};
  ClusterSummary unused;
  Hybrid rows = build_stencils(backend, centres.tree(), inputs, {size, earlier}, unused);
  backend.stencils().normalise(rows, inputs, earlier);
  factor_.emplace(backend, std::move(rows)).allow_vendor();
  transposed_factor_.emplace(factor_->transposed()).allow_vendor();
}

void Preconditioner::apply(Matrix residual, Matrix result)
{
  GlobalKernels &kernels = backend_.global();
  if (factor_ && transposed_factor_) {
    const Matrix fine = fine_.reshape(backend_, residual.rows, residual.columns);
    factor_->multiply(residual, fine);
    transposed_factor_->multiply(fine, result);
  } else {
    kernels.combine(0, residual, 0, result);
  }
  if (coarse_solver_) {
    const Matrix coarse = coarse_.reshape(backend_, coarse_size_, residual.columns);
    kernels.take_rows(residual, step_, coarse);
    solve_coarse(coarse);
    kernels.add_to_rows(coarse, step_, result);
  }
}

void Preconditioner::solve_coarse(Matrix columns)
{
  if (coarse_solver_ && coarse_polynomial_) {
    coarse_polynomial_->remove_from(columns);
    coarse_solver_->solve(columns);
    coarse_polynomial_->remove_from(columns);
  }
}

std::vector<double> Preconditioner::diagonal(Index size)
{
  std::vector<double> result(size);
  if (factor_) {
    factor_->as_csr([&](const Csr &matrix) {
      const std::vector<Vertex> columns = matrix.indices.read();
      const std::vector<double> values = matrix.values.read();
      for (std::size_t k = 0; k < values.size(); ++k) {
        result[columns[k]] += values[k] * values[k];
      }
    });
  }
  const auto identity = Buffer<double>::zeros(backend_, coarse_size_ * coarse_size_);
  const Matrix inverse{identity.data(), coarse_size_, coarse_size_, coarse_size_};
  backend_.global().add_to_diagonal(inverse, 1, nullptr);
  solve_coarse(inverse);
  const std::vector<double> entries = identity.read();
  for (Index k = 0; k < coarse_size_; ++k) {
    result[k * step_] += entries[k * (coarse_size_ + 1)];
  }
  return result;
}

} // namespace rbfmap
