#pragma once

// A plane or axisymmetric element stands for a body. Its width is the body's thickness, or its circumference.

#include "files/mesh_data.hpp"

namespace rbfmap::io
{

/// The cell fields of `PlaneSection`'s members. The second is also the point field of a tapered section.
inline constexpr const char *section_kinds = "plane_kind";
inline constexpr const char *section_thicknesses = "plane_thickness";

struct PlaneSection {
  static constexpr int none = 0;
  static constexpr int plane = 1;
  static constexpr int tapered = 2;      ///< its nodes have the thickness
  static constexpr int axisymmetric = 3; ///< x is the radius

  int kind = none;
  double thickness = 0; ///< not positive if it is not known
};

/// Gives a mesh the fields of a section for each cell, and of a thickness for each point if there are any.
/// A line on the edge of a plane element takes that element's section.
void set_sections(MeshData &mesh, std::vector<PlaneSection> sections, std::vector<double> at_points);

class Sections
{
public:
  explicit Sections(const MeshData &mesh);

  [[nodiscard]] PlaneSection operator[](std::size_t cell) const;

  /// Whether any cell of the highest dimension has one.
  [[nodiscard]] bool any() const;

  /// The width of a cell's body at one of its points, times `scale`; 1 for a cell without a section.
  /// Throws if the thickness is not known.
  [[nodiscard]] double width(std::size_t cell, std::size_t point, double scale, const std::string &file_name) const;

private:
  const MeshData &mesh_;
  const Field *kinds_;
  const Field *of_cells_;
  const Field *of_points_;
};

} // namespace rbfmap::io
