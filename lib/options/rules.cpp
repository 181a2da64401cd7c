#include "options/rules.hpp"

#include "base/failure.hpp"
#include "base/kinds.hpp"
#include "basis/basis.hpp"
#include "basis/monomials.hpp"

namespace rbfmap
{
namespace
{

/// Keeps the first rule that is broken.
struct Rules {
  std::optional<Violation> first;

  void forbid(bool broken, std::string_view key, std::string_view reason)
  {
    if (broken && !first) {
      first = {key, fmt::format("{} {}.", key, reason)};
    }
  }

  template <class Number>
  void within(std::optional<Number> value, std::string_view key, Number low, Number high)
  {
    if (value && !(*value >= low && *value <= high)) {
      forbid(true, key, fmt::format("is {}, but must lie between {} and {}", *value, low, high));
    }
  }
};

void check_ranges(const Options &o, Rules &rules)
{
  rules.within(o.support_radius, "support-radius", 1e-100, 1e100);
  rules.within(o.shape_parameter, "shape-parameter", 1e-100, 1e100);
  rules.within(std::optional(o.smoothing), "smoothing", 0.0, 1e100);
  rules.within(o.degree, "degree", 0, highest_degree);
  rules.within(o.vertices_per_cluster, "vertices-per-cluster", 4, 2000);
  rules.within(o.relative_overlap, "relative-overlap", 0.01, 1.0);
  rules.within(o.max_amplification, "max-amplification", 2.0, 1e100);
  rules.within(o.neighbors, "neighbors", 1, 2000);
  rules.within(o.solver_rtol, "solver-rtol", 1e-16, 0.5);
  rules.within(o.max_iterations, "max-iterations", 1, 1000000000);
  rules.within(o.dimensions, "dimensions", 2, 3);
  rules.within(o.gpu_device_id, "gpu-device-id", 0, 1023);
  rules.within(o.n_threads, "n-threads", 1, 4096);
  rules.forbid(o.dead_axes[0] && o.dead_axes[1] && o.dead_axes[2], "z-dead",
               "leaves no axis, together with x-dead and y-dead. Keep at least one alive");
}

void check_method(const Options &o, Rules &rules)
{
  const std::string unused =
      fmt::format("does nothing for method {}. Remove it, or change the method", to_string(o.method));
  if (o.method == Method::NearestNeighbor) {
    rules.forbid(o.basis_function != BasisFunction::Auto, "basis-function", unused);
    rules.forbid(o.support_radius.has_value(), "support-radius", unused);
    rules.forbid(o.shape_parameter.has_value(), "shape-parameter", unused);
    rules.forbid(o.polynomial.has_value(), "polynomial", unused);
    rules.forbid(o.degree.has_value(), "degree", unused);
    rules.forbid(o.smoothing != 0, "smoothing", unused);
  }
  const bool clusters = o.method == Method::Auto || o.method == Method::PumDirect;
  const bool stencils = o.method == Method::Local;
  const bool iterates = o.method == Method::GlobalIterative;
  rules.forbid(o.vertices_per_cluster && !clusters, "vertices-per-cluster", unused);
  rules.forbid(o.relative_overlap && !clusters, "relative-overlap", unused);
  rules.forbid(o.project_to_input && !clusters, "project-to-input", unused);
  rules.forbid(o.max_amplification && !clusters && !stencils, "max-amplification", unused);
  rules.forbid(o.execution_mode != ExecutionMode::Auto && !clusters && !iterates, "execution-mode", unused);
  rules.forbid(o.neighbors && !stencils, "neighbors", unused);
  rules.forbid(o.solver_rtol && !iterates, "solver-rtol", unused);
  rules.forbid(o.max_iterations && !iterates, "max-iterations", unused);
  rules.forbid(o.warm_start && !iterates, "warm-start", unused);
  rules.forbid(o.preconditioner && !iterates, "preconditioner", unused);
}

void check_function(const Options &o, Rules &rules)
{
  const bool custom = !o.basis_library.empty() || o.custom_basis != nullptr;
  rules.forbid(custom && !is_global(o.method), "basis-library",
               "serves the global methods only. Set method to rbf-global-direct or rbf-global-iterative");
  rules.forbid(!o.basis_library.empty() && o.custom_basis != nullptr, "basis-library",
               "and custom_basis both give a function. Keep one");
  rules.forbid(custom && o.basis_function != BasisFunction::Auto && o.basis_function != BasisFunction::Custom,
               "basis-function", "and basis-library both give a function. Keep one");
  rules.forbid(!custom && o.basis_function == BasisFunction::Custom, "basis-function",
               "is custom, but no function is given. Add basis-library");
  const BasisFunction function = custom ? BasisFunction::Custom : o.basis_function;
  const auto unused = [&](std::string_view instead) {
    return fmt::format("does nothing for basis-function {}. {}", to_string(function), instead);
  };
  rules.forbid(o.support_radius && function != BasisFunction::Auto && !has_support_radius(function), "support-radius",
               unused(has_shape_parameter(function) ? "Use shape-parameter" : "Remove it"));
  rules.forbid(o.shape_parameter && !has_shape_parameter(function), "shape-parameter",
               unused("Remove it, or choose gaussian, multiquadrics or inverse-multiquadrics"));
  rules.forbid(o.shape_parameter && o.support_radius, "shape-parameter",
               "and support-radius both set the Gaussian's width. Give only one");
  rules.forbid(o.smoothing != 0 && function == BasisFunction::Auto, "smoothing",
               "is measured against the basis function's values. Name a basis-function too");
  rules.forbid(o.degree && o.polynomial == Polynomial::Off, "degree",
               "does nothing with \"polynomial: off\". Remove one");
}

} // namespace

std::optional<Violation> find_violation(const Options &options)
{
  const detail::FloatingPointScope environment; // comparing a NaN would trap
  // These throw for a number that was cast to the enumeration.
  to_string(options.constraint);
  to_string(options.executor);
  to_string(options.execution_mode);
  to_string(options.polynomial.value_or(Polynomial::On));

  Rules rules;
  check_ranges(options, rules);
  check_method(options, rules);
  check_function(options, rules);
  return rules.first;
}

void Options::validate() const
{
  if (const auto violation = find_violation(*this)) {
    throw Error(ErrorCode::InvalidOption, violation->message);
  }
}

} // namespace rbfmap
