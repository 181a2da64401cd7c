#pragma once

// A basis function of your own for the global methods; see tutorials/custom-basis.
//
//   struct Matern {
//     static constexpr int definite_from_degree = -1; // optional
//     RBFMAP_KERNEL double operator()(double r) const { return (1 + r) * std::exp(-r); }
//   };
//   RBFMAP_EXPORT_BASIS(Matern)
//
// r is the distance over shape-parameter. Compiled by nvcc, the function runs on both executors; otherwise on the CPU.

#include <rbfmap/basis/kernels.hpp>
#include <rbfmap/basis/table.h>

#include <cmath>

namespace rbfmap
{
inline namespace RBFMAP_LAUNCHES
{

template <class Function>
struct OfSquaredDistance {
  double inverse_length;

  RBFMAP_KERNEL double operator()(double r2) const { return Function{}(std::sqrt(r2) * inverse_length); }
};

template <class Function>
const char *launch_basis(const rbfmap_basis_launch *launch)
{
  thread_local std::string failure;
  try {
    const Executor exec{.threads = launch->threads,
                        .vectors = static_cast<Vectors>(launch->vectors),
                        .stream = static_cast<CUstream_st *>(launch->stream),
                        .multiprocessors = launch->multiprocessors};
    const OfSquaredDistance<Function> phi{1 / launch->length};
    const Points rows{launch->rows, launch->row_count, launch->row_stride};
    const Points columns{launch->columns, launch->column_count, launch->column_stride};
    const Matrix matrix{launch->matrix, launch->sums == nullptr ? rows.size : columns.size, launch->matrix_columns,
                        launch->matrix_stride};
    if (launch->sums == nullptr) {
      assemble_matrix(exec, phi, rows, columns, matrix);
    } else {
      sum_segments(exec, phi, rows, columns, matrix, launch->segment, launch->sums);
    }
    return nullptr;
  } catch (const std::exception &error) {
    failure = error.what();
    return failure.c_str();
  }
}

/// For `Options::custom_basis`. `Function::definite_from_degree`, if there is one, is the lowest polynomial degree
/// whose side conditions make the matrix positive definite, or -1 if it is so without any. It allows Cholesky's
/// factorisation, conjugate gradients and the preconditioner.
template <class Function>
const rbfmap_basis *make_basis()
{
  static const rbfmap_basis table = [] {
    rbfmap_basis result{RBFMAP_BASIS_VERSION, RBFMAP_NOT_DEFINITE, 0, [](double r) -> double { return Function{}(r); },
                        launch_basis<Function>};
    if constexpr (requires { Function::definite_from_degree; }) {
      result.definite_from_degree = Function::definite_from_degree;
    }
#ifdef RBFMAP_GPU_BUILD
    result.has_cuda = 1;
#endif
    return result;
  }();
  return &table;
}

} // namespace RBFMAP_LAUNCHES
} // namespace rbfmap

/// Makes the library that this is compiled into one that `basis-library` can name.
#define RBFMAP_EXPORT_BASIS(Function)                                                                                  \
  extern "C" RBFMAP_API const rbfmap_basis *rbfmap_custom_basis()                                                      \
  {                                                                                                                    \
    return ::rbfmap::make_basis<Function>();                                                                           \
  }
