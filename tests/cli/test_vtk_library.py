"""The VTK library reads what rbfmap writes, and the other way round."""

import itertools
import random
import unittest

from harness import SITES, CommandTest

try:
    from vtkmodules import vtkCommonCore, vtkCommonDataModel, vtkIOLegacy, vtkIOXML
except ImportError:
    vtkCommonCore = None

KINDS = "Bit SignedChar UnsignedChar Short UnsignedShort Int UnsignedInt Long UnsignedLongLong IdType Float Double"


def values(array):
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())]


def make_array(kind, name, components, numbers):
    array = getattr(vtkCommonCore, f"vtk{kind}Array")()
    array.SetName(name)
    array.SetNumberOfComponents(components)
    for number in numbers:
        array.InsertNextValue(number)
    return array


def make_mesh(poly_data):
    """Has cells of several types, an array of each type, and arrays that are long enough for several blocks."""
    count, pick = 701, random.Random(1).randrange
    mesh = vtkCommonDataModel.vtkPolyData() if poly_data else vtkCommonDataModel.vtkUnstructuredGrid()
    mesh.SetPoints(vtkCommonCore.vtkPoints())
    mesh.GetPoints().SetData(make_array("Double", "Points", 3, [pick(999) / 8 for _ in range(3 * count)]))
    mesh.Allocate(9)
    for kind, size in [(1, 1), (2, 2), (3, 2), (4, 3), (5, 3), (9, 4), (7, 5), (6, 4)]:
        mesh.InsertNextCell(kind, size, range(kind, kind + size))
    if not poly_data:
        for first in (20, 21):
            faces = vtkCommonCore.vtkIdList()
            faces.InsertNextId(4)
            for entry in (entry for face in itertools.combinations(range(first, first + 4), 3) for entry in (3, *face)):
                faces.InsertNextId(entry)
            mesh.InsertNextCell(42, faces)
            mesh.InsertNextCell(12, 8, range(8))
    for kind in KINDS.split():
        low, high = (0, 2) if kind == "Bit" else (0, 256) if "Unsigned" in kind else (-128, 128)
        width = 1 if kind == "Bit" else 2  # of more bits than one, VTK writes too few into a binary legacy file
        mesh.GetPointData().AddArray(make_array(kind, kind, width, [pick(low, high) for _ in range(width * count)]))
    mesh.GetPointData().AddArray(make_array("String", "label", 1, ["a b" * (i % 40) for i in range(count)]))
    mesh.GetPointData().SetVectors(make_array("Float", "my vé 5%", 3, [i / 4 for i in range(3 * count)]))
    mesh.GetCellData().SetScalars(make_array("Double", "p", 1, range(mesh.GetNumberOfCells())))
    mesh.GetFieldData().AddArray(make_array("Double", "time", 1, [0.5]))
    return mesh


def content(mesh):
    """All that rbfmap keeps, in a form that can be compared."""

    def points_of(cell):
        return [cell.GetPointId(i) for i in range(cell.GetNumberOfPoints())]

    result = {"points": [mesh.GetPoint(i) for i in range(mesh.GetNumberOfPoints())], "cells": []}
    for cell in map(mesh.GetCell, range(mesh.GetNumberOfCells())):
        parts = map(cell.GetFace, range(cell.GetNumberOfFaces())) if cell.GetCellType() == 42 else [cell]
        result["cells"].append((cell.GetCellType(), [points_of(part) for part in parts]))
    for section, data in enumerate((mesh.GetPointData(), mesh.GetCellData(), mesh.GetFieldData())):
        for array in filter(None, map(data.GetArray, range(data.GetNumberOfArrays()))):
            tuples = [array.GetTuple(i) for i in range(array.GetNumberOfTuples())]
            result[section, array.GetName()] = tuples
    return result


