#include "algebra/direct_solver.hpp"
#include "base/failure.hpp"
#include "basis/monomials.hpp"
#include "methods/global/system.hpp"

namespace rbfmap
{
namespace
{

constexpr double nearly_singular = 1e14;
/// A length of our own choice shrinks until the condition number is below this.
constexpr double comfortable = 1e13;
constexpr int most_attempts = 40;

void check_memory(const Problem &problem, int degree)
{
  const auto centres = static_cast<double>(problem.centres.size());
  const double vectors = (centres + static_cast<double>(problem.sites.size())) * (4 * monomial_count(3, degree) + 8);
  const double needed = sizeof(double) * (centres * centres * 1.02 + vectors);
  require_memory(
      problem, needed,
      "Set \"method: rbf-pum-direct\" or rbf-global-iterative, whose memory grows only in proportion to the meshes.");
}

class DirectSystem final : public GlobalSystem
{
public:
  DirectSystem(const Problem &problem, const Interpolant &interpolant, const Frame &frame)
      : GlobalSystem(problem, interpolant, frame)
  {
    if (needs_kernel()) {
      factorise(problem.options);
      const auto centre = solver_->failed_centre();
      refuse_singular(problem, solver_->condition(),
                      centre ? fmt::format(" at vertex {}", problem.centre_mesh.vertex(centres_.vertex_at(*centre)))
                             : "");
    }
  }

  void describe(const Problem &problem) const override
  {
    interpolant_.describe(problem.report);
    if (!solver_) {
      return;
    }
    const double condition = solver_->condition();
    problem.report.condition = condition;
    if (condition > nearly_singular) {
      problem.report.warnings.push_back(
          fmt::format("The matrix of {} on the {} is nearly singular (condition number about {:.0e}), so noise in a "
                      "field may grow a lot. {}",
                      to_string(interpolant_.function), problem.centre_mesh.label(), condition, conditioning_remedy()));
    }
  }

  void solve(Matrix columns, bool /*is_transposed*/, Report & /*report*/) override { solver_->solve(columns); }
  [[nodiscard]] Matrix coupling() const override { return solver_->coupling(); }

private:
  void factorise(const Options &options)
  {
    const bool automatic = !interpolant_.length;
    if (automatic) {
      interpolant_.length = interpolant_.length_per_spacing() * backend_.trees().spacing(centres_.tree());
    }
    const Matrix conditions = has_side_conditions() ? polynomial.at_centres() : Matrix{};
    for (int attempt = 1;; ++attempt) {
      progress(options, 0.1, attempt == 1 ? "Factorising the matrix" : "Factorising it with a narrower function");
      solver_.reset();
      solver_.emplace(backend_, centres_.points(), centres_.member_offsets(), basis(), options.smoothing, conditions,
                      interpolant_.is_definite(centres_.extent()));
      if (!automatic || solver_->condition() < comfortable || attempt == most_attempts) {
        return;
      }
      interpolant_.length = basis().length / 1.6;
    }
  }

  std::optional<DirectSolver> solver_;
};

std::shared_ptr<GlobalSystem> make_system(const Problem &problem, const Interpolant &interpolant, const Frame &frame)
{
  check_memory(problem, interpolant.degree);
  return std::make_shared<DirectSystem>(problem, interpolant, frame);
}

} // namespace

std::unique_ptr<Operator> make_global_direct(Problem &problem)
{
  return make_global(problem, find_system(problem, make_system));
}

std::unique_ptr<LeaveOneOut> cross_validate_global_direct(Problem &problem)
{
  return make_leave_one_out(problem, find_system(problem, make_system));
}

} // namespace rbfmap
