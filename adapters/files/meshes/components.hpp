#pragma once

#include "files/mesh_data.hpp"

namespace rbfmap::io
{

/// Makes one vector of the scalars whose names differ only in a last letter of x, y and maybe z. The components of a
/// tensor, such as StressXX and StressXY, stay scalars.
void join_components(std::vector<Field> &fields);

} // namespace rbfmap::io
