#pragma once

#include "files/mesh_data.hpp"

#include <iosfwd>
#include <string>
#include <string_view>

namespace rbfmap::io
{

struct Format {
  std::string_view extension;
  bool holds_cells; ///< and cell fields
  MeshData (*read)(std::string bytes, const std::string &file_name);
  void (*write)(const MeshData &mesh, std::ostream &stream);
};

/// The format that a file's extension stands for, in either case. Throws if there is none.
const Format &format_of(const std::string &path);

/// The same for a file to write. Throws if the format is only read, as its `write` would.
const Format &output_format_of(const std::string &path);

/// A warning for each part of a mesh that the format cannot hold as it is, but for cells and cell fields.
std::vector<std::string> losses_in(const Format &format, const MeshData &mesh);

MeshData read_mesh(const std::string &path);

} // namespace rbfmap::io
