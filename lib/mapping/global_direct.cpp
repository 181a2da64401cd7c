// With Q and V the polynomials at the centres and the sites, P = I - QQᵀ, and A the kernel between sites and centres:
//
//   off        H = A C⁻¹
//   separate   H = A C⁻¹ P + V Qᵀ
//   on         H = (A - V (CQ)ᵀ) P M⁻¹ P + V Qᵀ,  M = PCP + σQQᵀ
//
// A is never stored: computing an entry takes about as long as reading it, on both executors.

#include "backend/global_kernels.hpp"
#include "base/text.hpp"
#include "mapping/interpolant.hpp"
#include "mapping/operator.hpp"
#include "solvers/direct_solver.hpp"
#include "solvers/polynomial_basis.hpp"

namespace rbfmap
{
namespace
{

constexpr double nearly_singular = 1e14;
constexpr double singular = 1e19;
/// A length of our own choice shrinks until the condition number is below this.
constexpr double comfortable = 1e13;
constexpr int most_attempts = 40;

void check_memory(const Problem &problem, int degree)
{
  const auto centres = static_cast<double>(problem.centres.size());
  const double vectors = (centres + static_cast<double>(problem.sites.size())) * (4 * monomial_count(3, degree) + 8);
  const double needed = sizeof(double) * (centres * centres * 1.02 + vectors);
  const auto available = static_cast<double>(problem.backend.available_memory());
  if (needed > available) {
    fail(ErrorCode::OutOfMemory,
         "rbf-global-direct needs {} for the {} distinct vertices of the {}, but the {} executor has {} free, enough "
         "for about {:.0f} vertices. Set \"method: rbf-pum-direct\", whose memory grows only in proportion to the "
         "meshes.",
         format_bytes(needed), problem.centres.size(), problem.centre_mesh, to_string(problem.backend.kind()),
         format_bytes(available), centres * std::sqrt(available / needed));
  }
}

std::string remedy(const Interpolant &interpolant, const Report &report)
{
  if (report.shape_parameter) {
    return fmt::format("{} shape-parameter (now {:g}) or leave it at auto, or add smoothing.",
                       interpolant.function == BasisFunction::Gaussian ? "Raise" : "Lower", *report.shape_parameter);
  }
  if (report.support_radius) {
    return fmt::format("Lower support-radius (now {:g}) or leave it at auto, or add smoothing.",
                       *report.support_radius);
  }
  if (!interpolant.is_definite()) {
    return fmt::format("Set \"polynomial: on\" with a degree of at least {}.",
                       definite_from_degree(interpolant.function));
  }
  return "Choose a rougher basis-function such as volume-splines, or add smoothing.";
}

class GlobalDirect final : public Operator
{
public:
  GlobalDirect(Problem &problem, Interpolant interpolant)
      : backend_(problem.backend), dense_(backend_.dense()), centres_(problem.centres.points()),
        sites_(std::move(problem.sites)),
        polynomial_(backend_, centres_, problem.centres.tree().bounds(), sites_.view(), interpolant.degree),
        side_conditions_(interpolant.polynomial == Polynomial::On)
  {
    // With as many terms as centres, the polynomial interpolates by itself.
    if (polynomial_.terms() < centres_.size) {
      factorise(problem, interpolant);
    }
    interpolant.describe(problem.report);
    if (solver_) {
      judge(problem, interpolant);
    }
    if (polynomial_.unspanned_distance() > 0) {
      problem.report.warnings.push_back(fmt::format(
          "The {} is flat, and the {} lies about {:.2g} away from it. Fields are taken as constant across that gap, "
          "and a conservative mapping loses the moment of that lever.",
          problem.centre_mesh, problem.site_mesh, polynomial_.unspanned_distance()));
    }
  }