@unittest.skipIf(vtkCommonCore is None, "the VTK library is not installed (pip install vtk)")
class VtkLibrary(CommandTest):
    def read_with_vtk(self, name):
        complaints = []
        is_xml = str(name).endswith(".vtu")
        reader = vtkIOXML.vtkXMLUnstructuredGridReader() if is_xml else vtkIOLegacy.vtkUnstructuredGridReader()
        for event in ("ErrorEvent", "WarningEvent"):
            reader.AddObserver(event, lambda _, kind: complaints.append(kind))
        reader.SetFileName(str(self.folder / name))
        reader.Update()
        self.assertEqual(complaints, [])
        return reader.GetOutput()

    def test_reads_cells_and_fields(self):
        self.write("source.csv", self.read("source.csv").replace("v_x,v_y", '"my v, 5%_x","my v, 5%_y"'))
        self.map(target="square.vtk", output="out.vtk", config="method: nearest-neighbor")
        grid = self.read_with_vtk("out.vtk")
        self.assertEqual(values(grid.GetPoints().GetData()), [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0])
        self.assertEqual([grid.GetCellType(cell) for cell in range(grid.GetNumberOfCells())], [9, 4])
        self.assertEqual(values(grid.GetCells().GetConnectivityArray()), [0, 1, 2, 3, 0, 1, 2, 3, 0])
        self.assertEqual(values(grid.GetCellData().GetArray("zone")), [7, 8])
        self.assertEqual(values(grid.GetPointData().GetArray("id")), [9007199254740993, 2, 3, 4])
        self.assertEqual(values(grid.GetPointData().GetArray("f")), [1, 3, 2, 0])
        self.assertEqual(values(grid.GetPointData().GetArray("my v, 5%")), [0, 0, 1, 0, 2, 3, 1, 3])

    def test_reads_a_name_with_markup(self):
        self.write("in.vtk", self.read("square.vtk").replace("SCALARS f", "SCALARS <a>&%22b'"))
        grid = self.read_with_vtk(self.convert("in.vtk"))
        self.assertEqual(values(grid.GetPointData().GetArray("<a>&\"b'")), [3] * 4)

    def check_round_trip(self, writer, mesh, name, output="out.vtu"):
        writer.SetInputData(mesh)
        writer.SetFileName(str(self.folder / name))
        writer.Write()
        actual, expected = content(self.read_with_vtk(self.convert(name, output))), content(mesh)
        self.assertEqual(set(actual), set(expected))
        self.assertEqual([key for key in expected if actual[key] != expected[key]], [])

    def test_every_xml_encoding_round_trips(self):
        for poly_data in (False, True):
            mesh = make_mesh(poly_data)
            for choices in itertools.product(("ascii", "inline", "base64", "raw"), range(4), (32, 64), (0, 1)):
                mode, compressor, header, order = choices
                if (mode == "ascii" or poly_data) and (header, order) != (32, 1):
                    continue
                writer = vtkIOXML.vtkXMLPolyDataWriter() if poly_data else vtkIOXML.vtkXMLUnstructuredGridWriter()
                writer.SetDataMode({"ascii": 0, "inline": 1}.get(mode, 2))
                writer.SetEncodeAppendedData(mode == "base64")
                writer.SetCompressorType(compressor)
                writer.SetHeaderType(header)
                writer.SetByteOrder(order)
                writer.SetBlockSize(5608)  # divides some of the arrays, and not others
                with self.subTest(poly_data=poly_data, choices=choices):
                    try:
                        self.check_round_trip(writer, mesh, "in.vtp" if poly_data else "in.vtu")
                    except AssertionError as error:
                        if compressor == 3 and "found no liblzma" in str(error):
                            self.skipTest("rbfmap was built without LZMA")
                        raise

    def test_every_legacy_encoding_round_trips(self):
        for choices in itertools.product((False, True), (42, 51), (1, 2), ("out.vtk", "out.vtu")):
            poly_data, version, file_type, output = choices
            writer = vtkIOLegacy.vtkPolyDataWriter() if poly_data else vtkIOLegacy.vtkUnstructuredGridWriter()
            writer.SetFileVersion(version)
            writer.SetFileType(file_type)
            with self.subTest(choices):
                self.check_round_trip(writer, make_mesh(poly_data), "in.vtk", output)

    def test_an_empty_mesh_round_trips(self):
        for mode, compressor in itertools.product(range(3), range(2)):
            mesh = vtkCommonDataModel.vtkUnstructuredGrid()
            writer = vtkIOXML.vtkXMLUnstructuredGridWriter()
            writer.SetDataMode(mode)
            writer.SetCompressorType(compressor)
            self.check_round_trip(writer, mesh, "in.vtu")

    def each_route(self):
        """VTK's writers and their file names, with each of our outputs."""
        for version, output in itertools.product((42, 51, None), ("out.vtk", "out.vtu")):
            writer = vtkIOLegacy.vtkUnstructuredGridWriter() if version else vtkIOXML.vtkXMLUnstructuredGridWriter()
            if version:
                writer.SetFileVersion(version)
            yield writer, "in.vtk" if version else "in.vtu", output

    def check_as_vtk_reads_it(self, mesh, describe):
        for writer, name, output in self.each_route():
            writer.SetInputData(mesh)
            writer.SetFileName(str(self.folder / name))
            writer.Write()
            with self.subTest(head=(self.folder / name).read_bytes()[:26], output=output):
                expected = describe(self.read_with_vtk(name), output)
                self.assertEqual(describe(self.read_with_vtk(self.convert(name, output)), output), expected)

    def test_every_cell_type_round_trips(self):
        mesh = make_mesh(poly_data=False)
        mesh.GetCellData().Initialize()
        higher = dict(zip(range(68, 82), 2 * [4, 10, 16, 20, 64, 40, None], strict=True))
        for kind in range(1, 82):
            cell = vtkCommonDataModel.vtkGenericCell.InstantiateCell(kind)
            if cell is not None and kind != 42 and higher.get(kind, True):
                size = higher.get(kind) or cell.GetNumberOfPoints() or 6
                mesh.InsertNextCell(kind, size, range(kind, kind + size))
        self.assertGreater(mesh.GetNumberOfCells(), 55)
        self.check_as_vtk_reads_it(mesh, lambda grid, _: content(grid)["cells"])

    def test_every_role_round_trips(self):
        mesh = make_mesh(poly_data=False)
        widths = dict(Scalars=1, Vectors=3, Normals=3, TCoords=2, Tensors=9, GlobalIds=1, PedigreeIds=1, EdgeFlag=1)
        beyond_legacy = dict(Tangents=3, RationalWeights=1, HigherOrderDegrees=3, ProcessIds=1)
        roles = vtkCommonDataModel.vtkDataSetAttributes
        names = [roles.GetAttributeTypeAsString(role) for role in range(roles.NUM_ATTRIBUTES)]
        for data, count in ((mesh.GetPointData(), 701), (mesh.GetCellData(), mesh.GetNumberOfCells())):
            data.Initialize()
            for role, name in enumerate(names):
                width = (widths | beyond_legacy)[name]
                kind = "IdType" if name.endswith("Ids") else "Double"
                data.SetAttribute(make_array(kind, f"my {name}", width, count * width * [role]), role)

        def describe(grid, output):
            lost = [] if output == "out.vtu" else [*beyond_legacy]
            sections = ((grid.GetPointData(), lost), (grid.GetCellData(), lost and [*lost, "EdgeFlag"]))
            arrays = [
                data.GetAttribute(names.index(name)) for data, gone in sections for name in names if name not in gone
            ]
            return [array and array.GetName() for array in arrays], content(grid)

        self.check_as_vtk_reads_it(mesh, describe)

    def test_colours_keep_their_bytes(self):
        mesh = make_mesh(poly_data=False)
        mesh.GetPointData().SetScalars(make_array("UnsignedChar", "marker", 1, [i % 256 for i in range(701)]))
        self.check_as_vtk_reads_it(mesh, lambda grid, _: values(grid.GetPointData().GetArray("marker")))

    def test_reads_points_without_cells(self):
        for output, cells in (("out.vtk", 0), ("out.vtu", 3)):
            self.map(output=output)
            grid = self.read_with_vtk(output)
            self.assertEqual((grid.GetNumberOfPoints(), grid.GetNumberOfCells()), (3, cells))
            self.assert_close(values(grid.GetPointData().GetArray("f")), [1 + 2 * x - y for x, y in SITES])
