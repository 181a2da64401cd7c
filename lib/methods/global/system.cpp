#include "methods/global/system.hpp"

#include "algebra/global_kernels.hpp"
#include "base/failure.hpp"
#include "clusters/stencil_kernels.hpp"
#include "methods/gap_kernels.hpp"
#include "runtime/dense_algebra.hpp"

namespace rbfmap
{

namespace
{

/// With Q and V the polynomials at the centres and the sites, P = I - QQᵀ, and A the kernel between sites and centres:
///
///   off        H = A C⁻¹
///   separate   H = A C⁻¹ P + V Qᵀ
///   on         H = (A - V (CQ)ᵀ) (PCP)⁺ + V Qᵀ
///
/// A is never stored: computing an entry takes about as long as reading it, and a map needs each only once.
class GlobalOperator final : public Operator
{
public:
  GlobalOperator(MethodInputs &inputs, std::shared_ptr<GlobalSystem> system)
      : backend_(inputs.backend), centres_(inputs.centres), report_(inputs.report), system_(std::move(system)),
        given_sites_(std::move(inputs.sites)), feet_(std::move(inputs.feet)),
        sites_(feet_.size() > 0 ? feet_ : given_sites_), at_sites_(system_->polynomial.at(sites_.view())),
        site_tree_(system_->is_local() ? backend_.trees().build(sites_.view()) : Tree{})
  {
  }

  void apply(const double *at_centres, double *at_sites, int components) override;
  void apply_transposed(const double *at_sites, double *at_centres, int components) override;
  [[nodiscard]] PointBuffer copy_sites() const override { return copy_points(backend_, given_sites_.view()); }

private:
  /// A and its transpose.
  void evaluate(Matrix weights, Matrix values);
  void evaluate_transposed(Matrix values, Matrix weights);

