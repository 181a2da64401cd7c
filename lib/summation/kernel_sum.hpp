#pragma once

#include "summation/fast_sum.hpp"

namespace rbfmap
{

/// Products with a kernel matrix that is not stored, at a series of rising accuracies. The last level is the exact sum.
/// How accurate a level is depends on the weights, so the caller measures that, and goes on to the next if need be.
class KernelSum
{
public:
  /// Whether so many points may gain from a fast sum. If not, they need no trees.
  static bool may_be_fast(const Backend &backend, Summation summation, Index rows, Index columns);

  /// The first level is meant to reach the tolerance for a smooth field. The points must outlive this.
  KernelSum(Backend &backend, Basis basis, const TreePoints &rows, const TreePoints &columns, Summation summation,
            double tolerance);

  /// Sets the level up on its first use.
  [[nodiscard]] bool is_exact(int level);

  /// The level to try after one whose error was so many times too large.
  static int next_level(int level, double excess);

  /// `FastSum::cost` of the first level, once that is set up.
  [[nodiscard]] double cost() const;

  void multiply(Matrix x, Matrix y, int level, bool transposed = false);

  /// The norm of the error of each column of such a product, estimated from the exact sums at some rows.
  std::vector<double> find_errors(Matrix x, Matrix y, bool transposed = false);

private:
  static constexpr int fast_levels = 4;

  Backend &backend_;
  Basis basis_;
  TreePoints rows_;
  TreePoints columns_;
  Summation summation_;
  double tolerance_;
  int first_exact_;
  std::array<std::optional<FastSum>, fast_levels> levels_;
  std::array<PointBuffer, 2> samples_; ///< by direction
  MatrixBuffer exact_;
  MatrixBuffer found_;
  Buffer<double> workspace_;
};

} // namespace rbfmap
