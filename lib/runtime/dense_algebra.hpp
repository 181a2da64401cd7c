#pragma once

#include "base/points.hpp"

#include <memory>
#include <optional>

namespace rbfmap
{

/// The factors of a symmetric matrix, which stay in that matrix's memory.
class Factors
{
public:
  virtual ~Factors() = default;

  /// The row at which the factorisation broke down, if it did.
  [[nodiscard]] virtual std::optional<Index> failed_row() const = 0;

  /// Replaces each column by the solution for it.
  virtual void solve(Matrix columns) = 0;
};

/// A matrix as an operand, transposed or not.
struct Operand {
  Matrix matrix;
  bool transposed = false;

  Operand(Matrix view, bool flip = false) : matrix(view), transposed(flip) {}
  [[nodiscard]] Index columns() const { return transposed ? matrix.rows : matrix.columns; }
};

inline Operand transposed(Matrix matrix)
{
  return {matrix, true};
}

/// BLAS and LAPACK, or cuBLAS and cuSOLVER.
class DenseAlgebra
{
public:
  virtual ~DenseAlgebra() = default;

  /// c = alpha a b + beta c.
  virtual void multiply(double alpha, Operand a, Operand b, double beta, Matrix c) = 0;

  /// Cholesky's factors of a positive definite matrix, from its lower triangle; otherwise LU factors.
  virtual std::unique_ptr<Factors> factorize(Matrix matrix, bool definite) = 0;
};

} // namespace rbfmap
