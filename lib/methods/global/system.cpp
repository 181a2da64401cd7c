#include "methods/global/system.hpp"

#include "algebra/global_kernels.hpp"
#include "base/failure.hpp"
#include "methods/gap_kernels.hpp"
#include "runtime/dense_algebra.hpp"

namespace rbfmap
{

namespace
{

class GlobalOperator final : public MethodOperator
{
public:
  GlobalOperator(MethodInputs &inputs, std::shared_ptr<GlobalSystem> system)
      : MethodOperator(inputs), watch_(inputs.watch), system_(std::move(system)),
        expansion_(inputs, system_->form(), system_->polynomial)
  {
  }

  void apply(const double *at_centres, double *at_sites, int components) override
  {
    const Coefficients coefficients(backend_, buffer_, shape.columns, system_->polynomial.terms(), components);
    system_->find_coefficients(at_centres, coefficients, *watch_.findings);
    expansion_.apply(coefficients, at_sites);
  }

  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    const Coefficients coefficients(backend_, buffer_, shape.columns, system_->polynomial.terms(), components);
    expansion_.apply_transposed(at_sites, coefficients);
    system_->find_loads(coefficients, at_centres, *watch_.findings);
  }

  [[nodiscard]] PointBuffer copy_sites() const override { return copy_points(backend_, expansion_.given_sites()); }

private:
  MapWatch &watch_;
  std::shared_ptr<GlobalSystem> system_;
  Expansion expansion_;
  MatrixBuffer buffer_;
};

/// Where `method: rbf` has chosen the method, the sites fill a volume. There, thin-plate splines bend cells least, and
/// volume splines keep an iteration short however the centres are graded.
Interpolant choose_interpolant(const MethodInputs &inputs)
{
  return {inputs.options, inputs.options.method != Method::Auto        ? BasisFunction::Cubic
                          : inputs.plan.method == Method::GlobalDirect ? BasisFunction::ThinPlateSplines
                                                                       : BasisFunction::VolumeSplines};
}

/// Onto the point, line or plane of a subspace.
PointBuffer project(Backend &backend, const Subspace &subspace, Points points)
{
  Affine onto{subspace.origin, {}, {{}, {}, {}}};
  for (const Point axis : std::span(subspace.axes, subspace.rank)) {
    for (int row = 0; row < 3; ++row) {
      onto.rows[row] = onto.rows[row] + (along(axis, row) / dot(axis, axis)) * axis;
    }
  }
  PointBuffer feet(backend, points.size);
  backend.gaps().transform(points, onto, feet.mutable_view());
  backend.gaps().transform(feet.view(), {.origin = -1 * subspace.origin}, feet.mutable_view());
  return feet;
}

} // namespace

Span find_span(const MethodInputs &inputs)
{
  return find_span(inputs.backend, inputs.centres.points(), inputs.centres.tree().bounds(), inputs.sites.view(),
                   choose_interpolant(inputs).degree);
}

void bridge_gap(MethodInputs &inputs, const Span &span)
{
  // preCICE defines this combination by the true distance, and its results must carry over.
  const bool sees_gap = inputs.options.basis_function != BasisFunction::Auto &&
                        choose_interpolant(inputs).polynomial == Polynomial::Separate;
  if (span.unspanned_distance > 0 && sees_gap) {
    warn(inputs.findings,
         fmt::format("The {} is flat, and the {} lies about {:.2g} away from it. With \"polynomial: separate\", a "
                     "field's details fade or change across that gap. To carry them over unchanged, set "
                     "\"polynomial: on\" or mark the axis dead.",
                     inputs.centre_label, inputs.site_label, span.unspanned_distance));
  } else if (span.unspanned_distance > 0) {
    if (is_noticeable(inputs, span.unspanned_distance, inputs.extent)) {
      warn_of_flat_mesh(inputs, span.unspanned_distance);
    }
    inputs.feet = project(inputs.backend, span.subspace, inputs.sites.view());
  }
}