  Backend &backend_;
  const Centres &centres_;
  Report &report_;
  std::shared_ptr<GlobalSystem> system_;
  PointBuffer given_sites_;
  PointBuffer feet_;
  const PointBuffer &sites_; ///< where the interpolant is evaluated
  MatrixBuffer at_sites_;
  Tree site_tree_; ///< only for a local system
  MatrixBuffer weights_;
  MatrixBuffer values_;
  MatrixBuffer coefficients_;
  Buffer<double> sums_;
};

void GlobalOperator::apply(const double *at_centres, double *at_sites, int components)
{
  const Matrix weights = weights_.reshape(backend_, centres_.size(), components);
  const Matrix values = values_.reshape(backend_, sites_.size(), components);
  const Matrix coefficients = coefficients_.reshape(backend_, system_->polynomial.terms(), components);
  backend_.fields().to_columns(at_centres, weights);
  if (system_->needs_kernel()) {
    system_->prepare(weights);
  }
  system_->polynomial.remove_from(weights, coefficients);
  if (system_->needs_kernel()) {
    system_->solve(weights, false, report_);
    if (system_->has_side_conditions()) {
      system_->polynomial.remove_from(weights);
      backend_.dense().multiply(-1, transposed(system_->coupling()), weights, 1, coefficients);
    }
    evaluate(weights, values);
  }
  if (system_->polynomial.terms() > 0) {
    backend_.dense().multiply(1, at_sites_.view(), coefficients, system_->needs_kernel() ? 1 : 0, values);
  }
  backend_.fields().from_columns(values, at_sites);
}

void GlobalOperator::apply_transposed(const double *at_sites, double *at_centres, int components)
{
  const Matrix weights = weights_.reshape(backend_, centres_.size(), components);
  const Matrix values = values_.reshape(backend_, sites_.size(), components);
  const Matrix moments = coefficients_.reshape(backend_, system_->polynomial.terms(), components);
  backend_.fields().to_columns(at_sites, values);
  if (system_->polynomial.terms() > 0) {
    backend_.dense().multiply(1, transposed(at_sites_.view()), values, 0, moments);
  }
  if (system_->needs_kernel()) {
    evaluate_transposed(values, weights);
    system_->prepare(weights);
    if (system_->has_side_conditions()) {
      backend_.dense().multiply(-1, system_->coupling(), moments, 1, weights);
      system_->polynomial.remove_from(weights);
    }
    system_->solve(weights, true, report_);
    system_->polynomial.remove_from(weights);
  }
  if (system_->polynomial.terms() > 0) {
    backend_.dense().multiply(1, system_->polynomial.at_centres(), moments, system_->needs_kernel() ? 1 : 0, weights);
  }
  backend_.fields().from_columns(weights, at_centres);
}

void GlobalOperator::evaluate(Matrix weights, Matrix values)
{
  if (!system_->is_local()) {
    return backend_.global().evaluate(system_->basis(), sites_.view(), centres_.points(), weights, values, sums_);
  }
  OutputVectors result(values);
  result.order = site_tree_.order.data();
  backend_.stencils().evaluate(system_->basis(), site_tree_.points.view(), centres_.tree(), weights, result);
}

void GlobalOperator::evaluate_transposed(Matrix values, Matrix weights)
{
  if (!system_->is_local()) {
    return backend_.global().evaluate(system_->basis(), centres_.points(), sites_.view(), values, weights, sums_);
  }
  InputVectors loads(values);
  loads.order = site_tree_.order.data();
  backend_.stencils().evaluate(system_->basis(), centres_.points(), site_tree_, loads, weights);
}

/// Onto the point, line or plane of a frame.
PointBuffer project(Backend &backend, const Frame &frame, Points points)
{
  Affine onto{frame.origin, {}, {{}, {}, {}}};
  for (const Point axis : std::span(frame.axes, frame.rank)) {
    for (int row = 0; row < 3; ++row) {
      onto.rows[row] = onto.rows[row] + (along(axis, row) / dot(axis, axis)) * axis;
    }
  }
  PointBuffer feet(backend, points.size);
  backend.gaps().transform(points, onto, feet.mutable_view());
  backend.gaps().transform(feet.view(), {.origin = -1 * frame.origin}, feet.mutable_view());
  return feet;
}

} // namespace

std::shared_ptr<GlobalSystem> find_system(MethodInputs &inputs, MakeSystem &make_system)
{
  const Interpolant interpolant(inputs.options, BasisFunction::Cubic);
  const Centres &centres = inputs.centres;
  const Span span =
      find_span(inputs.backend, centres.points(), centres.tree().bounds(), inputs.sites.view(), interpolant.degree);
  // preCICE defines this combination by the true distance, and its results must carry over.
  const bool sees_gap =
      inputs.options.basis_function != BasisFunction::Auto && interpolant.polynomial == Polynomial::Separate;
  if (span.unspanned_distance > 0 && sees_gap) {
    warn(inputs.report,
         fmt::format("The {} is flat, and the {} lies about {:.2g} away from it. With \"polynomial: separate\", a "
                     "field's details fade or change across that gap. To carry them over unchanged, set "
                     "\"polynomial: on\" or mark the axis dead.",
                     inputs.centre_label, inputs.site_label, span.unspanned_distance));
  } else if (span.unspanned_distance > 0) {
    warn_of_flat_mesh(inputs, span.unspanned_distance);
    inputs.feet = project(inputs.backend, span.frame, inputs.sites.view());
  }
  auto system = std::static_pointer_cast<GlobalSystem>(inputs.cache);
  if (!system || !system->polynomial.has_frame(span.frame)) {
    inputs.cache = system = make_system(inputs, interpolant, span.frame);
  }
  system->describe(inputs);
  return system;
}

std::unique_ptr<Operator> make_global(MethodInputs &inputs, std::shared_ptr<GlobalSystem> system)
{
  return std::make_unique<GlobalOperator>(inputs, std::move(system));
}

GlobalSystem::GlobalSystem(const MethodInputs &inputs, const Interpolant &interpolant, const Frame &frame)
    : polynomial(inputs.backend, inputs.centres.points(), frame, interpolant.degree), backend_(inputs.backend),
      centres_(inputs.centres), interpolant_(interpolant)
{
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
