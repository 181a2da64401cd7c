#pragma once

// What the direct and the iterative global method share. With Q and V the polynomials at the centres and the sites,
// P = I - QQᵀ, and A the kernel between sites and centres, a map is
//
//   off        H = A C⁻¹
//   separate   H = A C⁻¹ P + V Qᵀ
//   on         H = (A - V (CQ)ᵀ) (PCP)⁺ + V Qᵀ
//
// A `GlobalSystem` finds the coefficients, and an `Expansion` multiplies them by A and V.

#include "basis/interpolant.hpp"
#include "methods/global/expansion.hpp"

namespace rbfmap
{

/// The interpolation system of all centres, ready to solve. Mappings to different sites share it.
class GlobalSystem : public CentreCache
{
public:
  GlobalSystem(const MethodInputs &inputs, const Interpolant &interpolant, const Subspace &subspace);

  /// With as many terms as centres, the polynomial interpolates by itself, and nothing is solved.
  [[nodiscard]] bool needs_kernel() const { return polynomial.terms() < centres_.size(); }
  [[nodiscard]] bool has_side_conditions() const { return interpolant_.polynomial == Polynomial::On; }
  [[nodiscard]] Basis basis() const { return interpolant_.basis(); }

  [[nodiscard]] virtual GlobalForm form() const;

  /// Tells a report what was chosen, and any doubts.
  virtual void describe(const MethodInputs &inputs) const = 0;

  void find_coefficients(const double *at_centres, const Coefficients &coefficients, Report &report);
  /// The transpose. It uses up its input.
  void find_loads(const Coefficients &coefficients, double *at_centres, Report &report);

  /// Sees a right-hand side before the polynomial is taken out of it.
  virtual void prepare(Matrix /*columns*/) {}
  virtual void solve(Matrix columns, bool is_transposed, Report &report) = 0;
  /// Of the inverse; empty if only solving for it can tell.
  virtual std::vector<double> estimate_diagonal() { return {}; }

  PolynomialBasis polynomial;

protected:
  /// CQ; only with side conditions.
  virtual Matrix coupling() = 0;
  /// Given the kernel's weights that `solve` has just found, it finishes the coefficients.
  virtual void complete(const Coefficients &coefficients);

  /// What to change if the matrix is singular or nearly so.
  [[nodiscard]] std::string conditioning_remedy() const;

  /// Throws if a condition number says that a factorisation is unusable. `where` may name a vertex.
  void refuse_singular(const MethodInputs &inputs, double condition, std::string_view where) const;

  Backend &backend_;
  const Centres &centres_;
  Interpolant interpolant_;
  Subspace subspace_;
};

using MakeSystem = std::shared_ptr<GlobalSystem>(const MethodInputs &, const Interpolant &, const Subspace &);
MakeSystem make_direct_system;
MakeSystem make_iterative_system;

/// There must be a site.
Span find_span(const MethodInputs &inputs);

/// Warns if the sites lie beside a flat mesh, and finds their feet.
void bridge_gap(MethodInputs &inputs, const Span &span);

/// For the method of the plan. It makes a new system only if the cache has none with this subspace.
std::shared_ptr<GlobalSystem> find_system(const MethodInputs &inputs, const Subspace &subspace);

std::shared_ptr<MethodOperator> make_global(MethodInputs &inputs);
std::shared_ptr<MethodOperator> leave_one_out_globally(MethodInputs &inputs);

} // namespace rbfmap
