#include "methods/global/expansion.hpp"

#include "algebra/global_kernels.hpp"
#include "clusters/stencil_kernels.hpp"
#include "runtime/dense_algebra.hpp"

namespace rbfmap
{

Expansion::Expansion(MethodInputs &inputs, const GlobalForm &form, const PolynomialBasis &polynomial)
    : backend_(inputs.backend), centres_(inputs.centres), form_(form), given_sites_(std::move(inputs.sites)),
      feet_(std::move(inputs.feet)), sites_(feet_.size() > 0 ? feet_ : given_sites_),
      at_sites_(polynomial.at(sites_.view())),
      site_tree_(form.is_local || KernelSum::may_be_fast(backend_, form.summation, sites_.size(), centres_.size())
                     ? backend_.trees().build(sites_.view())
                     : Tree{}),
      sum_(backend_, form.basis, {sites_.view(), &site_tree_, site_tree_.order.data()},
           {centres_.points(), &centres_.tree(), nullptr}, form.summation, form.tolerance)
{
  if (form.needs_kernel && !form.is_local && !sum_.is_exact(0)) {
    inputs.findings.summation = Summation::Fast;
  }
}

void Expansion::apply(const Coefficients &coefficients, double *at_sites)
{
  const Matrix values = values_.reshape(backend_, sites_.size(), coefficients.all.columns);
  if (form_.is_local) {
    OutputVectors result(values);
    result.order = site_tree_.order.data();
    backend_.stencils().evaluate(form_.basis, site_tree_.points.view(), centres_.tree(), coefficients.weights, result);
  } else if (form_.needs_kernel) {
    sum(coefficients.weights, values, &coefficients.slack);
  }
  if (coefficients.polynomial.rows > 0) {
    backend_.dense().multiply(1, at_sites_.view(), coefficients.polynomial, form_.needs_kernel ? 1 : 0, values);
  }
  backend_.fields().from_columns(values, at_sites);
}

void Expansion::apply_transposed(const double *at_sites, const Coefficients &coefficients)
{
  const Matrix values = values_.reshape(backend_, sites_.size(), coefficients.all.columns);
  backend_.fields().to_columns(at_sites, values);
  if (coefficients.polynomial.rows > 0) {
    backend_.dense().multiply(1, transposed(at_sites_.view()), values, 0, coefficients.polynomial);
  }
  if (form_.is_local) {
    InputVectors loads(values);
    loads.order = site_tree_.order.data();
    backend_.stencils().evaluate(form_.basis, centres_.points(), site_tree_, loads, coefficients.weights);
  } else if (form_.needs_kernel) {
    sum(values, coefficients.weights, nullptr);
  }
}

void Expansion::sum(Matrix x, Matrix y, const Matrix *slack)
{
  const auto allowed = [&](Index c) {
    if (slack == nullptr) {
      return form_.tolerance * backend_.global().norm(y.column(c));
    }
    return std::sqrt(static_cast<double>(y.rows)) * backend_.global().norm(slack->column(c));
  };
  for (int level = 0;;) {
    sum_.multiply(x, y, level, slack == nullptr);
    if (sum_.is_exact(level)) {
      return;
    }
    const std::vector<double> errors = sum_.find_errors(x, y, slack == nullptr);
    double excess = 0;
    for (Index c = 0; c < y.columns; ++c) {
      excess = errors[c] > 0 ? max(excess, errors[c] / allowed(c)) : excess;
    }
    if (!(excess > 1)) {
      return;
    }
    level = KernelSum::next_level(level, excess);
  }
}

} // namespace rbfmap
