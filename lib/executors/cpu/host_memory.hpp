#pragma once

#include <rbfmap/parallel/executor.hpp>

#include <cstddef>
#include <filesystem>

namespace rbfmap
{

/// The memory is aligned to cache lines, and large arrays get huge pages where the system has them.
void *allocate_host(const Executor &exec, std::size_t bytes);
void release_host(void *pointer, std::size_t bytes) noexcept;

/// What the process can allocate without swapping, within the limits of its control groups and address space.
/// `root` holds proc and sys.
std::size_t available_host_memory(const std::filesystem::path &root = "/");

enum class MemoryKind { Host, Managed, Device };

/// Asks the CUDA driver if the process has loaded it. If not, there is only host memory.
MemoryKind memory_kind(const void *pointer);

} // namespace rbfmap
