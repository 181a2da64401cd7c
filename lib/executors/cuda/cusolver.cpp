// Only the 64-bit routines are used: the square of 46,341 overflows an int.

#include "executors/cuda/libraries.hpp"
#include "executors/cuda/vendor.hpp"
#include "runtime/field_kernels.hpp"

#include <rbfmap/parallel/cuda_status.hpp>

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <numeric>
#include <vector>

#define CUBLAS(name) RBFMAP_VENDOR("cublas", CUBLAS_VER_MAJOR, name)
#define CUSOLVER(name) RBFMAP_VENDOR("cusolver", CUSOLVER_VER_MAJOR, name)

namespace rbfmap
{
namespace
{

void check_call(cublasStatus_t status, const char *routine)
{
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::OutOfMemory : ErrorCode::Internal,
                std::string("cuBLAS failed in ") + routine + ": " + CUBLAS(cublasGetStatusString)(status) + ".");
  }
}

void check_call(cusolverStatus_t status, const char *routine)
{
  if (status != CUSOLVER_STATUS_SUCCESS) {
    throw Error(status == CUSOLVER_STATUS_ALLOC_FAILED ? ErrorCode::OutOfMemory : ErrorCode::Internal,
                std::string("cuSOLVER failed in ") + routine + " with status " + std::to_string(status) + ".");
  }
}

struct Handles {
  /// The backend's stream may change between calls.
  void follow_stream() const
  {
    cudaStream_t known = nullptr;
    check_call(CUBLAS(cublasGetStream)(blas.get(), &known), "GetStream");
    if (known != stream) {
      check_call(CUBLAS(cublasSetStream)(blas.get(), stream), "SetStream");
      check_call(CUSOLVER(cusolverDnSetStream)(solver.get(), stream), "SetStream");
    }
    // Setting a stream drops the workspace, and without one cuBLAS allocates inside a caller's graph.
    check_call(CUBLAS(cublasSetWorkspace)(blas.get(), workspace.data(), workspace.size()), "SetWorkspace");
  }

  const cudaStream_t &stream;
  Buffer<std::byte> workspace;
  std::shared_ptr<cublasContext> blas = owned(check_call, CUBLAS(cublasDestroy), CUBLAS(cublasCreate));
  std::shared_ptr<cusolverDnContext> solver =
      owned(check_call, CUSOLVER(cusolverDnDestroy), CUSOLVER(cusolverDnCreate));
  std::shared_ptr<cusolverDnParams> parameters =
      owned(check_call, CUSOLVER(cusolverDnDestroyParams), CUSOLVER(cusolverDnCreateParams));
};

constexpr cudaDataType real = CUDA_R_64F;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

/// cuBLAS loads whole tiles, rows past the last among them. It ignores their values, but initcheck does not.
void clear_padding(Matrix a, cudaStream_t stream)
{
  if (const Index padding = min(a.stride, MatrixBuffer::padded(a.rows)) - a.rows; padding > 0) {
    detail::cuda::check(
        cudaMemset2DAsync(a.data + a.rows, a.stride * sizeof(double), 0, padding * sizeof(double), a.columns, stream),
        "clear memory");
  }
}

class DeviceFactors final : public Factors
{
public:
  DeviceFactors(Backend &backend, const Handles &handles, Matrix a, bool definite)
      : backend_(backend), handles_(handles), a_(a), spare_(backend, a.rows, most_substituted_columns),
        counter_(backend, 1)
  {
    const Buffer<std::int64_t> pivots(backend, definite ? 0 : a.rows);
    const auto info = Buffer<int>::zeros(backend, 1);
    handles.follow_stream();
    clear_padding(a, handles.stream);
    cusolverDnHandle_t solver = handles.solver.get();
    cusolverDnParams_t parameters = handles.parameters.get();
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    check_call(definite ? CUSOLVER(cusolverDnXpotrf_bufferSize)(solver, parameters, lower, a.rows, real, a.data,
                                                                a.stride, real, &device_bytes, &host_bytes)
                        : CUSOLVER(cusolverDnXgetrf_bufferSize)(solver, parameters, a.rows, a.rows, real, a.data,
                                                                a.stride, real, &device_bytes, &host_bytes),
               "the workspace query");
    const Buffer<std::byte> device(backend, static_cast<Index>(device_bytes));
    std::vector<std::byte> host(host_bytes);
    check_call(definite ? CUSOLVER(cusolverDnXpotrf)(solver, parameters, lower, a.rows, real, a.data, a.stride, real,
                                                     device.data(), device_bytes, host.data(), host_bytes, info.data())
                        : CUSOLVER(cusolverDnXgetrf)(solver, parameters, a.rows, a.rows, real, a.data, a.stride,
                                                     pivots.data(), real, device.data(), device_bytes, host.data(),
                                                     host_bytes, info.data()),
               "the factorisation");
    failure_ = info.read(0);
    if (failure_ < 0) {
      throw Error(ErrorCode::Internal,
                  "cuSOLVER refused argument " + std::to_string(-failure_) + " of a factorisation.");
    }
    if (!definite && failure_ == 0) {
      set_order(pivots.read());
    }
  }

