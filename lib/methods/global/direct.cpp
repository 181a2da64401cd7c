#include "algebra/direct_solver.hpp"
#include "base/failure.hpp"
#include "basis/monomials.hpp"
#include "methods/global/system.hpp"

namespace rbfmap
{
namespace
{

/// A condition number above this leaves about two digits, and draws a warning.
constexpr double nearly_singular = 1e14;
/// A length of our own choice shrinks until the condition number is below this.
constexpr double comfortable = 1e13;
/// Loads carry a round-off of about 3e-18 times the condition number, and should be good to 1e-6.
constexpr double comfortable_for_loads = 1e11;
constexpr int most_attempts = 40;

void check_memory(const MethodInputs &inputs, int degree)
{
  const auto centres = static_cast<double>(inputs.centres.size());
  const double vectors = (centres + static_cast<double>(inputs.sites.size())) * (4 * monomial_count(3, degree) + 8);
  const double needed = sizeof(double) * (centres * centres * 1.02 + vectors);
  require_memory(
      inputs, needed,
      "Set \"method: rbf-pum-direct\" or rbf-global-iterative, whose memory grows only in proportion to the meshes.");
}

class DirectSystem final : public GlobalSystem
{
public:
  DirectSystem(const MethodInputs &inputs, const Interpolant &interpolant, const Subspace &subspace)
      : GlobalSystem(inputs, interpolant, subspace)
  {
    if (needs_kernel()) {
      factorise(inputs.options, inputs.plan.gives_loads);
      const auto centre = solver_->failed_centre();
      refuse_singular(inputs, solver_->condition(),
                      centre ? fmt::format(" at vertex {}", inputs.vertex_at(*centre)) : "");
    }
  }

  void describe(const MethodInputs &inputs) const override
  {
    interpolant_.describe(inputs.findings);
    if (!solver_) {
      return;
    }
    const double condition = solver_->condition();
    inputs.findings.condition = condition;
    if (condition > nearly_singular) {
      inputs.findings.warnings.push_back(
          fmt::format("The matrix of {} on the {} is nearly singular (condition number about {:.0e}), so noise in a "
                      "field may grow a lot. {}",
                      to_string(interpolant_.function), inputs.centre_label, condition, conditioning_remedy()));
    }
  }

  void solve(Matrix columns, bool /*is_transposed*/, Report & /*report*/) override { solver_->solve(columns); }

private:
  Matrix coupling() override { return solver_->coupling(); }

  void factorise(const Options &options, bool gives_loads)
  {
    const bool automatic = !interpolant_.length;
    if (automatic) {
      interpolant_.length = row_of(interpolant_.function).direct_length * backend_.trees().spacing(centres_.tree());
    }
    const Matrix conditions = has_side_conditions() ? polynomial.at_centres() : Matrix{};
    for (int attempt = 1;; ++attempt) {
      progress(options, 0.1, attempt == 1 ? "Factorising the matrix" : "Factorising it with a narrower function");
      solver_.reset();
      solver_.emplace(backend_, centres_.points(), centres_.member_offsets(), basis(), options.smoothing, conditions,
                      interpolant_.is_definite(centres_.extent()));
      // On a strongly graded mesh, the default gives way to functions that are less smooth and better conditioned.
      if (BasisFunction &function = interpolant_.function;
          options.basis_function == BasisFunction::Auto &&
          (function == BasisFunction::Cubic || function == BasisFunction::ThinPlateSplines) &&
          !(solver_->condition() < (gives_loads ? comfortable_for_loads : comfortable))) {
        function = function == BasisFunction::Cubic ? BasisFunction::ThinPlateSplines : BasisFunction::VolumeSplines;
        continue;
      }
      if (!automatic || solver_->condition() < comfortable || attempt == most_attempts) {
        return;
      }
      interpolant_.length = basis().length / 1.6;
    }
  }

  std::optional<DirectSolver> solver_;
};

} // namespace

std::shared_ptr<GlobalSystem> make_direct_system(const MethodInputs &inputs, const Interpolant &interpolant,
                                                 const Subspace &subspace)
{
  check_memory(inputs, interpolant.degree);
  return std::make_shared<DirectSystem>(inputs, interpolant, subspace);
}

template <>
MethodCode method_code<Method::GlobalDirect>()
{
  return {make_global, leave_one_out_globally};
}

} // namespace rbfmap
