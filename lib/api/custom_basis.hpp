#pragma once

#include <rbfmap/options.hpp>

namespace rbfmap
{

/// The options with `custom_basis` loaded from `basis_library`, and checked, if they name a function of the user's.
Options with_custom_basis(Options options);

} // namespace rbfmap