std::shared_ptr<GlobalSystem> find_system(const MethodInputs &inputs, const Subspace &subspace)
{
  auto system = std::static_pointer_cast<GlobalSystem>(inputs.cache);
  if (!system || !system->polynomial.has_subspace(subspace)) {
    MakeSystem &make = inputs.plan.method == Method::GlobalDirect ? make_direct_system : make_iterative_system;
    inputs.cache = system = make(inputs, choose_interpolant(inputs), subspace);
  }
  system->describe(inputs);
  return system;
}

std::shared_ptr<MethodOperator> make_global(MethodInputs &inputs)
{
  const Span span = find_span(inputs);
  bridge_gap(inputs, span);
  return std::make_shared<GlobalOperator>(inputs, find_system(inputs, span.subspace));
}

GlobalSystem::GlobalSystem(const MethodInputs &inputs, const Interpolant &interpolant, const Subspace &subspace)
    : polynomial(inputs.backend, inputs.centres.points(), subspace, interpolant.degree), backend_(inputs.backend),
      centres_(inputs.centres), interpolant_(interpolant), subspace_(subspace)
{
}

GlobalForm GlobalSystem::form() const
{
  return {basis(), subspace_, interpolant_.degree, needs_kernel()};
}

void GlobalSystem::find_coefficients(const double *at_centres, const Coefficients &coefficients, Report &report)
{
  backend_.fields().to_columns(at_centres, coefficients.weights);
  if (needs_kernel()) {
    prepare(coefficients.weights);
  }
  polynomial.remove_from(coefficients.weights, coefficients.polynomial);
  if (needs_kernel()) {
    solve(coefficients.weights, false, report);
    if (has_side_conditions()) {
      polynomial.remove_from(coefficients.weights);
    }
    complete(coefficients);
  }
}

void GlobalSystem::complete(const Coefficients &coefficients)
{
  if (has_side_conditions()) {
    backend_.dense().multiply(-1, transposed(coupling()), coefficients.weights, 1, coefficients.polynomial);
  }
}

void GlobalSystem::find_loads(const Coefficients &coefficients, double *at_centres, Report &report)
{
  const Matrix loads = coefficients.weights;
  if (needs_kernel()) {
    prepare(loads);
    if (has_side_conditions()) {
      backend_.dense().multiply(-1, coupling(), coefficients.polynomial, 1, loads);
      polynomial.remove_from(loads);
    }
    solve(loads, true, report);
    polynomial.remove_from(loads);
  }
  if (polynomial.terms() > 0) {
    backend_.dense().multiply(1, polynomial.at_centres(), coefficients.polynomial, needs_kernel() ? 1 : 0, loads);
  }
  backend_.fields().from_columns(loads, at_centres);
}

std::string GlobalSystem::conditioning_remedy() const
{
  Report report;
  interpolant_.describe(report);
  if (report.shape_parameter) {
    return fmt::format("{} shape-parameter (now {:g}), or add smoothing.",
                       interpolant_.function == BasisFunction::Gaussian ? "Raise" : "Lower", *report.shape_parameter);
  }
  if (report.support_radius) {
    return fmt::format("Lower support-radius (now {:g}), or add smoothing.", *report.support_radius);
  }
  if (!interpolant_.is_definite(centres_.extent())) {
    return fmt::format("Set \"polynomial: on\" with a degree of at least {}.",
                       row_of(interpolant_.function).definite_from_degree);
  }
  return "Choose a rougher basis-function such as volume-splines, or add smoothing.";
}

void GlobalSystem::refuse_singular(const MethodInputs &inputs, double condition, std::string_view where) const
{
  constexpr double singular = 1e19;
  if (condition > singular) {
    fail(ErrorCode::SingularSystem, "Cannot interpolate on the {}: the matrix of {} is singular{}, because {}. {}",
         inputs.centre_label, to_string(interpolant_.function), where,
         definite_from_degree(basis()) <= interpolant_.side_degree()
             ? "the function is too flat to tell neighbouring vertices apart"
             : "the function is not positive definite",
         conditioning_remedy());
  }
}

} // namespace rbfmap
