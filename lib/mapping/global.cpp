#include "mapping/global.hpp"

#include "backend/dense_algebra.hpp"
#include "backend/global_kernels.hpp"
#include "base/text.hpp"

namespace rbfmap
{

GlobalOperator::GlobalOperator(Problem &problem, const Interpolant &interpolant)
    : backend_(problem.backend), centres_(problem.centres), sites_(std::move(problem.sites)),
      polynomial_(backend_, centres_.points(), centres_.tree().bounds(), sites_.view(), interpolant.degree),
      side_conditions_(interpolant.polynomial == Polynomial::On)
{
  if (polynomial_.unspanned_distance() > 0) {
    problem.report.warnings.push_back(fmt::format(
        "The {} is flat, and the {} lies about {:.2g} away from it. Fields are taken as constant across that gap, "
        "and a conservative mapping loses the moment of that lever.",
        problem.centre_mesh, problem.site_mesh, polynomial_.unspanned_distance()));
  }
}

void GlobalOperator::apply(const double *at_centres, double *at_sites, int components)
{
  const Matrix weights = weights_.reshape(backend_, centres_.size(), components);
  const Matrix values = values_.reshape(backend_, sites_.size(), components);
  const Matrix coefficients = coefficients_.reshape(backend_, polynomial_.terms(), components);
  backend_.fields().to_columns(at_centres, weights);
  if (needs_kernel()) {
    prepare(weights);
  }
  polynomial_.remove_from(weights, coefficients);
  if (needs_kernel()) {
    solve(weights, false);
    if (side_conditions_) {
      polynomial_.remove_from(weights);
      backend_.dense().multiply(-1, transposed(coupling()), weights, 1, coefficients);
    }
    evaluate(weights, values);
  }
  if (polynomial_.terms() > 0) {
    backend_.dense().multiply(1, polynomial_.at_sites(), coefficients, needs_kernel() ? 1 : 0, values);
  }
  backend_.fields().from_columns(values, at_sites);
}

void GlobalOperator::apply_transposed(const double *at_sites, double *at_centres, int components)
{
  const Matrix weights = weights_.reshape(backend_, centres_.size(), components);
  const Matrix values = values_.reshape(backend_, sites_.size(), components);
  const Matrix moments = coefficients_.reshape(backend_, polynomial_.terms(), components);
  backend_.fields().to_columns(at_sites, values);
  if (polynomial_.terms() > 0) {
    backend_.dense().multiply(1, transposed(polynomial_.at_sites()), values, 0, moments);
  }
  if (needs_kernel()) {
    evaluate_transposed(values, weights);
    prepare(weights);
    if (side_conditions_) {
      backend_.dense().multiply(-1, coupling(), moments, 1, weights);
      polynomial_.remove_from(weights);
    }
    solve(weights, true);
    polynomial_.remove_from(weights);
  }
  if (polynomial_.terms() > 0) {
    backend_.dense().multiply(1, polynomial_.at_centres(), moments, needs_kernel() ? 1 : 0, weights);
  }
  backend_.fields().from_columns(weights, at_centres);
}

void GlobalOperator::evaluate(Matrix weights, Matrix values)
{
  backend_.global().evaluate(basis_, sites_.view(), centres_.points(), weights, values, sums_);
}

void GlobalOperator::evaluate_transposed(Matrix values, Matrix weights)
{
  backend_.global().evaluate(basis_, centres_.points(), sites_.view(), values, weights, sums_);
}

std::string conditioning_remedy(const Interpolant &interpolant, const Report &report)
{
  if (report.shape_parameter) {
    return fmt::format("{} shape-parameter (now {:g}) , or add smoothing.",
                       interpolant.function == BasisFunction::Gaussian ? "Raise" : "Lower", *report.shape_parameter);
  }
  if (report.support_radius) {
    return fmt::format("Lower support-radius (now {:g}) , or add smoothing.", *report.support_radius);
  }
  if (!interpolant.is_definite()) {
    return fmt::format("Set \"polynomial: on\" with a degree of at least {}.",
                       definite_from_degree(interpolant.function));
  }
  return "Choose a rougher basis-function such as volume-splines, or add smoothing.";
}

void refuse_singular(const Problem &problem, const Interpolant &interpolant, double condition, std::string_view where)
{
  constexpr double singular = 1e19;
  if (condition > singular) {
    fail(ErrorCode::SingularSystem, "Cannot interpolate on the {}: the matrix of {} is singular{}, because {}. {}",
         problem.centre_mesh, to_string(interpolant.function), where,
         interpolant.is_definite() ? "the function is too flat to tell neighbouring vertices apart"
                                   : "the function is not positive definite",
         conditioning_remedy(interpolant, problem.report));
  }
}

} // namespace rbfmap
