#include "backend/global_kernels.hpp"
#include "backend/stencil_kernels.hpp"
#include "base/text.hpp"
#include "mapping/global.hpp"
#include "solvers/kernel_matrix.hpp"
#include "solvers/krylov.hpp"
#include "solvers/preconditioner.hpp"

namespace rbfmap
{
namespace
{

/// Loads whose error is estimated above this part of their size deserve a warning.
constexpr double noisy_loads = 1e-3;

/// Shorter than the direct method's: the matrix stays sparse, and the iteration quick.
double length_per_spacing(BasisFunction function)
{
  return function == BasisFunction::Gaussian ? 6 : has_support_radius(function) ? 8 : 2;
}

class GlobalIterative final : public GlobalOperator
{
public:
  GlobalIterative(Problem &problem, Interpolant interpolant)
      : GlobalOperator(problem, interpolant), report_(problem.report), definite_(interpolant.is_definite()),
        tolerance_(problem.options.solver_rtol.value_or(1e-9)),
        most_steps_(problem.options.max_iterations.value_or(1000)),
        warm_start_(problem.options.warm_start.value_or(false)), mesh_(problem.centre_mesh),
        krylov_(
            backend_, [this](Matrix from, Matrix to) { multiply(from, to); },
            [this](Matrix from, Matrix to) { precondition(from, to); })
  {
    if (!interpolant.length) {
      interpolant.length = length_per_spacing(interpolant.function) * backend_.trees().spacing(centres_.tree());
    }
    basis_ = {interpolant.function, interpolant.length.value_or(1)};
    interpolant.describe(report_);
    remedy_ = conditioning_remedy(interpolant, report_);
    report_.iterations = 0;
    if (!needs_kernel()) {
      return;
    }
    const Options &options = problem.options;
    matrix_.emplace(backend_, centres_, basis_, options.smoothing, options.execution_mode);
    if (options.preconditioner.value_or(true)) {
      const SystemKind kind{basis_, options.smoothing, interpolant.side_degree(), definite_, matrix_->is_local()};
      refuse_singular(problem, interpolant, preconditioner_.emplace(backend_, centres_, kind).coarse_condition(), "");
    }
    report_.execution_mode = matrix_->stored() ? ExecutionMode::MinimalCompute : ExecutionMode::MinimalMemory;
    if (matrix_->is_local()) {
      site_tree_ = backend_.trees().build(sites_.view());
    }
    if (side_conditions_) {
      matrix_->multiply(polynomial_.at_centres(), coupling_.reshape(backend_, centres_.size(), polynomial_.terms()));
    }
  }

private:
  [[nodiscard]] Matrix coupling() const override { return coupling_.view(); }

  void evaluate(Matrix weights, Matrix values) override
  {
    if (!matrix_->is_local()) {
      return GlobalOperator::evaluate(weights, values);
    }
    OutputVectors result(values);
    result.order = site_tree_.order.data();
    backend_.stencils().evaluate(basis_, site_tree_.points.view(), centres_.tree(), weights, result);
  }

  void evaluate_transposed(Matrix values, Matrix weights) override
  {
    if (!matrix_->is_local()) {
      return GlobalOperator::evaluate_transposed(values, weights);
    }
    InputVectors loads(values);
    loads.order = site_tree_.order.data();
    backend_.stencils().evaluate(basis_, centres_.points(), site_tree_, loads, weights);
  }

  void multiply(Matrix from, Matrix to)
  {
    matrix_->multiply(from, to);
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
    if (side_conditions_) {
      polynomial_.remove_from(columns);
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

  /// Computes the true residual, and returns its largest norm over the columns.
  double find_residual(Matrix known, Matrix x, Matrix residual)
  {
    multiply(x, residual);
    backend_.global().combine(1, known, -1, residual);
    return largest_norm(residual);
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

  void solve(Matrix known, bool is_transposed) override
  {
    // Each column is solved at size 1, so that one goal serves all and no inner product overflows.
    GlobalKernels &kernels = backend_.global();
    rescale(known, known, true);
    constrain(known);
    Solution &solution = solutions_[is_transposed ? 1 : 0];
    const bool warm = warm_start_ && solution.valid && solution.values.view().columns == known.columns;
    solution.valid = false;
    const Matrix x = solution.values.reshape(backend_, known.rows, known.columns);
    const Matrix residual = residual_.reshape(backend_, known.rows, known.columns);
    const double at_zero = largest_norm(known);
    double reached = warm ? find_residual(known, x, residual) : infinity;
    if (reached > at_zero) {
      kernels.combine(0, known, 0, x);
      kernels.combine(1, known, 0, residual);
      reached = at_zero;
    }

    int steps = 0;
    const std::vector<double> goals(known.columns, 0.9 * tolerance_);
    for (int setbacks = 0; reached > tolerance_;) {
      if (steps >= most_steps_ || setbacks == 3 || reached == infinity) {
        give_up(reached, steps);
      }
      steps += definite_ ? krylov_.conjugate_gradients(x, residual, goals, most_steps_ - steps)
                         : krylov_.gmres(x, residual, goals, most_steps_ - steps);
      const double before = std::exchange(reached, find_residual(known, x, residual));
      setbacks = reached < 0.9 * before ? 0 : setbacks + 1;
    }
    solution.valid = true;
    report_.iterations = steps;
    report_.residual = reached;
    if (is_transposed && preconditioner_) {
      // Here the solution itself is the result, and its error is the residual times the inverse.
      precondition(residual, known);
      if (largest_norm(known) > noisy_loads * largest_norm(x)) {
        warn(report_, "The matrix is so badly conditioned that loads may be off by more than 0.1% at this solver-rtol. "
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
                              : "It no longer gains, so raise solver-rtol or improve the conditioning:",
         remedy_);
  }

  struct Solution {
    MatrixBuffer values;
    bool valid = false;
  };

  Report &report_;
  bool definite_;
  double tolerance_;
  int most_steps_;
  bool warm_start_;
  std::string mesh_;
  std::string remedy_;
  Krylov krylov_;
  std::optional<Preconditioner> preconditioner_;
  std::optional<KernelMatrix> matrix_;
  Tree site_tree_; ///< only for a local matrix
  MatrixBuffer coupling_;
  MatrixBuffer residual_;
  std::array<Solution, 2> solutions_; ///< of the latest map in each direction
  std::vector<double> scales_;
};

} // namespace

std::unique_ptr<Operator> make_global_iterative(Problem &problem)
{
  if (problem.options.preconditioner.value_or(true)) {
    constexpr double least_per_centre = 2500; // while the preconditioner's factor is transposed
    require_memory(problem, least_per_centre * static_cast<double>(problem.centres.size()),
                   "Set \"preconditioner: false\", or \"method: rbf-pum-direct\".");
  }
  return std::make_unique<GlobalIterative>(problem, Interpolant(problem.options, BasisFunction::Cubic));
}

} // namespace rbfmap
