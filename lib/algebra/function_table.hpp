#pragma once

#include "basis/basis.hpp"
#include "runtime/buffer.hpp"

namespace rbfmap
{

/// Tabulates a user's function for distances up to `extent`, and points `basis.table` to the result.
Buffer<double> tabulate(Backend &backend, Basis &basis, double extent);

} // namespace rbfmap