  [[nodiscard]] std::optional<Index> failed_row() const override
  {
    return failure_ > 0 ? std::optional<Index>(failure_ - 1) : std::nullopt;
  }

  void solve(Matrix b) override
  {
    handles_.follow_stream();
    // cuSOLVER's own solves would allocate in every call.
    const bool definite = order_.empty();
    clear_padding(b, handles_.stream);
    for (Index column = 0; !definite && column < b.columns; ++column) {
      backend_.fields().gather(order_, b.column(column).data, spare_.view().data, 1);
      backend_.copy(b.column(column).data, spare_.view().data, b.rows * sizeof(double));
    }
    const Triangle first{a_, false, false, !definite};
    const Triangle second{a_, definite, true, false};
    // cuBLAS takes about as long for any few columns as four passes over the factor do.
    if (b.columns > 4 * most_substituted_columns) {
      solve_many(first, b);
      return solve_many(second, b);
    }
    for (Index done = 0; done < b.columns; done += most_substituted_columns) {
      const Matrix some{b.column(done).data, b.rows, min(b.columns - done, +most_substituted_columns), b.stride};
      const Matrix halfway{spare_.view().data, b.rows, some.columns, spare_.view().stride};
      substitute(first, some, halfway, counter_.data(), handles_.stream);
      substitute(second, halfway, some, counter_.data(), handles_.stream);
    }
  }

private:
  void solve_many(Triangle triangle, Matrix b) const
  {
    const double one = 1;
    check_call(CUBLAS(cublasDtrsm_64)(handles_.blas.get(), CUBLAS_SIDE_LEFT,
                                      triangle.is_upper == triangle.is_transposed ? lower : CUBLAS_FILL_MODE_UPPER,
                                      triangle.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                                      triangle.has_unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, a_.rows,
                                      b.columns, &one, a_.data, a_.stride, b.data, b.stride),
               "Dtrsm");
  }

  /// Turns the row exchanges, which count from 1, into one permutation.
  void set_order(const std::vector<std::int64_t> &pivots)
  {
    std::vector<Vertex> order(pivots.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t row = 0; row < pivots.size(); ++row) {
      std::swap(order[row], order[pivots[row] - 1]);
    }
    order_ = {backend_, std::span<const Vertex>(order)};
  }

  Backend &backend_;
  const Handles &handles_;
  Matrix a_;
  Buffer<Vertex> order_; ///< empty for Cholesky
  MatrixBuffer spare_;
  Buffer<int> counter_;
  int failure_ = 0;
};

class Cusolver final : public DenseAlgebra
{
public:
  Cusolver(Backend &backend, const cudaStream_t &stream)
      : backend_(backend), handles_{stream, {backend, Index{4} << 20}}
  {
  }

  void multiply(double alpha, Operand a, Operand b, double beta, Matrix c) override
  {
    handles_.follow_stream();
    check_call(CUBLAS(cublasDgemm_64)(handles_.blas.get(), a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                                      b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, c.rows, c.columns, a.columns(), &alpha,
                                      a.matrix.data, a.matrix.stride, b.matrix.data, b.matrix.stride, &beta, c.data,
                                      c.stride),
               "Dgemm");
  }

  std::unique_ptr<Factors> factorize(Matrix matrix, bool definite) override
  {
    return std::make_unique<DeviceFactors>(backend_, handles_, matrix, definite);
  }

private:
  Backend &backend_;
  Handles handles_;
};

} // namespace

std::unique_ptr<DenseAlgebra> make_cusolver(Backend &backend, const cudaStream_t &stream)
{
  return std::make_unique<Cusolver>(backend, stream);
}

} // namespace rbfmap
