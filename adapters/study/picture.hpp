#pragma once

#include "files/mesh_data.hpp"

#include <string>

namespace rbfmap::study
{

struct Picture {
  std::string svg;
  bool wide;
};

/// Shows a mesh's `error_magnitude`, which must not be 0 everywhere, as SVG. The mesh itself is a raster image, so that
/// the size does not grow with it.
Picture draw_error(const io::MeshData &mesh, const std::string &title);

} // namespace rbfmap::study
