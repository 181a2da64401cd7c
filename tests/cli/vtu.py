"""Builds VTU files, sound or not, and reads those that rbfmap writes."""

import base64
import struct
from xml.etree import ElementTree

ZLIB = 'compressor="vtkZLibDataCompressor"'
CODES = {
    "Int8": "b",
    "UInt8": "B",
    "Int16": "h",
    "UInt16": "H",
    "Int32": "i",
    "UInt32": "I",
    "Int64": "q",
    "UInt64": "Q",
    "Float32": "f",
    "Float64": "d",
}


def array(name, values, kind="Float64", components=1):
    text = values if isinstance(values, str) else " ".join(map(str, values))
    return f'<DataArray type="{kind}" Name="{name}" NumberOfComponents="{components}" format="ascii">{text}</DataArray>'


def piece(points, cells=(), point_data="", cell_data=""):
    """`cells` are pairs of a type and point numbers."""
    ends = [sum(len(corners) for _, corners in cells[: i + 1]) for i in range(len(cells))]
    return f"""<Piece NumberOfPoints="{len(points)}" NumberOfCells="{len(cells)}">
<Points>{array("Points", [x for point in points for x in point], components=3)}</Points>
<Cells>{array("connectivity", [point for _, corners in cells for point in corners], "Int32")}
{array("offsets", ends, "Int32")}{array("types", [kind for kind, _ in cells], "UInt8")}</Cells>
<PointData>{point_data}</PointData><CellData>{cell_data}</CellData>
</Piece>"""


def grid(*pieces, attributes="", tail=""):
    return (
        f'<VTKFile type="UnstructuredGrid" {attributes}>\n<UnstructuredGrid>\n{"".join(pieces)}</UnstructuredGrid>'
        f"{tail}</VTKFile>\n"
    )


def appended(count, header, payload, attributes="", point_data=""):
    """A file whose `count` points are the raw `payload`, after the 64-bit numbers of `header`."""
    points = '<DataArray type="Float64" NumberOfComponents="3" format="appended" offset="0"/>'
    text = grid(
        f'<Piece NumberOfPoints="{count}"><Points>{points}</Points><PointData>{point_data}</PointData></Piece>',
        attributes=f'header_type="UInt64" {attributes}',
        tail='<AppendedData encoding="raw">_DATA</AppendedData>',
    )
    return text.encode().replace(b"DATA", struct.pack(f"<{len(header)}Q", *header) + payload)


def parallel(*sources):
    pieces = "".join(f'<Piece Source="{source}"/>' for source in sources)
    return f'<VTKFile type="PUnstructuredGrid"><PUnstructuredGrid>{pieces}</PUnstructuredGrid></VTKFile>'


def load(path):
    """The values of each array, by section and name."""
    root = ElementTree.parse(path).getroot()
    order = "<" if root.get("byte_order") == "LittleEndian" else ">"
    result = {}
    for section in ("FieldData", "Points", "Cells", "PointData", "CellData"):
        result[section] = {}
        for element in root.iterfind(f".//{section}/DataArray"):
            numbers = struct.iter_unpack(order + CODES[element.get("type")], base64.b64decode(element.text)[8:])
            result[section][element.get("Name")] = [number for (number,) in numbers]
    return result
