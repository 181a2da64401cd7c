#pragma once

#include "basis/basis.hpp"
#include "runtime/buffer.hpp"
#include "runtime/dense_algebra.hpp"

namespace rbfmap
{

/// The kernel matrix C of all centres, factorised.
///
/// With side conditions Qᵀλ = 0, where Q has orthonormal columns and P = I - QQᵀ, it factorises PCP + σQQᵀ instead.
/// That matrix is positive definite where the saddle-point system is not, so Cholesky does half the work of LU, and
/// it differs from C by an update of low rank, so it takes no more memory.
class DirectSolver
{
public:
  /// `conditions` is Q, or has no columns. `definite` says that theory promises a positive definite matrix.
  DirectSolver(Backend &backend, Points centres, const Vertex *member_offsets, Basis basis, double smoothing,
               Matrix conditions, bool definite);

  /// The centre at which the factorisation broke down, if it did. Nothing else may be called then.
  [[nodiscard]] std::optional<Index> failed_centre() const { return factors_->failed_row(); }

  /// A rough lower estimate of the condition number; infinite if the factorisation is unusable.
  [[nodiscard]] double condition() const { return condition_; }

  /// CQ.
  [[nodiscard]] Matrix coupling() const { return coupling_.view(); }

  void solve(Matrix columns) const { factors_->solve(columns); }

private:
  void project(Backend &backend, Matrix conditions, double sigma, bool lower_only);

  MatrixBuffer matrix_;
  MatrixBuffer coupling_;
  std::unique_ptr<Factors> factors_;
  double condition_ = infinity;
};

} // namespace rbfmap
