#pragma once

#include "algebra/sparse_kernels.hpp"

#include <variant>

namespace rbfmap
{

/// A sparse matrix in the format that is faster for its rows.
class SparseOperator
{
public:
  SparseOperator(Backend &backend, Hybrid matrix) : backend_(&backend), matrix_(std::move(matrix)) {}
  SparseOperator(Backend &backend, Csr matrix);

  /// The vendor's CSR is faster for one vector, but rounds that otherwise than ours does each of several.
  void allow_vendor();

  void multiply(InputVectors x, OutputVectors y) const;

  [[nodiscard]] SparseOperator transposed() const;

  /// Calls `use` with the matrix as CSR.
  template <class Use>
  auto as_csr(const Use &use) const
  {
    const auto *hybrid = std::get_if<Hybrid>(&matrix_);
    return hybrid != nullptr ? use(backend_->sparse().to_csr(*hybrid)) : use(std::get<Csr>(matrix_));
  }

private:
  Backend *backend_;
  std::variant<Csr, Hybrid> matrix_;
  std::unique_ptr<VendorProduct> vendor_;
};

} // namespace rbfmap
