#include "base/text.hpp"
#include "basis/monomials.hpp"
#include "mapping/global.hpp"
#include "solvers/direct_solver.hpp"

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

class GlobalDirect final : public GlobalOperator
{
public:
  GlobalDirect(Problem &problem, Interpolant interpolant) : GlobalOperator(problem, interpolant)
  {
    if (needs_kernel()) {
      factorise(problem, interpolant);
    }
    interpolant.describe(problem.report);
    if (needs_kernel()) {
      judge(problem, interpolant);
    }
  }

private:
  void solve(Matrix columns, bool /*is_transposed*/) override { solver_->solve(columns); }
  [[nodiscard]] Matrix coupling() const override { return solver_->coupling(); }

  void factorise(const Problem &problem, Interpolant &interpolant)
  {
    const bool automatic = !interpolant.length;
    if (automatic) {
      interpolant.length = interpolant.length_per_spacing() * backend_.trees().spacing(centres_.tree());
    }
    const Matrix conditions = side_conditions_ ? polynomial_.at_centres() : Matrix{};
    for (int attempt = 1;; ++attempt) {
      basis_ = {interpolant.function, interpolant.length.value_or(1)};
      solver_.reset();
      solver_.emplace(backend_, centres_.points(), centres_.member_offsets(), basis_, problem.options.smoothing,
                      conditions, interpolant.is_definite());
      if (!automatic || solver_->condition() < comfortable || attempt == most_attempts) {
        return;
      }
      interpolant.length = basis_.length / 1.6;
    }
  }

  void judge(const Problem &problem, const Interpolant &interpolant) const
  {
    const double condition = solver_->condition();
    const auto centre = solver_->failed_centre();
    refuse_singular(problem, interpolant, condition,
                    centre ? fmt::format(" at vertex {}", centres_.vertex_at(*centre)) : "");
    problem.report.condition = condition;
    if (condition > nearly_singular) {
      problem.report.warnings.push_back(
          fmt::format("The matrix of {} on the {} is nearly singular (condition number about {:.0e}), so noise in a "
                      "field may grow a lot. {}",
                      to_string(interpolant.function), problem.centre_mesh, condition,
                      conditioning_remedy(interpolant, problem.report)));
    }
  }

  std::optional<DirectSolver> solver_;
};

} // namespace

std::unique_ptr<Operator> make_global_direct(Problem &problem)
{
  const Interpolant interpolant(problem.options, BasisFunction::Cubic);
  check_memory(problem, interpolant.degree);
  return std::make_unique<GlobalDirect>(problem, interpolant);
}

} // namespace rbfmap
