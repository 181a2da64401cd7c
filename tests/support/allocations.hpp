#pragma once

#include <cstdint>

/// Calls of operator new and posix_memalign in this process so far, the library's among them.
std::int64_t allocations();
