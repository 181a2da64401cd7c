#pragma once

#include "files/vtk/vtk_xml_file.hpp"

namespace rbfmap::io
{

/// The cells of a `<Piece>` of an unstructured grid.
Cells read_grid_cells(VtkXmlFile &file, const XmlElement &piece);

/// The cells of a `<Piece>` of poly data.
Cells read_poly_cells(VtkXmlFile &file, const XmlElement &piece);

} // namespace rbfmap::io
