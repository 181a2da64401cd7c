#include "executors/cpu/cpu_backend.hpp"

#include "base/failure.hpp"
#include "executors/cpu/forks.hpp"

#include <cblas.h>
#include <lapacke.h>
#include <pthread.h>

#include <cfenv>
#include <mutex>
#include <optional>
#include <vector>

// These functions are null with any BLAS but OpenBLAS.
#pragma weak openblas_get_num_threads
#pragma weak openblas_get_parallel
#pragma weak openblas_set_num_threads
extern "C" int openblas_get_num_threads();
extern "C" int openblas_get_parallel();
extern "C" void openblas_set_num_threads(int);

namespace rbfmap
{
namespace
{

std::mutex limit_mutex;
/// A forked child gets a new mutex, since it has lost the thread that may hold the old one.
[[maybe_unused]] const int renews_mutex = pthread_atfork(nullptr, nullptr, [] { new (&limit_mutex) std::mutex; });

/// An OpenBLAS that is built with OpenMP computes on the host's own threads. For a scope, they lose their traps and
/// their rounding mode.
class TeamEnvironment
{
public:
  explicit TeamEnvironment(int threads)
  {
    constexpr int with_openmp = 2;
    if (threads > 1 && openblas_get_parallel != nullptr && openblas_get_parallel() == with_openmp) {
      hosts_.resize(threads);
#pragma omp parallel num_threads(threads)
      {
        std::fegetenv(&hosts_[omp_get_thread_num()].emplace());
        std::fesetenv(FE_DFL_ENV);
      }
    }
  }

  TeamEnvironment(const TeamEnvironment &) = delete;
  TeamEnvironment &operator=(const TeamEnvironment &) = delete;

  ~TeamEnvironment()
  {
    if (!hosts_.empty()) {
#pragma omp parallel num_threads(static_cast <int>(hosts_.size()))
      if (const auto &own = hosts_[omp_get_thread_num()]) {
        std::fesetenv(&*own);
      }
    }
  }

private:
  std::vector<std::optional<std::fenv_t>> hosts_;
};

/// OpenBLAS has one thread count for the whole process, so `n-threads` holds only for the length of a call.
/// If it is built with OpenMP, setting its count sets the calling thread's count of OpenMP too.
class ThreadLimit
{
public:
  explicit ThreadLimit(int threads)
  {
    threads = has_forked() ? 1 : threads;
    team_.emplace(threads > 0 ? threads : of_openmp_);
    if (threads > 0 && openblas_set_num_threads != nullptr) {
      lock_ = std::unique_lock(limit_mutex);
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
      omp_set_num_threads(of_openmp_);
    }
  }

private:
  std::unique_lock<std::mutex> lock_;
  int previous_ = 0;
  int of_openmp_ = omp_get_max_threads();
  std::optional<TeamEnvironment> team_;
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
  LapackFactors(const Executor &exec, Matrix a, bool definite, int threads)
      : a_(a), pivots_(definite ? 0 : a.rows), threads_(threads)
  {
    // A call to LAPACK cannot be interrupted. Up to this size it takes 10¹¹ operations, or a few seconds on one core.
    constexpr Index largest_whole = 6700;
    const Index width = a.rows <= largest_whole ? a.rows : 512;
    for (Index first = 0; first < a.rows && info_ == 0; first += width) {
      if (exec.poll != nullptr) {
        (*exec.poll)();
      }
      const ThreadLimit limit(threads_);
      const Index columns = min(width, a.rows - first);
      const lapack_int info = definite ? add_to_cholesky(first, columns) : add_to_lu(first, columns);
      info_ = info > 0 ? first + info : 0;
    }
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
  // Each brings some columns up to date with those before them, and factorises them.

  lapack_int add_to_cholesky(Index first, Index columns)
  {
    const Index stride = a_.stride;
    const Index below = a_.rows - first - columns;
    const double *left = &a_(first, 0);
    double *corner = &a_(first, first);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, columns, first, -1, left, stride, 1, corner, stride);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, below, columns, first, -1, left + columns, stride, left,
                stride, 1, corner + columns, stride);
    const lapack_int info = checked(LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', columns, corner, stride), "dpotrf");
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, below, columns, 1, corner, stride,
                corner + columns, stride);
    return info;
  }

  lapack_int add_to_lu(Index first, Index columns)
  {
    const Index stride = a_.stride;
    double *top = &a_(0, first);
    if (first > 0) {
      LAPACKE_dlaswp_work(LAPACK_COL_MAJOR, columns, top, stride, 1, first, pivots_.data(), 1);
      cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, first, columns, 1, a_.data, stride,
                  top, stride);
      cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, a_.rows - first, columns, first, -1, a_.data + first,
                  stride, top, stride, 1, top + first, stride);
    }
    const lapack_int info =
        checked(LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, a_.rows - first, columns, top + first, stride, &pivots_[first]),
                "dgetrf");
    for (Index row = first; row < first + columns; ++row) {
      pivots_[row] += static_cast<lapack_int>(first);
    }
    if (first > 0) {
      LAPACKE_dlaswp_work(LAPACK_COL_MAJOR, first, a_.data, stride, first + 1, first + columns, pivots_.data(), 1);
    }
    return info;
  }

  Matrix a_;
  std::vector<lapack_int> pivots_;
  int threads_;
  Index info_ = 0;
};

class Lapack final : public DenseAlgebra
{
public:
  Lapack(const Executor &exec, int threads) : exec_(exec), threads_(threads) {}

  void multiply(double alpha, Operand a, Operand b, double beta, Matrix c) override
  {
    const ThreadLimit limit(threads_);
    cblas_dgemm(CblasColMajor, a.transposed ? CblasTrans : CblasNoTrans, b.transposed ? CblasTrans : CblasNoTrans,
                c.rows, c.columns, a.columns(), alpha, a.matrix.data, a.matrix.stride, b.matrix.data, b.matrix.stride,
                beta, c.data, c.stride);
  }

  std::unique_ptr<Factors> factorize(Matrix matrix, bool definite) override
  {
    return std::make_unique<LapackFactors>(exec_, matrix, definite, threads_);
  }

private:
  const Executor &exec_;
  int threads_;
};

} // namespace

std::unique_ptr<DenseAlgebra> make_lapack(const Executor &exec, int threads)
{
  return std::make_unique<Lapack>(exec, threads);
}

} // namespace rbfmap
