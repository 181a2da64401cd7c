#include "algebra/global_kernels.hpp"

#include "algebra/krylov.hpp"
#include "base/failure.hpp"
#include "methods/global/kernel_matrix.hpp"
#include "methods/global/preconditioner.hpp"
#include "methods/global/system.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

/// Loads whose error is estimated above this part of their size deserve a warning.
constexpr double noisy_loads = 1e-3;

/// Without `solver-rtol`, a solve that round-off stops below this residual counts: the field is then met to six digits,
/// as most files hold it.
constexpr double good_enough = 1e-6;

/// A fast sum that is too rough for a system keeps it from converging. A preconditioned solve takes fewer steps than
/// this, after which the sum is checked.
constexpr int first_patience = 40;

class IterativeSystem final : public GlobalSystem
{
public:
  IterativeSystem(const MethodInputs &inputs, const Interpolant &interpolant, const Subspace &subspace)
      : GlobalSystem(inputs, interpolant, subspace), options_(inputs.options),
        definite_(interpolant.is_definite(centres_.extent())), tolerance_(options_.solver_rtol.value_or(1e-9)),
        most_steps_(options_.max_iterations.value_or(1000)), mesh_(inputs.centre_label),
        krylov_(
            backend_, [this](Matrix from, Matrix to) { multiply(from, to); },
            [this](Matrix from, Matrix to) { precondition(from, to); }, [this](double residual) { observe(residual); })
  {
    if (!interpolant_.length) {
      interpolant_.length = row_of(interpolant.function).iterative_length * backend_.trees().spacing(centres_.tree());
    }
    if (!needs_kernel()) {
      return;
    }
    progress(options_, 0.1, "Preparing the matrix");
    matrix_.emplace(backend_, centres_, basis(), options_, tolerance_);
    is_fast_ = !matrix_->is_exact(0);
    if (options_.preconditioner.value_or(true) && definite_from_degree(basis()) != RBFMAP_NOT_DEFINITE) {
      progress(options_, 0.3, "Building the preconditioner");
      const SystemKind kind{basis(),   options_.smoothing,  interpolant.side_degree(),
                            definite_, matrix_->is_local(), is_fast_ ? matrix_->pairs_per_row() : infinity};
      refuse_singular(inputs, preconditioner_.emplace(backend_, centres_, kind).coarse_condition(), "");
    }
  }

  [[nodiscard]] GlobalForm form() const override
  {
    return {
        basis(),   subspace_, interpolant_.degree, needs_kernel(), matrix_ && matrix_->is_local(), options_.summation,
        tolerance_};
  }

  void describe(const MethodInputs &inputs) const override
  {
    interpolant_.describe(inputs.findings);
    inputs.findings.iterations = 0;
    inputs.findings.summation = is_fast_ ? Summation::Fast : Summation::Exact;
    if (matrix_) {
      inputs.findings.execution_mode = matrix_->stored() ? ExecutionMode::MinimalCompute : ExecutionMode::MinimalMemory;
    }
  }

private:
  Matrix coupling() override
  {
    if (!has_coupling_) {
      matrix_->multiply(polynomial.at_centres(), coupling_.reshape(backend_, centres_.size(), polynomial.terms()), 0);
      has_coupling_ = true;
    }
    return coupling_.view();
  }

  void complete(const Coefficients &coefficients) override
  {
    for (Index c = 0; c < coefficients.all.columns; ++c) {
      if (has_side_conditions() && has_image_) {
        backend_.global().combine(-scales_[c], image_.view().column(c), 1, coefficients.polynomial.column(c));
      }
      const double slack = max(tolerance_, reached_) * scales_[c] / std::sqrt(static_cast<double>(centres_.size()));
      backend_.upload(coefficients.slack.column(c).data, &slack, sizeof(slack));
    }
  }

  /// A row's nearest centres decide nearly all of its diagonal entry.
  std::vector<double> estimate_diagonal() override
  {
    return preconditioner_ ? preconditioner_->diagonal(centres_.size()) : std::vector<double>();
  }

