#pragma once

// A test program may define these to refuse and to count an executor's allocations. No library of ours defines them,
// so they are null in every other process.

#include <cstddef>

extern "C" {

/// What to ask the executor for in place of so many bytes; an absurd size makes it fail in its own way.
__attribute__((weak, visibility("default"))) std::size_t rbfmap_hook_request(std::size_t bytes) noexcept;

/// Told of each change in the bytes that a backend holds.
__attribute__((weak, visibility("default"))) void rbfmap_hook_held(std::ptrdiff_t change) noexcept;
}
