#pragma once

#include <functional>
#include <string_view>

namespace rbfmap
{

/// The values equal those of `rbfmap_log_level` in the C API.
enum class LogLevel {
  Progress = 0, ///< a stage of a set-up, or of an iterative solve
  Info = 1,     ///< what a set-up chose and what it took
  Warning = 2,  ///< a text as it enters the report's warnings
};

struct LogEvent {
  LogLevel level;
  std::string_view message; ///< lasts for the length of the callback
  double fraction;          ///< roughly how much of the running call is done, from 0 to 1
};

/// Runs on the thread that called the mapping, and must not use that mapping. An exception from it ends the call as any
/// failure does, which is the way to cancel one.
using Logger = std::function<void(const LogEvent &)>;

} // namespace rbfmap
