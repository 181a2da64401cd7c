#pragma once

#include "files/parts.hpp"

#include <iosfwd>
#include <string>

namespace rbfmap::io
{

/// Reads a legacy grid of any kind or poly data, ASCII or binary, in the layout of version 4.2 or 5.1.
MeshData read_vtk(std::string bytes, const std::string &file_name);

/// Reads a grid of any kind or poly data from XML in any encoding. The pieces of a parallel file are read from the
/// folder of `file_name`.
MeshData read_vtk_xml(std::string bytes, const std::string &file_name);

/// Writes a legacy ASCII unstructured grid of version 4.2, which old and new readers both accept, unless its cells
/// need 5.1.
void write_vtk(const MeshData &mesh, std::ostream &stream);

/// A warning for each array whose meaning a legacy file loses.
std::vector<std::string> losses_in_vtk(const MeshData &mesh);

/// Writes an unstructured grid as well-formed XML, with its arrays in base64. A mesh without cells gets a vertex cell
/// for each point, marked so that `read_vtk_xml` leaves them out again.
void write_vtu(const MeshData &mesh, std::ostream &stream);

// VTK's lists of other files.

/// A `.vtm` file. Its blocks are parts, by their own names and by their paths, as in "boundary/wall".
MeshReader open_vtm(const std::string &path);

/// A `.pvd` file. The data sets of one time are the blocks of one step.
MeshReader open_pvd(const std::string &path);

/// Lists a file for each time. Their paths start at the list's folder.
void write_pvd(const std::vector<std::pair<double, std::string>> &steps, std::ostream &stream);

} // namespace rbfmap::io
