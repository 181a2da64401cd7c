#pragma once

#include "files/mesh_data.hpp"

#include <iosfwd>
#include <string>

namespace rbfmap::io
{

/// Reads a plain array of the shape (n, 2) or (n, 3) as points, and a structured array as a table with CSV's names.
MeshData read_npy(std::string bytes, const std::string &file_name);

/// Writes the points and the point fields as a structured array, or points alone as a plain one.
void write_npy(const MeshData &mesh, std::ostream &stream);

} // namespace rbfmap::io
