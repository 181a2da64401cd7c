#pragma once

#include "algebra/direct_solver.hpp"
#include "algebra/polynomial_basis.hpp"
#include "algebra/sparse_operator.hpp"
#include "spatial/centres.hpp"

namespace rbfmap
{

/// What is solved for: C λ = f, with λ orthogonal to the polynomials up to `side_degree`, or free if that is -1.
struct SystemKind {
  Basis basis;
  double smoothing = 0;
  int side_degree = -1;
  bool is_definite = true;
  bool is_sparse = false;
  double pairs_per_row = infinity; ///< of a fast sum
};

/// A sparse approximate inverse ZᵀZ of the kernel matrix, plus an exact solve on the coarsest centres.
///
/// Rank the centres from coarse to fine. The exact inverse Cholesky factor has, in each row, a centre's error of
/// interpolation from all before it. The nearest few screen the rest, so a row of Z uses only those. Coarse centres
/// have far neighbours, which makes this a multilevel method: the number of steps hardly grows with the mesh. The rows
/// annihilate polynomials wherever the function needs that, so it serves the conditionally definite ones too.
class Preconditioner
{
public:
  Preconditioner(Backend &backend, const Centres &centres, const SystemKind &kind);

  /// The estimate of `DirectSolver` for the coarsest centres. If that is infinite, `apply` must not be called.
  [[nodiscard]] double coarse_condition() const { return coarse_solver_ ? coarse_solver_->condition() : 1; }

  void apply(Matrix residual, Matrix result);

  /// Of this approximate inverse.
  std::vector<double> diagonal(Index size);

private:
  void solve_coarse(Matrix columns);

  Backend &backend_;
  Index step_ = 1; ///< between the coarsest centres
  std::optional<PolynomialBasis> coarse_polynomial_;
  std::optional<DirectSolver> coarse_solver_;
  Index coarse_size_ = 0;
  std::optional<SparseOperator> factor_;
  std::optional<SparseOperator> transposed_factor_;
  MatrixBuffer fine_;
  MatrixBuffer coarse_;
};

} // namespace rbfmap
