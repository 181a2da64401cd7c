#pragma once

#include <cstddef>
#include <filesystem>

namespace rbfmap
{

/// What the process can allocate without swapping, within the limits of its control groups and address space.
/// `root` holds proc and sys.
std::size_t available_host_memory(const std::filesystem::path &root = "/");

} // namespace rbfmap