  void apply(const double *at_centres, double *at_sites, int components) override
  {
    const auto [weights, values, coefficients, spare] = workspace(components);
    backend_.fields().to_columns(at_centres, weights);
    remove_polynomial(weights, coefficients);
    if (solver_) {
      solver_->solve(weights);
      if (side_conditions_) {
        remove_polynomial(weights, spare);
        dense_.multiply(-1, transposed(solver_->coupling()), weights, 1, coefficients);
      }
      backend_.global().evaluate(basis_, sites_.view(), centres_, weights, values, sums_);
    }
    if (polynomial_.terms() > 0) {
      dense_.multiply(1, polynomial_.at_sites(), coefficients, solver_ ? 1 : 0, values);
    }
    backend_.fields().from_columns(values, at_sites);
  }

  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    const auto [weights, values, moments, spare] = workspace(components);
    backend_.fields().to_columns(at_sites, values);
    if (polynomial_.terms() > 0) {
      dense_.multiply(1, transposed(polynomial_.at_sites()), values, 0, moments);
    }
    if (solver_) {
      backend_.global().evaluate(basis_, centres_, sites_.view(), values, weights, sums_);
      if (side_conditions_) {
        dense_.multiply(-1, solver_->coupling(), moments, 1, weights);
        remove_polynomial(weights, spare);
      }
      solver_->solve(weights);
      remove_polynomial(weights, spare);
    }
    if (polynomial_.terms() > 0) {
      dense_.multiply(1, polynomial_.at_centres(), moments, solver_ ? 1 : 0, weights);
    }
    backend_.fields().from_columns(weights, at_centres);
  }

private:
  void factorise(const Problem &problem, Interpolant &interpolant)
  {
    const bool automatic = !interpolant.length;
    if (automatic) {
      interpolant.length = interpolant.length_per_spacing() * backend_.trees().spacing(problem.centres.tree());
    }
    const Matrix conditions = side_conditions_ ? polynomial_.at_centres() : Matrix{};
    for (int attempt = 1;; ++attempt) {
      basis_ = {interpolant.function, interpolant.length.value_or(1)};
      solver_.reset();
      solver_.emplace(backend_, problem.centres, basis_, problem.options.smoothing, conditions,
                      interpolant.is_definite());
      if (!automatic || solver_->condition() < comfortable || attempt == most_attempts) {
        return;
      }
      interpolant.length = basis_.length / 1.6;
    }
  }

  void judge(const Problem &problem, const Interpolant &interpolant) const
  {
    const double condition = solver_->condition();
    if (condition > singular) {
      const auto centre = solver_->failed_centre();
      fail(ErrorCode::SingularSystem, "Cannot interpolate on the {}: the matrix of {} is singular{}, because {}. {}",
           problem.centre_mesh, to_string(interpolant.function),
           centre ? fmt::format(" at vertex {}", problem.centres.vertex_at(*centre)) : "",
           interpolant.is_definite() ? "the function is too flat to tell neighbouring vertices apart"
                                     : "the function is not positive definite",
           remedy(interpolant, problem.report));
    }
    problem.report.condition = condition;
    if (condition > nearly_singular) {
      problem.report.warnings.push_back(fmt::format(
          "The matrix of {} on the {} is nearly singular (condition number about {:.0e}), so noise in a "
          "field may grow a lot. {}",
          to_string(interpolant.function), problem.centre_mesh, condition, remedy(interpolant, problem.report)));
    }
  }

  /// Subtracts the columns' least-squares polynomial, and keeps its coefficients.
  void remove_polynomial(Matrix columns, Matrix coefficients)
  {
    if (polynomial_.terms() > 0) {
      dense_.multiply(1, transposed(polynomial_.at_centres()), columns, 0, coefficients);
      dense_.multiply(-1, polynomial_.at_centres(), coefficients, 1, columns);
    }
  }

  /// A column per component: at the centres, at the sites, and twice for the polynomial's terms.
  std::array<Matrix, 4> workspace(int components)
  {
    return {work_[0].reshape(backend_, centres_.size, components),
            work_[1].reshape(backend_, sites_.size(), components),
            work_[2].reshape(backend_, polynomial_.terms(), components),
            work_[3].reshape(backend_, polynomial_.terms(), components)};
  }

  Backend &backend_;
  DenseAlgebra &dense_;
  Points centres_;
  PointBuffer sites_;
  PolynomialBasis polynomial_;
  bool side_conditions_;
  Basis basis_;
  std::optional<DirectSolver> solver_;
  std::array<MatrixBuffer, 4> work_;
  Buffer<double> sums_;
};

} // namespace

std::unique_ptr<Operator> make_global_direct(Problem &problem)
{
  const Interpolant interpolant(problem.options, BasisFunction::Cubic);
  check_memory(problem, interpolant.degree);
  return std::make_unique<GlobalDirect>(problem, interpolant);
}

} // namespace rbfmap
