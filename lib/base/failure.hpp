#pragma once

// Helpers for messages. They use fmt, so sources that nvcc compiles do without them.

#include <rbfmap/error.hpp>
#include <rbfmap/parallel/environment.hpp>

#include <fmt/format.h>

#include <new>
#include <string>
#include <utility>

namespace rbfmap
{

template <class... Arguments>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Arguments...> text, Arguments &&...arguments)
{
  throw Error(code, fmt::format(text, std::forward<Arguments>(arguments)...));
}

inline constexpr const char *out_of_host_memory = "The host is out of memory. Free some, or map smaller meshes.";

/// Made on loading, since a copy takes no memory and a new message would.
inline const Error host_memory_error(ErrorCode::OutOfMemory, out_of_host_memory);

/// Runs a caller's work without its floating-point traps, and turns a failed allocation into our error.
template <class Work>
void as_guest(const Work &work)
{
  const detail::FloatingPointScope environment;
  try {
    work();
  } catch (const std::bad_alloc &) {
    throw Error(host_memory_error);
  }
}

inline std::string format_bytes(double bytes)
{
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

} // namespace rbfmap
