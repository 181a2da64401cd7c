#pragma once

#include "basis/elementary.hpp"
#include "basis/tabulated.hpp"
#include "instructions/intrinsics.hpp"

#include <rbfmap/basis/table.h>
#include <rbfmap/options.hpp>

namespace rbfmap
{

/// The Gaussian is cut off where it falls to 1e-9, at this many times 1 / shape-parameter.
inline constexpr double gaussian_cutoff = 4.552281388155439;

/// A basis function with its parameter, chosen at run time.
struct Basis {
  BasisFunction function = BasisFunction::Auto;
  /// The support radius, which the Gaussian has too, or the shape parameter of the multiquadrics.
  double length = 1;
  const rbfmap_basis *custom = nullptr;
  Tabulated table{}; ///< for a custom function in the preconditioner
};

struct FunctionRow {
  std::string_view name;
  bool has_radius;
  bool has_shape;
  /// The lowest polynomial degree whose side conditions make the matrix positive definite; -1 if it needs none.
  int definite_from_degree;
  bool is_costly; ///< whether it takes a logarithm or an exponential
  /// `auto` lengths, in spacings of the centres. The first is accurate, and usually solvable, for evenly spaced ones.
  /// The second keeps an iteration's matrix sparse, and its steps few.
  double direct_length = 0;
  double iterative_length = 0;
};

/// In the order of `BasisFunction`. `Radial` has the formulas.
// clang-format off
inline constexpr FunctionRow basis_functions[] = {
    // name                   radius shape  definite costly  lengths
    {"auto",                  false, false, -1,      false},
    {"compact-polynomial-c0", true,  false, -1,      false,  120, 8},
    {"compact-polynomial-c2", true,  false, -1,      false,  120, 8},
    {"compact-polynomial-c4", true,  false, -1,      false,  120, 8},
    {"compact-polynomial-c6", true,  false, -1,      false,  60,  8},
    {"compact-polynomial-c8", true,  false, -1,      false,  40,  8},
    {"compact-tps-c2",        true,  false, -1,      true,   120, 8},
    {"gaussian",              true,  true,  -1,      true,   12,  6},
    {"inverse-multiquadrics", false, true,  -1,      false,  5,   2},
    {"multiquadrics",         false, true,  0,       false,  5,   2},
    {"thin-plate-splines",    false, false, 1,       true},
    {"volume-splines",        false, false, 0,       false},
    {"cubic",                 false, false, 1,       false},
    {"quintic",               false, false, 2,       false},
    {"custom",                false, true,  -1,      false,  5,   2},
};
// clang-format on
inline constexpr int function_count = std::size(basis_functions);

constexpr const FunctionRow &row_of(BasisFunction function)
{
  return basis_functions[static_cast<int>(function)];
}

constexpr bool has_support_radius(BasisFunction function)
{
  return row_of(function).has_radius;
}

constexpr bool has_shape_parameter(BasisFunction function)
{
  return row_of(function).has_shape;
}

constexpr int definite_from_degree(Basis basis)
{
  return basis.custom != nullptr ? basis.custom->definite_from_degree : row_of(basis.function).definite_from_degree;
}

/// One basis function, as a function of the squared distance. The multiquadric and the volume spline are negated:
/// that leaves the interpolant as it is, and makes every function conditionally *positive* definite.
template <BasisFunction Function>
class Radial
{
public:
  static constexpr bool is_compact = has_support_radius(Function);

  RBFMAP_KERNEL explicit Radial(double length) : square_(length * length), inverse_(1 / length) {}

  RBFMAP_KERNEL double operator()(double r2) const
  {
    using F = BasisFunction;
    if constexpr (Function == F::Gaussian) {
      const double p2 = r2 * (inverse_ * inverse_);
      const double value = bounded_exp(-gaussian_cutoff * gaussian_cutoff * min(p2, 1.0));
      return p2 <= 1 ? value : 0.0;
    } else if constexpr (Function == F::InverseMultiquadrics) {
      return 1 / std::sqrt(square_ + r2);
    } else if constexpr (Function == F::Multiquadrics) {
      return -std::sqrt(square_ + r2);
    } else if constexpr (Function == F::ThinPlateSplines) {
      return 0.5 * r2 * finite_log(r2);
    } else if constexpr (Function == F::VolumeSplines) {
      return -std::sqrt(r2);
    } else if constexpr (Function == F::Cubic) {
      return r2 * std::sqrt(r2);
    } else if constexpr (Function == F::Quintic) {
      return -r2 * r2 * std::sqrt(r2);
    } else {
      return compact(min(std::sqrt(r2) * inverse_, 1.0));
    }
  }

private:
  /// Each of these is exactly 0 at p = 1.
  RBFMAP_KERNEL static double compact(double p)
  {
    using F = BasisFunction;
    [[maybe_unused]] const double q2 = (1 - p) * (1 - p);
    [[maybe_unused]] const double q4 = q2 * q2;
    if constexpr (Function == F::CompactPolynomialC0) {
      return q2;
    } else if constexpr (Function == F::CompactPolynomialC2) {
      return q4 * horner(p, 1, 4);
    } else if constexpr (Function == F::CompactPolynomialC4) {
      return q4 * q2 * horner(p, 3, 18, 35);
    } else if constexpr (Function == F::CompactPolynomialC6) {
      return q4 * q4 * horner(p, 1, 8, 25, 32);
    } else if constexpr (Function == F::CompactPolynomialC8) {
      return q4 * q4 * q2 * horner(p, 15, 150, 630, 1350, 1287);
    } else {
      static_assert(Function == F::CompactTpsC2);
      return horner(p, 1, 0, -30, -10 - 60 * finite_log(p), 45, -6);
    }
  }

  double square_;
  double inverse_;
};

/// Calls `visitor(phi)` with the function as a type of its own, so that the choice is made outside every loop.
/// `auto` is resolved before any kernel runs, and for `custom` see `visit_any`.
RBFMAP_HOST_OR_KERNEL
template <int Row = 1, class Visitor>
RBFMAP_INLINE void visit(Basis basis, const Visitor &visitor)
{
  constexpr auto function = static_cast<BasisFunction>(Row);
  if constexpr (function != BasisFunction::Custom) {
    if (basis.function == function) {
      return visitor(Radial<function>(basis.length));
    }
  }
  if constexpr (Row + 1 < function_count) {
    visit<Row + 1>(basis, visitor);
  }
}

/// As `visit`, with the table for a custom function.
template <class Visitor>
RBFMAP_INLINE void visit_any(Basis basis, const Visitor &visitor)
{
  if (basis.custom != nullptr) {
    visitor(basis.table);
  } else {
    visit(basis, visitor);
  }
}

} // namespace rbfmap
