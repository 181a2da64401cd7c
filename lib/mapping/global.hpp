#pragma once

// What the direct and the iterative global method share.

#include "mapping/interpolant.hpp"
#include "mapping/operator.hpp"
#include "solvers/polynomial_basis.hpp"

namespace rbfmap
{

/// With Q and V the polynomials at the centres and the sites, P = I - QQᵀ, and A the kernel between sites and centres:
///
///   off        H = A C⁻¹
///   separate   H = A C⁻¹ P + V Qᵀ
///   on         H = (A - V (CQ)ᵀ) (PCP)⁺ + V Qᵀ
///
/// A is never stored: computing an entry takes about as long as reading it, and a map needs each only once.
class GlobalOperator : public Operator
{
public:
  void apply(const double *at_centres, double *at_sites, int components) final;
  void apply_transposed(const double *at_sites, double *at_centres, int components) final;

protected:
  GlobalOperator(Problem &problem, const Interpolant &interpolant);

  /// With as many terms as centres, the polynomial interpolates by itself, and none of the hooks is called.
  [[nodiscard]] bool needs_kernel() const { return polynomial_.terms() < centres_.size(); }

  /// Sees a right-hand side before the polynomial is taken out of it.
  virtual void prepare(Matrix /*columns*/) {}
  virtual void solve(Matrix columns, bool is_transposed) = 0;
  /// CQ; only with side conditions.
  [[nodiscard]] virtual Matrix coupling() const = 0;
  /// A and its transpose.
  virtual void evaluate(Matrix weights, Matrix values);
  virtual void evaluate_transposed(Matrix values, Matrix weights);

  Backend &backend_;
  const Centres &centres_;
  PointBuffer sites_;
  PolynomialBasis polynomial_;
  bool side_conditions_;
  Basis basis_;

private:
  MatrixBuffer weights_;
  MatrixBuffer values_;
  MatrixBuffer coefficients_;
  Buffer<double> sums_;
};

/// What to change if a matrix is singular or nearly so. The report must describe the interpolant already.
std::string conditioning_remedy(const Interpolant &interpolant, const Report &report);

/// Throws if a condition number says that a factorisation is unusable. `where` may name a vertex.
void refuse_singular(const Problem &problem, const Interpolant &interpolant, double condition, std::string_view where);

} // namespace rbfmap
