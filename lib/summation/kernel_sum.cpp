#include "summation/kernel_sum.hpp"

#include "algebra/global_kernels.hpp"
#include "runtime/field_kernels.hpp"

namespace rbfmap
{
namespace
{

/// These rows give the error within a few tens of per cent, for a tenth of the cost of a product.
constexpr Index sampled_rows = 512;
/// A level has so many more digits than the one before, and its error is then about 50 times smaller.
constexpr double digits_per_level = 2;
constexpr double gain_per_level = 50;

} // namespace

bool KernelSum::may_be_fast(const Backend &backend, Summation summation, Index rows, Index columns)
{
  const double pairs = static_cast<double>(rows) * static_cast<double>(columns);
  // The benchmark's suite `crossover` shows where the two sums break even: on average, at about 44,000 points on a GPU.
  const double least = backend.traits().least_pairs_for_fast_sums * static_cast<double>(rows + columns);
  return summation == Summation::Fast || (summation == Summation::Auto && pairs >= least);
}

KernelSum::KernelSum(Backend &backend, Basis basis, const TreePoints &rows, const TreePoints &columns,
                     Summation summation, double tolerance)
    : backend_(backend), basis_(basis), rows_(rows), columns_(columns), summation_(summation), tolerance_(tolerance),
      first_exact_(may_be_fast(backend, summation, rows.points.size, columns.points.size) ? fast_levels : 0)
{
}

bool KernelSum::is_exact(int level)
{
  if (level < first_exact_ && !levels_[level]) {
    // With these, a smooth field on 100,000 to a million centres has an error of a tenth to a half of the tolerance.
    const Accuracy accuracy{-std::log10(tolerance_) - 2.2 + digits_per_level * level, 1};
    const FastSum &sum = levels_[level].emplace(backend_, basis_, rows_, columns_, accuracy);
    if (summation_ == Summation::Auto && sum.cost() > 0.7) { // the rest of its work makes up the difference
      levels_[level].reset();
      first_exact_ = level;
    }
  }
  return level >= first_exact_;
}

int KernelSum::next_level(int level, double excess)
{
  const double steps = excess > 1 ? std::ceil(std::log(excess) / std::log(gain_per_level)) : 1;
  return max(level + 1, static_cast<int>(min<double>(level + steps, fast_levels - 1)));
}

double KernelSum::cost() const
{
  return first_exact_ > 0 && levels_[0] ? levels_[0]->cost() : 1;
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
  return errors;
}

} // namespace rbfmap
