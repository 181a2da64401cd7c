#pragma once

// What the direct and the iterative global method share.

#include "algebra/polynomial_basis.hpp"
#include "basis/interpolant.hpp"
#include "methods/operator.hpp"

namespace rbfmap
{

/// The interpolation system of all centres, ready to solve. Mappings to different sites share it.
class GlobalSystem : public CentreCache
{
public:
  GlobalSystem(const MethodInputs &inputs, const Interpolant &interpolant, const Frame &frame);

  /// With as many terms as centres, the polynomial interpolates by itself, and nothing is solved.
  [[nodiscard]] bool needs_kernel() const { return polynomial.terms() < centres_.size(); }
  [[nodiscard]] bool has_side_conditions() const { return interpolant_.polynomial == Polynomial::On; }
  [[nodiscard]] Basis basis() const { return interpolant_.basis(); }

  /// Tells a report what was chosen, and any doubts.
  virtual void describe(const MethodInputs &inputs) const = 0;
  /// Whether the function's support is small enough that searching a tree beats visiting every centre.
  [[nodiscard]] virtual bool is_local() const { return false; }
  /// Sees a right-hand side before the polynomial is taken out of it.
  virtual void prepare(Matrix /*columns*/) {}
  virtual void solve(Matrix columns, bool is_transposed, Report &report) = 0;
  /// CQ; only with side conditions.
  [[nodiscard]] virtual Matrix coupling() const = 0;

  PolynomialBasis polynomial;

protected:
  /// What to change if the matrix is singular or nearly so.
  [[nodiscard]] std::string conditioning_remedy() const;

  /// Throws if a condition number says that a factorisation is unusable. `where` may name a vertex.
  void refuse_singular(const MethodInputs &inputs, double condition, std::string_view where) const;

  Backend &backend_;
  const Centres &centres_;
  Interpolant interpolant_;
};

using MakeSystem = std::shared_ptr<GlobalSystem>(const MethodInputs &, const Interpolant &, const Frame &);

/// Makes a new system only if the cache has none that fits its sites. Beside a flat mesh, it finds their feet.
std::shared_ptr<GlobalSystem> find_system(MethodInputs &inputs, MakeSystem &make_system);

std::unique_ptr<Operator> make_global(MethodInputs &inputs, std::shared_ptr<GlobalSystem> system);
std::unique_ptr<LeaveOneOut> make_leave_one_out(const MethodInputs &inputs, std::shared_ptr<GlobalSystem> system);

} // namespace rbfmap
