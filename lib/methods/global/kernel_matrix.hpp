#pragma once

#include "algebra/sparse_operator.hpp"
#include "basis/basis.hpp"
#include "spatial/centres.hpp"

namespace rbfmap
{

/// Products with the kernel matrix C of all centres. It is stored, sparse or dense, where that is faster and fits.
class KernelMatrix
{
public:
  KernelMatrix(Backend &backend, const Centres &centres, Basis basis, double smoothing, ExecutionMode mode);

  [[nodiscard]] bool stored() const { return sparse_ || dense_.view().rows > 0; }

  /// Whether the function's support is small enough that searching a tree beats visiting every centre.
  [[nodiscard]] bool is_local() const { return local_; }

  void multiply(Matrix x, Matrix y);

private:
  Backend &backend_;
  const Centres &centres_;
  Basis basis_;
  double smoothing_;
  bool local_ = false;
  std::optional<SparseOperator> sparse_;
  MatrixBuffer dense_;
  Buffer<double> sums_;
};

} // namespace rbfmap
