#pragma once

#include "base/failure.hpp"
#include "runtime/backend.hpp"

namespace rbfmap
{

/// Below this many bytes, asking the system for its free memory would take longer than the mapping.
inline constexpr double surely_free = 16e6;

/// Whether `execution-mode` and the free memory say to store something that could also be computed at each use.
inline bool should_store(const Backend &backend, ExecutionMode mode, double bytes, std::string_view what)
{
  constexpr double affordable = 0.7;

  if (mode == ExecutionMode::MinimalMemory || bytes < surely_free) {
    return mode != ExecutionMode::MinimalMemory;
  }
  const auto available = static_cast<double>(backend.available_memory());
  if (mode == ExecutionMode::MinimalCompute && bytes > available) {
    fail(ErrorCode::OutOfMemory,
         "Storing {} needs {}, but the {} executor has {} free. Set execution-mode to auto or minimal-memory, which "
         "computes the entries at each map.",
         what, format_bytes(bytes), to_string(backend.kind()), format_bytes(available));
  }
  return mode == ExecutionMode::MinimalCompute || bytes <= affordable * available / backend.sharers;
}

} // namespace rbfmap
