#include "summation/kernel_sum.hpp"

#include "algebra/global_kernels.hpp"
#include "runtime/field_kernels.hpp"

#include <cstdio>
#include <cstdlib>

namespace rbfmap
{
namespace
{

/// A fast sum evaluates some thousand pairs for each point, so it gains from about twice this many points on each side.
constexpr double least_pairs_per_point = 5000;
/// These rows give the error within a few tens of per cent, for a tenth of the cost of a product.
constexpr Index sampled_rows = 512;
double tune(const char *n, double d)
{
  const char *v = std::getenv(n);
  return v ? std::atof(v) : d;
}

} // namespace

bool KernelSum::may_be_fast(Summation summation, Index rows, Index columns)
{
  const double pairs = static_cast<double>(rows) * static_cast<double>(columns);
  return summation == Summation::Fast ||
         (summation == Summation::Auto && pairs >= least_pairs_per_point * static_cast<double>(rows + columns));
}

KernelSum::KernelSum(Backend &backend, Basis basis, const TreePoints &rows, const TreePoints &columns,
                     Summation summation, double tolerance)
    : backend_(backend), basis_(basis), rows_(rows), columns_(columns), summation_(summation), tolerance_(tolerance),
      first_exact_(may_be_fast(summation, rows.points.size, columns.points.size) ? fast_levels : 0)
{
}

bool KernelSum::is_exact(int level)
{
  if (level < first_exact_ && !levels_[level]) {
    const double growth = tune("GROW", 1);
    const double digits = -std::log10(tolerance_) + tune("DIG", 0) - 2.5 * growth + 2 * level;
    const FastSum &sum = levels_[level].emplace(backend_, basis_, rows_, columns_, Accuracy{digits, growth});
    if (tune("SAY", 0) > 0)
      std::fprintf(stderr, "level %d pairs %.0f\n", level, sum.cost() * columns_.points.size);
    if (summation_ == Summation::Auto && sum.cost() > 0.7) { // the rest of its work makes up the difference
      levels_[level].reset();
      first_exact_ = level;
    }
  }
  return level >= first_exact_;
}

void KernelSum::multiply(Matrix x, Matrix y, int level, bool transposed)
{
  if (is_exact(level)) {
    backend_.global().evaluate(basis_, (transposed ? columns_ : rows_).points, (transposed ? rows_ : columns_).points,
                               x, y, workspace_);
  } else if (std::optional<FastSum> &sum = levels_[level]) {
    sum->multiply(x, y, transposed);
  }
}

std::vector<double> KernelSum::find_errors(Matrix x, Matrix y, bool transposed)
{
  GlobalKernels &kernels = backend_.global();
  const Index step = y.rows / sampled_rows | 1; // an even one would take the same corner of every box
  PointBuffer &sample = samples_[transposed ? 1 : 0];
  if (sample.size() == 0) {
    sample = backend_.fields().sample_points((transposed ? columns_ : rows_).points, step);
  }
  const Matrix exact = exact_.reshape(backend_, sample.size(), x.columns);
  const Matrix found = found_.reshape(backend_, sample.size(), x.columns);
  kernels.evaluate(basis_, sample.view(), (transposed ? rows_ : columns_).points, x, exact, workspace_);
  kernels.take_rows(y, step, found);
  kernels.combine(-1, exact, 1, found);
  std::vector<double> errors(x.columns);
  for (Index c = 0; c < x.columns; ++c) {
    errors[c] = std::sqrt(static_cast<double>(step)) * kernels.norm(found.column(c));
  }
  if (tune("SAY", 0) > 0)
    std::fprintf(stderr, "  error %.2e of %.2e\n", errors[0], kernels.norm(y.column(0)));
  return errors;
}

} // namespace rbfmap
