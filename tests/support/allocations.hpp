#pragma once

// Counts and refuses the allocations of this process, the library's among them.

#include <cstdint>

/// Calls of operator new and posix_memalign so far.
std::int64_t allocations();

/// What has been allocated and not freed.
struct Holdings {
  std::int64_t host_blocks;    ///< from operator new
  std::int64_t executor_bytes; ///< of all mappings, on either executor
};

Holdings holdings();

enum class Memory { Host, Executor };

/// For a scope, grants so many requests for one kind of memory, and refuses the next one, or all that follow.
class Shortage
{
public:
  Shortage(Memory memory, std::int64_t granted, bool lasting);
  Shortage(const Shortage &) = delete;
  Shortage &operator=(const Shortage &) = delete;
  ~Shortage();

  /// Whether the latest shortage has refused anything.
  [[nodiscard]] static bool struck();
};
