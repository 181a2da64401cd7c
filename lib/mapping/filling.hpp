#pragma once

#include "methods/method.hpp"

namespace rbfmap
{

/// Whether the sites fill a volume, or in 2D an area, that the centres only bound. Both are this rank's, and may be
/// empty.
bool fills_volume(const Context &context, const Tree &centres, Points sites);

} // namespace rbfmap
