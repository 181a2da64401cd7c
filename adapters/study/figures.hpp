#pragma once

#include "files/mesh_data.hpp"
#include "study/results.hpp"

#include <span>

namespace rbfmap::study
{

struct Figure {
  std::string kind; ///< ends the file's name
  std::string caption;
  std::string svg;
  bool wide = false; ///< needs the whole width of the page
};

/// The series of one mesh series and one function.
using Section = std::span<const Series>;

/// Error against spacing, against time, and against each swept option, as far as there is something to show.
std::vector<Figure> plot(Section section);

/// Shows a mesh's `error_magnitude`, which must not be 0 everywhere. The mesh itself is a raster image, so that the
/// figure's size does not grow with it.
Figure draw_error(const io::MeshData &mesh, const std::string &caption);

/// The vertices of a run's meshes, as "1000 → 4000"; or its level, if they could not be read.
std::string sizes(const Row &row);

/// The mapping's name, with the values of its swept options.
std::string variant_name(const Variant &variant);

} // namespace rbfmap::study