  void observe(double residual) const
  {
    if (options_.log || options_.poll) {
      progress(options_, std::clamp(std::log(residual) / std::log(tolerance_), 0.0, 1.0),
               fmt::format("Iterating, at a residual of {:.1e}", residual));
    }
  }

  void multiply(Matrix from, Matrix to)
  {
    matrix_->multiply(from, to, level_);
    constrain(to);
  }

  void precondition(Matrix from, Matrix to)
  {
    if (preconditioner_) {
      preconditioner_->apply(from, to);
    } else {
      backend_.global().combine(1, from, 0, to);
    }
    constrain(to);
  }

  void constrain(Matrix columns)
  {
    if (has_side_conditions()) {
      polynomial.remove_from(columns);
    }
  }

  /// Residuals are measured against the whole right-hand side, as in the saddle-point system.
  void prepare(Matrix columns) override { scales_ = norms(columns); }

  [[nodiscard]] std::vector<double> norms(Matrix columns) const
  {
    std::vector<double> result(columns.columns);
    for (Index c = 0; c < columns.columns; ++c) {
      result[c] = backend_.global().norm(columns.column(c));
    }
    return result;
  }

  /// Computes the residual, and returns its largest norm over the columns, with the errors of a fast sum.
  double find_residual(Matrix known, Matrix x, Matrix residual)
  {
    matrix_->multiply(x, residual, level_, &errors_);
    if (has_side_conditions()) {
      polynomial.remove_from(residual, image_.reshape(backend_, polynomial.terms(), x.columns));
    }
    has_image_ = true;
    backend_.global().combine(1, known, -1, residual);
    return std::hypot(largest_norm(residual), std::ranges::max(errors_));
  }

  /// Starts from x, or from 0 if that is no better.
  double start(Matrix known, Matrix x, Matrix residual, bool has_guess)
  {
    const double at_zero = largest_norm(known);
    if (const double reached = has_guess ? find_residual(known, x, residual) : infinity; reached <= at_zero) {
      return reached;
    }
    backend_.global().combine(0, known, 0, x);
    backend_.global().combine(1, known, 0, residual);
    has_image_ = false;
    errors_.assign(x.columns, 0);
    return at_zero;
  }

  /// Returns the number of steps.
  int iterate(Matrix known, Matrix x, Matrix residual, bool has_guess)
  {
    level_ = 0;
    reached_ = start(known, x, residual, has_guess);
    int steps = 0;
    int patience = first_patience;
    double earlier_error = infinity;
    for (int setbacks = 0; !(reached_ <= tolerance_);) {
      if (setbacks == 3 && !options_.solver_rtol && reached_ <= good_enough) {
        break;
      }
      if (steps >= most_steps_ || setbacks == 3 || !(reached_ < infinity)) {
        give_up(reached_, steps);
      }
      // A fast sum's error may be half the tolerance: 0.85² + 0.5² is below 1.
      const bool is_exact = matrix_->is_exact(level_);
      const std::vector<double> goals(known.columns, (is_exact ? 0.9 : 0.85) * tolerance_);
      const int most = min(most_steps_ - steps, is_exact ? most_steps_ : patience);
      const int taken =
          definite_ ? krylov_.conjugate_gradients(x, residual, goals, most) : krylov_.gmres(x, residual, goals, most);
      steps += taken;
      patience = taken == patience ? static_cast<int>(min<Index>(2 * Index{patience}, most_steps_)) : patience;
      const double before = std::exchange(reached_, find_residual(known, x, residual));
      setbacks = reached_ < 0.9 * before ? 0 : setbacks + 1;
      const double error = std::ranges::max(errors_);
      if (!is_exact && !(reached_ <= tolerance_) && (error > 0.5 * tolerance_ || setbacks > 0)) {
        // A level gains about two digits. If it has not, round-off has taken over.
        if (!options_.solver_rtol && reached_ <= good_enough && error > 0.3 * earlier_error) {
          break;
        }
        earlier_error = error;
        level_ = KernelSum::next_level(level_, error / (0.5 * tolerance_));
        reached_ = start(known, x, residual, true);
        setbacks = 0;
      }
    }
    return steps;
  }

