#pragma once

#include "basis/elementary.hpp"
#include "basis/tabulated.hpp"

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

constexpr bool has_support_radius(BasisFunction function)
{
  return function >= BasisFunction::CompactPolynomialC0 && function <= BasisFunction::Gaussian;
}

constexpr bool has_shape_parameter(BasisFunction function)
{
  return (function >= BasisFunction::Gaussian && function <= BasisFunction::Multiquadrics) ||
         function == BasisFunction::Custom;
}

/// The lowest polynomial degree whose side conditions make the matrix positive definite; -1 if it is so without any.
constexpr int definite_from_degree(BasisFunction function)
{
  switch (function) {
  case BasisFunction::Multiquadrics:
  case BasisFunction::VolumeSplines:
    return 0;
  case BasisFunction::ThinPlateSplines:
  case BasisFunction::Cubic:
    return 1;
  case BasisFunction::Quintic:
    return 2;
  default:
    return -1;
  }
}

constexpr int definite_from_degree(Basis basis)
{
  return basis.custom != nullptr ? basis.custom->definite_from_degree : definite_from_degree(basis.function);
}

/// One basis function, as a function of the squared distance. The multiquadric and the volume spline are negated:
/// that leaves the interpolant as it is, and makes every function conditionally *positive* definite.
template <BasisFunction Function>
class Radial
{
public:
  static constexpr BasisFunction function = Function;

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
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class Visitor>
RBFMAP_INLINE void visit(Basis basis, const Visitor &visitor)
{
#define RBFMAP_CASE(name)                                                                                              \
  case BasisFunction::name:                                                                                            \
    return visitor(Radial<BasisFunction::name>(basis.length))
  switch (basis.function) {
    RBFMAP_CASE(CompactPolynomialC0);
    RBFMAP_CASE(CompactPolynomialC2);
    RBFMAP_CASE(CompactPolynomialC4);
    RBFMAP_CASE(CompactPolynomialC6);
    RBFMAP_CASE(CompactPolynomialC8);
    RBFMAP_CASE(CompactTpsC2);
    RBFMAP_CASE(Gaussian);
    RBFMAP_CASE(InverseMultiquadrics);
    RBFMAP_CASE(Multiquadrics);
    RBFMAP_CASE(ThinPlateSplines);
    RBFMAP_CASE(VolumeSplines);
    RBFMAP_CASE(Cubic);
    RBFMAP_CASE(Quintic);
  case BasisFunction::Custom: // see visit_any
  case BasisFunction::Auto:   // resolved before any kernel runs
    return;
  }
#undef RBFMAP_CASE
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
