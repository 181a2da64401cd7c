"""Structured, multi-block and Exodus files, as the VTK library writes them."""

import numpy as np
from harness import main, require
from mesh_case import MeshCase, cells_of

import rbfmap

vtk = require("vtk")
arrays = require("vtk.util.numpy_support")


def points_of(grid):
    return np.array([grid.GetPoint(i) for i in range(grid.GetNumberOfPoints())])


def with_field(grid, name="T"):
    array = arrays.numpy_to_vtk(points_of(grid) @ [1, 10, 100], deep=True)
    array.SetName(name)
    grid.GetPointData().AddArray(array)
    return grid


def image(extent=(1, 3, 0, 3, -1, 0)):
    grid = vtk.vtkImageData()
    grid.SetExtent(extent)
    grid.SetOrigin(1, 2, 3)
    grid.SetSpacing(0.5, 0.25, 2)
    return grid


def rectilinear():
    grid = vtk.vtkRectilinearGrid()
    grid.SetDimensions(3, 1, 2)
    for axis, values in zip("XYZ", ([0.0, 1, 3], [5.0], [2.0, 7]), strict=True):
        getattr(grid, f"Set{axis}Coordinates")(arrays.numpy_to_vtk(np.array(values), deep=True))
    return grid


def curved():
    grid = vtk.vtkStructuredGrid()
    grid.SetDimensions(3, 4, 2)
    grid.SetPoints(vtk.vtkPoints())
    grid.GetPoints().SetData(arrays.numpy_to_vtk(points_of(image()) ** 2, deep=True))
    return grid


class Sets(MeshCase):
    def write(self, writer, data, name):
        writer.SetFileName(str(self.folder / name))
        writer.SetInputData(data)
        writer.Write()
        return self.folder / name

    def assert_same(self, file, grid):
        self.assert_close(file.points, points_of(grid))
        self.assert_close(file.point_fields["T"], file.points @ [1, 10, 100])
        expected = [
            {grid.GetCell(c).GetPointId(i) for i in range(grid.GetCell(c).GetNumberOfPoints())}
            for c in range(grid.GetNumberOfCells())
        ]
        self.assertEqual([set(cell.tolist()) for cell in cells_of(file)], expected)

    def test_structured(self):
        for grid, extension in (image(), "vti"), (rectilinear(), "vtr"), (curved(), "vts"):
            for writer, name in (vtk.vtkXMLDataSetWriter(), f"a.{extension}"), (vtk.vtkDataSetWriter(), "a.vtk"):
                with self.subTest((extension, name)):
                    self.assert_same(rbfmap.read(self.write(writer, with_field(grid), name)), grid)

    def test_a_turned_image(self):
        grid = image()
        grid.SetDirectionMatrix(0, -1, 0, 1, 0, 0, 0, 0, 1)
        self.assert_same(rbfmap.read(self.write(vtk.vtkXMLImageDataWriter(), with_field(grid), "a.vti")), grid)

    def test_a_block_keeps_the_fields_that_others_lack(self):
        blocks = vtk.vtkMultiBlockDataSet()
        for i, (name, grid) in enumerate({"fluid": with_field(image(), "p"), "wall": with_field(curved())}.items()):
            blocks.SetBlock(i, grid)
            blocks.GetMetaData(i).Set(vtk.vtkCompositeDataSet.NAME(), name)
        path = self.write(vtk.vtkXMLMultiBlockDataWriter(), blocks, "a.vtm")
        self.assertEqual(len(rbfmap.read(path).points), 48)
        self.assert_same(rbfmap.read(path, parts="wall"), curved())

    def test_exodus(self):
        for kind in 10, 12, 13, 24, 25, 26:
            source = vtk.vtkCellTypeSource()
            source.SetCellType(kind)
            source.Update()
            grid = with_field(source.GetOutput())
            path = self.write(vtk.vtkIOSSWriter(), grid, f"{kind}.exo")
            try:
                file = rbfmap.read(path)
            except rbfmap.FileError as error:
                if "libexodusii-dev" not in str(error):
                    raise
                self.skipTest(str(error))
            with self.subTest(kind):
                self.assert_same(file, grid)
                self.assertEqual(
                    file.cells.tolist(), arrays.vtk_to_numpy(grid.GetCells().GetConnectivityArray()).tolist()
                )


if __name__ == "__main__":
    main()
