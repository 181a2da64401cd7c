#pragma once

namespace rbfmap
{

enum class MemoryKind { Host, Managed, Device };

/// Asks the CUDA driver if the process has loaded it. If not, there is only host memory.
MemoryKind memory_kind(const void *pointer);

} // namespace rbfmap
