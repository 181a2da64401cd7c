#pragma once

#include "runtime/backend.hpp"

#include <rbfmap/mesh.hpp>

namespace rbfmap
{

/// The backend that the options and RBFMAP_EXECUTOR ask for. `auto` takes a GPU if there is a usable one.
std::unique_ptr<Backend> make_backend(const Options &options);

/// Whether the choice is ours, and these meshes are so small that the CPU is done before a GPU has been told what to
/// do.
bool is_small(const Options &options, const Mesh &source, const Mesh &target);

/// The options with `custom_basis` loaded from `basis_library`, and checked, if they name a function of the user's.
Options with_custom_basis(Options options);

} // namespace rbfmap
