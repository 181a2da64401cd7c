#include "backends/cpu/lapack.hpp"

#include "base/text.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <mutex>
#include <vector>

// Null with any other BLAS.
#pragma weak openblas_get_num_threads
#pragma weak openblas_set_num_threads
extern "C" int openblas_get_num_threads();
extern "C" void openblas_set_num_threads(int);

namespace rbfmap
{
namespace
{

/// OpenBLAS has one thread count for the whole process, so `n-threads` holds only for the length of a call.
class ThreadLimit
{
public:
  explicit ThreadLimit(int threads)
  {
    static std::mutex mutex;
    if (threads > 0 && openblas_set_num_threads != nullptr) {
      lock_ = std::unique_lock(mutex);
      previous_ = openblas_get_num_threads();
      openblas_set_num_threads(threads);
    }
  }

  ThreadLimit(const ThreadLimit &) = delete;
  ThreadLimit &operator=(const ThreadLimit &) = delete;

  ~ThreadLimit()
  {
    if (previous_ > 0) {
      openblas_set_num_threads(previous_);
    }
  }

private:
  std::unique_lock<std::mutex> lock_;
  int previous_ = 0;
};

lapack_int checked(lapack_int info, const char *routine)
{
  if (info < 0) {
    fail(ErrorCode::Internal, "LAPACK's {} refused its argument {}.", routine, -info);
  }
  return info;
}

class LapackFactors final : public Factors
{
public:
  LapackFactors(Matrix a, bool definite, int threads) : a_(a), pivots_(definite ? 0 : a.rows), threads_(threads)
  {
    const ThreadLimit limit(threads_);
    info_ = definite ? checked(LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', a.rows, a.data, a.stride), "dpotrf")
                     : checked(LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, a.rows, a.rows, a.data, a.stride, pivots_.data()),
                               "dgetrf");
  }

  [[nodiscard]] std::optional<Index> failed_row() const override
  {
    return info_ > 0 ? std::optional<Index>(info_ - 1) : std::nullopt;
  }

  void solve(Matrix b) override
  {
    const ThreadLimit limit(threads_);
    if (!pivots_.empty()) {
      checked(LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', a_.rows, b.columns, a_.data, a_.stride, pivots_.data(), b.data,
                                  b.stride),
              "dgetrs");
    } else if (b.columns == 1) { // dpotrs would copy the whole factor into panels first
      for (const auto operation : {CblasNoTrans, CblasTrans}) {
        cblas_dtrsv(CblasColMajor, CblasLower, operation, CblasNonUnit, a_.rows, a_.data, a_.stride, b.data, 1);
      }
    } else {
      checked(LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', a_.rows, b.columns, a_.data, a_.stride, b.data, b.stride),
              "dpotrs");
    }
  }

private:
  Matrix a_;
  std::vector<lapack_int> pivots_;
  int threads_;
  lapack_int info_ = 0;
};

class Lapack final : public DenseAlgebra
{
public:
  explicit Lapack(int threads) : threads_(threads) {}

  void multiply(double alpha, Operand a, Operand b, double beta, Matrix c) override
  {
    const ThreadLimit limit(threads_);
    cblas_dgemm(CblasColMajor, a.transposed ? CblasTrans : CblasNoTrans, b.transposed ? CblasTrans : CblasNoTrans,
                c.rows, c.columns, a.columns(), alpha, a.matrix.data, a.matrix.stride, b.matrix.data, b.matrix.stride,
                beta, c.data, c.stride);
  }

  std::unique_ptr<Factors> cholesky(Matrix matrix) override
  {
    return std::make_unique<LapackFactors>(matrix, true, threads_);
  }

  std::unique_ptr<Factors> lu(Matrix matrix) override
  {
    return std::make_unique<LapackFactors>(matrix, false, threads_);
  }

private:
  int threads_;
};

} // namespace

std::unique_ptr<DenseAlgebra> make_lapack(int threads)
{
  return std::make_unique<Lapack>(threads);
}

} // namespace rbfmap
