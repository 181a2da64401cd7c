#pragma once

// The modules that lie beside librbfmap.so, and are loaded on first need.

#include "options/kinds.hpp"
#include "runtime/backend.hpp"

namespace rbfmap
{

/// Throws if the module or the driver is missing, or the process was forked after loading them.
MakeGpuBackend &load_module(const ExecutorRow &row);

} // namespace rbfmap
