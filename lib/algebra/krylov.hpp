#pragma once

#include "runtime/buffer.hpp"

#include <functional>

namespace rbfmap
{

/// Iterates on all columns together, so that they share each pass over the matrix. Vectors stay on the executor.
class Krylov
{
public:
  using Product = std::function<void(Matrix from, Matrix to)>;

  /// Sees the largest residual norm after each step.
  using Observer = std::function<void(double)>;

  Krylov(Backend &backend, Product multiply, Product precondition, Observer observe)
      : backend_(backend), multiply_(std::move(multiply)), precondition_(std::move(precondition)),
        observe_(std::move(observe))
  {
  }

  // Both improve x, given its residual, which they use up. They stop when their own estimate of each column's residual
  // is below its goal, or after `most` steps, and return the number of steps. The true residual is the caller's to
  // check.

  /// For a positive definite matrix and preconditioner.
  int conjugate_gradients(Matrix x, Matrix residual, const std::vector<double> &goals, int most);

  /// For any, preconditioned from the right. It also stops when its basis is full.
  int gmres(Matrix x, Matrix residual, const std::vector<double> &goals, int most);

private:
  Backend &backend_;
  Product multiply_;
  Product precondition_;
  Observer observe_;
  MatrixBuffer direction_;
  MatrixBuffer image_;
  MatrixBuffer basis_;
  MatrixBuffer coefficients_;
};

} // namespace rbfmap
