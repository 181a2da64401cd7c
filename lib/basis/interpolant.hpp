#pragma once

#include "basis/basis.hpp"

#include <rbfmap/report.hpp>

namespace rbfmap
{

/// The function and polynomial that the options ask for, with the defaults filled in.
struct Interpolant {
  BasisFunction function;
  /// `Basis::length`; empty if the function needs one and it is ours to choose.
  std::optional<double> length;
  Polynomial polynomial;
  /// -1 without a polynomial.
  int degree;
  const rbfmap_basis *custom;

  /// `parameter_free` stands in for `basis-function: auto` where the options allow side conditions.
  Interpolant(const Options &options, BasisFunction parameter_free);

  [[nodiscard]] Basis basis() const { return {function, length.value_or(1), custom}; }

  /// The degree of the side conditions; -1 without any.
  [[nodiscard]] int side_degree() const { return polynomial == Polynomial::On ? degree : -1; }

  /// Whether theory promises a positive definite system for centres that lie no farther apart than `extent`.
  [[nodiscard]] bool is_definite(double extent) const;

  void describe(Report &report) const;
};

/// Whether the options leave a local method its automatic function.
bool takes_automatic_function(const Options &options);

} // namespace rbfmap
