#pragma once

#include "methods/cover_choice.hpp"

namespace rbfmap
{

/// A partition of unity with the clusters that `cover_part` has found. Further sites may follow the part's, which they
/// need not cover; `weights` gets their sum at each site.
std::shared_ptr<MethodOperator> make_part_of_unity(MethodInputs &inputs, Part part, Buffer<double> &weights);

} // namespace rbfmap
