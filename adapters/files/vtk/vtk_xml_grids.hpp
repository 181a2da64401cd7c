#pragma once

#include "files/vtk/vtk_xml_file.hpp"

namespace rbfmap::io
{

/// The points of a `<Piece>` that lists so many of them.
std::vector<double> read_points(VtkXmlFile &file, const XmlElement &piece, std::size_t count);

/// The points and cells of a `<Piece>` of an image, a rectilinear grid or a structured grid.
MeshData read_structured_piece(VtkXmlFile &file, const XmlElement &data_set, const XmlElement &piece);

} // namespace rbfmap::io
