#pragma once

#include "files/vtk/vtk_xml_file.hpp"

namespace rbfmap::io
{

/// The points and cells of a `<Piece>` of any kind of data set.
MeshData read_geometry(VtkXmlFile &file, const XmlElement &data_set, const XmlElement &piece);

} // namespace rbfmap::io
