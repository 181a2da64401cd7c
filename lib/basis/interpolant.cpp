#include "basis/interpolant.hpp"

namespace rbfmap
{

Interpolant::Interpolant(const Options &options, BasisFunction parameter_free)
    : function(options.basis_function), length(options.support_radius),
      polynomial(options.polynomial.value_or(Polynomial::Separate)), degree(options.degree.value_or(1)),
      custom(options.custom_basis)
{
  if (function == BasisFunction::Auto) {
    const bool free = !length && options.polynomial.value_or(Polynomial::On) == Polynomial::On && degree >= 1;
    // The automatic function of the local methods chooses its own degree.
    const bool serves = free && (parameter_free != BasisFunction::Auto || degree == 1);
    function = serves ? parameter_free : BasisFunction::CompactPolynomialC6;
    polynomial = free ? Polynomial::On : polynomial;
  }
  if (options.shape_parameter) {
    length = function == BasisFunction::Gaussian ? gaussian_cutoff / *options.shape_parameter : options.shape_parameter;
  }
  if (!has_support_radius(function) && !has_shape_parameter(function)) {
    length = 1;
  }
  if (polynomial == Polynomial::Off) {
    degree = -1;
  }
}

bool Interpolant::is_definite(double extent) const
{
  // Cutting the Gaussian off changes its eigenvalues by about 1e-9, and those of a flat one are smaller than that.
  const bool is_cut_off = function == BasisFunction::Gaussian && length.value_or(0) < extent;
  return !is_cut_off && definite_from_degree(basis()) <= side_degree();
}

void Interpolant::describe(Report &report) const
{
  report.basis_function = function;
  report.polynomial = polynomial;
  if (length && has_support_radius(function)) {
    report.support_radius = length;
  }
  if (length && has_shape_parameter(function)) {
    report.shape_parameter = function == BasisFunction::Gaussian ? gaussian_cutoff / *length : *length;
  }
}

bool takes_automatic_function(const Options &options)
{
  return Interpolant(options, BasisFunction::Auto).function == BasisFunction::Auto;
}

} // namespace rbfmap
