#pragma once

#include "runtime/dense_algebra.hpp"

#include <rbfmap/parallel/executor.hpp>

#include <memory>

namespace rbfmap
{

/// With 0 threads, the BLAS library's own setting holds.
std::unique_ptr<DenseAlgebra> make_lapack(const Executor &exec, int threads);

} // namespace rbfmap