  [[nodiscard]] double largest_norm(Matrix columns) const
  {
    double largest = 0;
    for (const double norm : norms(columns)) {
      largest = std::isnan(norm) ? infinity : max(largest, norm);
    }
    return largest;
  }

  /// Multiplies each column by its scale, or divides.
  void rescale(Matrix from, Matrix to, bool divide) const
  {
    for (Index c = 0; c < from.columns; ++c) {
      const double factor = divide && scales_[c] > 0x1p-1022 ? 1 / scales_[c] : scales_[c];
      backend_.global().combine(factor, from.column(c), 0, to.column(c));
    }
  }

  void solve(Matrix known, bool is_transposed, Report &report) override
  {
    // Each column is solved at size 1, so that one goal serves all and no inner product overflows.
    rescale(known, known, true);
    constrain(known);
    Solution &solution = solutions_[is_transposed ? 1 : 0];
    const bool warm =
        options_.warm_start.value_or(false) && solution.valid && solution.values.view().columns == known.columns;
    solution.valid = false;
    const Matrix x = solution.values.reshape(backend_, known.rows, known.columns);
    const Matrix residual = residual_.reshape(backend_, known.rows, known.columns);
    const int steps = iterate(known, x, residual, warm);
    solution.valid = true;
    report.iterations = steps;
    report.residual = reached_;
    if (is_transposed && preconditioner_) {
      // Here the solution itself is the result, and its error is the residual times the inverse.
      const double unseen = reached_ / max(largest_norm(residual), 0x1p-1022); // a fast sum's error is as rough
      precondition(residual, known);
      if (unseen * largest_norm(known) > noisy_loads * largest_norm(x)) {
        warn(report, "The matrix is so badly conditioned that loads may be off by more than 0.1% at this solver-rtol. "
                     "Lower solver-rtol, or set \"method: rbf-pum-direct\".");
      }
    }
    rescale(x, known, false);
  }

  [[noreturn]] void give_up(double reached, int steps) const
  {
    fail(ErrorCode::NotConverged,
         "{} on the {} stopped at a true relative residual of {:.2e} after {} steps, above solver-rtol ({:g}). Nothing "
         "was mapped. {} {} The method rbf-pum-direct needs no iteration.",
         definite_ ? "CG" : "GMRES", mesh_, reached, steps, tolerance_,
         steps >= most_steps_ ? "Raise max-iterations or solver-rtol, or improve the conditioning:"
                              : "The residual has stopped falling, so raise solver-rtol or improve the conditioning:",
         conditioning_remedy());
  }

  struct Solution {
    MatrixBuffer values;
    bool valid = false;
  };

  const Options &options_;
  bool definite_;
  double tolerance_;
  int most_steps_;

  std::string mesh_;

  Krylov krylov_;
  std::optional<Preconditioner> preconditioner_;
  std::optional<KernelMatrix> matrix_;

  bool is_fast_ = false;
  bool has_coupling_ = false;
  MatrixBuffer coupling_;

  // Of the latest solve:
  int level_ = 0; ///< see `KernelSum`
  double reached_ = 0;
  std::vector<double> errors_; ///< of the fast sum, per column
  bool has_image_ = false;
  MatrixBuffer image_; ///< QᵀC times the solution
  MatrixBuffer residual_;
  std::array<Solution, 2> solutions_; ///< of the latest map in each direction
  std::vector<double> scales_;
};

} // namespace

std::shared_ptr<GlobalSystem> make_iterative_system(const MethodInputs &inputs, const Interpolant &interpolant,
                                                    const Subspace &subspace)
{
  if (inputs.options.preconditioner.value_or(true)) {
    constexpr double least_per_centre = 1000; // while the preconditioner's factor is transposed
    require_memory(inputs, least_per_centre * static_cast<double>(inputs.centres.size()),
                   "Set \"preconditioner: false\", or \"method: rbf-pum-direct\".");
  }
  return std::make_shared<IterativeSystem>(inputs, interpolant, subspace);
}

template <>
MethodCode method_code<Method::GlobalIterative>()
{
  return {make_global, leave_one_out_globally};
}

} // namespace rbfmap
