#include "executors/cuda/libraries.hpp"
#include "executors/cuda/vendor.hpp"

#include <cusparse.h>

#include <limits>

#define CUSPARSE(name) RBFMAP_VENDOR("cusparse", CUSPARSE_VER_MAJOR, name)

namespace rbfmap
{
namespace
{

void check_call(cusparseStatus_t status, const char *routine)
{
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw Error(status == CUSPARSE_STATUS_ALLOC_FAILED ? ErrorCode::OutOfMemory : ErrorCode::Internal,
                std::string("cuSPARSE failed in ") + routine + ": " + CUSPARSE(cusparseGetErrorString)(status) + ".");
  }
}

class CusparseProduct final : public VendorProduct
{
public:
  CusparseProduct(Backend &backend, const cudaStream_t &stream, const Csr &matrix)
      : backend_(backend), stream_(stream), offsets_(backend.sparse().narrow_offsets(matrix)),
        handle_(owned(check_call, CUSPARSE(cusparseDestroy), CUSPARSE(cusparseCreate))),
        matrix_(owned(check_call, CUSPARSE(cusparseDestroySpMat), CUSPARSE(cusparseCreateCsr), matrix.rows(),
                      matrix.columns, matrix.values.size(), offsets_.data(), matrix.indices.data(),
                      matrix.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                      CUDA_R_64F)),
        rows_(matrix.rows()), columns_(matrix.columns)
  {
  }

  void multiply(const double *x, double *y) override
  {
    check_call(CUSPARSE(cusparseSetStream)(handle_.get(), stream_), "SetStream");
    const auto from =
        owned(check_call, CUSPARSE(cusparseDestroyDnVec), CUSPARSE(cusparseCreateConstDnVec), columns_, x, CUDA_R_64F);
    const auto to =
        owned(check_call, CUSPARSE(cusparseDestroyDnVec), CUSPARSE(cusparseCreateDnVec), rows_, y, CUDA_R_64F);
    const double one = 1;
    const double zero = 0;
    // This algorithm is the one that repeats bit for bit.
    const auto call = [&](auto routine, auto last) {
      check_call(routine(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(), from.get(), &zero,
                         to.get(), CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG2, last),
                 "SpMV");
    };
    if (workspace_.empty()) {
      std::size_t bytes = 0;
      call(CUSPARSE(cusparseSpMV_bufferSize), &bytes);
      workspace_.reserve(backend_, static_cast<Index>(bytes) + 1);
      // This speeds the products up, and came with CUDA 12.4. It takes what the product does.
      if (void *prepare = find_vendor_function("cusparse", CUSPARSE_VER_MAJOR, "cusparseSpMV_preprocess")) {
        call(reinterpret_cast<decltype(&cusparseSpMV)>(prepare), workspace_.data());
      }
    }
    call(CUSPARSE(cusparseSpMV), workspace_.data());
  }

private:
  Backend &backend_;
  const cudaStream_t &stream_; ///< the backend's, which may change between calls
  Buffer<Vertex> offsets_;
  Buffer<std::byte> workspace_;
  std::shared_ptr<cusparseContext> handle_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  Index rows_;
  Index columns_;
};

} // namespace

std::unique_ptr<VendorProduct> make_cusparse_product(Backend &backend, const cudaStream_t &stream, const Csr &matrix)
{
  // cuSPARSE refuses more entries than places, which padding can give a tiny matrix.
  const Index entries = matrix.values.size();
  if (entries == 0 || entries >= std::numeric_limits<Vertex>::max() || entries > matrix.rows() * matrix.columns) {
    return nullptr;
  }
  if (find_vendor_function("cusparse", CUSPARSE_VER_MAJOR, "cusparseSpMV") == nullptr) {
    return nullptr;
  }
  return std::make_unique<CusparseProduct>(backend, stream, matrix);
}

} // namespace rbfmap
