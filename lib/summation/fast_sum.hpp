#pragma once

#include "summation/sum_kernels.hpp"

#include <array>
#include <optional>

namespace rbfmap
{

/// Points in the order of their values, and their tree.
struct TreePoints {
  Points points;
  const Tree *tree;
  const Vertex *order; ///< of the tree; null if the points are its own
};

/// Approximates products with the kernel matrix between two sets of points, in time N log N. The transposed product
/// is the exact transpose, and the matrix of one set with itself is symmetric.
class FastSum
{
public:
  /// The points must outlive this.
  FastSum(Backend &backend, Basis basis, const TreePoints &rows, const TreePoints &columns, Accuracy accuracy);

  void multiply(Matrix x, Matrix y, bool transposed);

  /// The share of all pairs of points that a product evaluates.
  [[nodiscard]] double cost() const { return cost_; }

private:
  /// The rows, or else the columns.
  [[nodiscard]] Hierarchy &side(bool of_rows) { return sides_[of_rows || is_symmetric_ ? 0 : 1]; }

  Backend &backend_;
  Basis basis_;
  Buffer<double> function_table_;
  Buffer<NewtonTable> newton_;
  double support_;
  bool is_symmetric_;
  std::array<const Vertex *, 2> orders_;
  std::array<Hierarchy, 2> sides_;
  std::array<std::optional<Interactions>, 2> lists_; ///< by direction
  double cost_ = 1;
  MatrixBuffer weights_;
  MatrixBuffer sums_;
  Buffer<double> workspace_;
};

} // namespace rbfmap
