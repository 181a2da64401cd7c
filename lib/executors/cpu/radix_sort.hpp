#pragma once

#include "runtime/backend.hpp"

#include <rbfmap/parallel/executor.hpp>

namespace rbfmap
{

/// `Backend::sort` on OpenMP threads.
void radix_sort(Backend &backend, const Executor &exec, std::uint64_t *keys, Vertex *values, Index count);

} // namespace rbfmap
