#include "cli/commands.hpp"

#include <rbfmap/system.hpp>

#include <fmt/core.h>

namespace rbfmap::cli
{

void run_info()
{
  fmt::print("rbfmap {}\n", version());
  for (const ExecutorKind executor : executor_kinds()) {
    const ExecutorStatus status = executor_status(executor);
    fmt::print("{}: {}: {}\n", to_string(executor), status.available ? "available" : "not available",
               status.description);
  }
}

} // namespace rbfmap::cli
