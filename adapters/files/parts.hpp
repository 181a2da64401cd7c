#pragma once

#include "files/mesh_data.hpp"

namespace rbfmap::io
{

using Names = std::vector<std::string>;

/// Where `name` is among the names: as it is, or else in another case. Their count if it is not.
std::size_t find_name(const Names &names, const std::string &name);

/// A mesh of only the named parts, in the file's order and with its fields; the whole mesh if there is no name.
/// A surface's faces become cells, which face out of their solids. So do the faces that a set of points spans.
MeshData extract_parts(MeshData mesh, const Names &names, const std::string &file_name);

} // namespace rbfmap::io
