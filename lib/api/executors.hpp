#pragma once

#include "backend/backend.hpp"

namespace rbfmap
{

/// The backend that the options and RBFMAP_EXECUTOR ask for. `auto` takes a GPU if there is a usable one.
std::unique_ptr<Backend> make_backend(const Options &options);

} // namespace rbfmap
