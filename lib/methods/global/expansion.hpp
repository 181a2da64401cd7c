#pragma once

#include "algebra/polynomial_basis.hpp"
#include "methods/method.hpp"
#include "summation/kernel_sum.hpp"

namespace rbfmap
{

/// With the centres, all that it takes to evaluate a global interpolant.
struct GlobalForm {
  Basis basis;
  Subspace subspace;
  int degree = -1;
  bool needs_kernel = true;
  /// Whether the function's support is small enough that searching a tree beats visiting every centre.
  bool is_local = false;
  Summation summation = Summation::Exact;
  double tolerance = 0;
};

/// Of an interpolant, in one matrix with a column per component.
struct Coefficients {
  Matrix all;
  Matrix weights;    ///< of the centres
  Matrix polynomial; ///< of its orthonormal terms
  Matrix slack;      ///< one row: the RMS error that a fast sum may add

  static Index rows(Index centres, Index terms) { return MatrixBuffer::padded(centres) + terms + 1; }

  Coefficients(Backend &backend, MatrixBuffer &buffer, Index centres, Index terms, int components)
      : all(buffer.reshape(backend, rows(centres, terms), components)), weights(part(0, centres)),
        polynomial(part(MatrixBuffer::padded(centres), terms)), slack(part(all.rows - 1, 1))
  {
  }

  [[nodiscard]] Matrix part(Index first, Index count) const
  {
    return {all.data + first, count, all.columns, all.stride};
  }
};

/// Evaluates an interpolant at the sites. The kernel between sites and centres is never stored: computing an entry
/// takes about as long as reading it, and a map needs each only once.
class Expansion
{
public:
  /// Takes the sites.
  Expansion(MethodInputs &inputs, const GlobalForm &form, const PolynomialBasis &polynomial);

  void apply(const Coefficients &coefficients, double *at_sites);
  void apply_transposed(const double *at_sites, const Coefficients &coefficients);

  [[nodiscard]] Points given_sites() const { return given_sites_.view(); }

private:
  /// At the first level whose errors are small enough: the slack, or else the tolerance of the result.
  void sum(Matrix x, Matrix y, const Matrix *slack);

  Backend &backend_;
  const Centres &centres_;
  GlobalForm form_;
  PointBuffer given_sites_;
  PointBuffer feet_;
  const PointBuffer &sites_; ///< where the interpolant is evaluated
  MatrixBuffer at_sites_;
  Tree site_tree_; ///< only for a local or a fast sum
  KernelSum sum_;
  MatrixBuffer values_;
};

} // namespace rbfmap
