#pragma once

#include <rbfmap/parallel/executor.hpp>

#include <cstddef>

namespace rbfmap
{

/// The memory is aligned to cache lines, and large arrays get huge pages where the system has them.
void *allocate_host(const Executor &exec, std::size_t bytes);
void release_host(void *pointer, std::size_t bytes) noexcept;

} // namespace rbfmap
