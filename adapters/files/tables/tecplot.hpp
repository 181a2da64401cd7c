#pragma once

#include "files/mesh_data.hpp"

#include <string>
#include <string_view>

namespace rbfmap::io
{

/// Whether the text starts as Tecplot's ASCII files do.
bool is_tecplot(std::string_view text);

/// Reads the points of all zones, with their variables. The elements are left out.
MeshData read_tecplot(std::string_view text, const std::string &file_name);

} // namespace rbfmap::io
