#pragma once

#include "algebra/sparse_operator.hpp"
#include "spatial/centres.hpp"
#include "summation/kernel_sum.hpp"

namespace rbfmap
{

/// Products with the kernel matrix C of all centres. It is stored, sparse or dense, where that is faster and fits.
class KernelMatrix
{
public:
  KernelMatrix(Backend &backend, const Centres &centres, Basis basis, const Options &options, double tolerance);

  [[nodiscard]] bool stored() const { return sparse_ || dense_.view().rows > 0; }

  /// Whether the function's support is small enough that searching a tree beats visiting every centre.
  [[nodiscard]] bool is_local() const { return local_; }

  /// Levels are those of `KernelSum`.
  [[nodiscard]] bool is_exact(int level) { return local_ || stored() || sum_.is_exact(level); }

  /// Of a fast sum's first level.
  [[nodiscard]] double pairs_per_row() const { return sum_.cost() * static_cast<double>(centres_.size()); }

  /// If `errors` is given, it gets the norm of each column's error.
  void multiply(Matrix x, Matrix y, int level, std::vector<double> *errors = nullptr);

private:
  Backend &backend_;
  const Centres &centres_;
  Basis basis_;
  double smoothing_;
  bool local_ = false;
  std::optional<SparseOperator> sparse_;
  MatrixBuffer dense_;
  KernelSum sum_;
};

} // namespace rbfmap
