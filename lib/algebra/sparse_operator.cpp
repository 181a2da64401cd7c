#include "algebra/sparse_operator.hpp"

namespace rbfmap
{

SparseOperator::SparseOperator(Backend &backend, Csr matrix) : backend_(&backend)
{
  // The hybrid format wins only if its rows are nearly full and little overflows. The benchmark's suite `sparse`
  // compares the formats: with full rows of 32, a product on an H100 takes a tenth less time than in CSR.
  const Index entries = matrix.values.size();
  const Index width = divide_up<Index>(entries + entries / 8, matrix.rows());
  if (backend.traits().prefers_ell && width > 0 && width <= 256) {
    const RowFit fit = backend.sparse().fit(matrix, static_cast<int>(width));
    if (fit.overflow <= entries / 20 && fit.longest <= 4 * width) {
      matrix_ = backend.sparse().to_hybrid(matrix, static_cast<int>(width));
      return;
    }
  }
  matrix_ = std::move(matrix);
}

void SparseOperator::allow_vendor()
{
  const auto *csr = std::get_if<Csr>(&matrix_);
  vendor_ = csr != nullptr && !csr->values.empty() ? backend_->vendor_product(*csr) : nullptr;
}

void SparseOperator::multiply(InputVectors x, OutputVectors y) const
{
  if (vendor_ && x.components == 1 && y.order == nullptr) {
    return vendor_->multiply(x.data, y.data);
  }
  std::visit([&](const auto &matrix) { backend_->sparse().multiply(matrix, x, y); }, matrix_);
}

SparseOperator SparseOperator::transposed() const
{
  return {*backend_, as_csr([&](const Csr &matrix) { return backend_->sparse().transpose(matrix); })};
}

} // namespace rbfmap
