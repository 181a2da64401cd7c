#pragma once

#include "runtime/backend.hpp"

#include <memory>

namespace rbfmap
{

/// With 0 threads, it uses as many as OpenMP offers the caller.
std::unique_ptr<Backend> make_cpu_backend(int threads);

} // namespace rbfmap
