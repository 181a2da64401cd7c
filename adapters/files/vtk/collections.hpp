#pragma once

// VTK's lists of other files.

#include "files/mesh_reader.hpp"

#include <iosfwd>

namespace rbfmap::io
{

/// A `.vtm` file. Its blocks are parts, by their own names and by their paths, as in "boundary/wall".
MeshReader open_vtm(const std::string &path);

/// A `.pvd` file. The data sets of one time are the blocks of one step.
MeshReader open_pvd(const std::string &path);

/// Lists a file for each time. Their paths start at the list's folder.
void write_pvd(const std::vector<std::pair<double, std::string>> &steps, std::ostream &stream);

} // namespace rbfmap::io
