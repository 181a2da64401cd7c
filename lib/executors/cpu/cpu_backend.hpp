#pragma once

#include "runtime/backend.hpp"
#include "runtime/dense_algebra.hpp"

#include <rbfmap/parallel/executor.hpp>

namespace rbfmap
{

/// With 0 threads, it uses as many as OpenMP offers the caller.
std::unique_ptr<Backend> make_cpu_backend(int threads);

/// With 0 threads, the BLAS library's own setting holds.
std::unique_ptr<DenseAlgebra> make_lapack(const Executor &exec, int threads);

/// `Backend::sort` on OpenMP threads.
void radix_sort(Backend &backend, const Executor &exec, std::uint64_t *keys, Vertex *values, Index count);

} // namespace rbfmap
