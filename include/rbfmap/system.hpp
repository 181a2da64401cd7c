#pragma once

#include <rbfmap/export.h>
#include <rbfmap/options.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace rbfmap
{

/// The library's version, as "major.minor.patch".
RBFMAP_API std::string_view version();

struct ExecutorStatus {
  bool available = false;
  std::string description; ///< the hardware, or why the executor is missing and what to do about it
};

/// Whether an executor can run here. Asking about CUDA loads the CUDA module.
RBFMAP_API ExecutorStatus executor_status(ExecutorKind executor);

/// All but `Auto`, whether they are available or not.
RBFMAP_API std::vector<ExecutorKind> executor_kinds();

} // namespace rbfmap
