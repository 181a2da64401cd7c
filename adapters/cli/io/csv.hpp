#pragma once

#include "io/mesh_data.hpp"

#include <iosfwd>
#include <string>

namespace rbfmap::io
{

/// Reads a header `x,y[,z],...` and a row per point. `v_x,v_y[,v_z]` form the vector `v`, and four or more
/// columns `t_0,t_1,...` the field `t`.
MeshData read_csv(std::string bytes, const std::string &file_name);

/// Writes the points and the point fields: CSV has no place for the rest.
void write_csv(const MeshData &mesh, std::ostream &stream);

} // namespace rbfmap::io
