"""The VTK library reads what rbfmap writes."""

import unittest

from harness import SITES, CommandTest

try:
    from vtkmodules.vtkIOLegacy import vtkUnstructuredGridReader
except ImportError:
    vtkUnstructuredGridReader = None


def values(array):
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())]


@unittest.skipIf(vtkUnstructuredGridReader is None, "the VTK library is not installed (pip install vtk)")
class VtkLibrary(CommandTest):
    def read_with_vtk(self, name):
        complaints = []
        reader = vtkUnstructuredGridReader()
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

    def test_reads_points_without_cells(self):
        self.map(output="out.vtk")
        grid = self.read_with_vtk("out.vtk")
        self.assertEqual((grid.GetNumberOfPoints(), grid.GetNumberOfCells()), (3, 0))
        self.assert_close(values(grid.GetPointData().GetArray("f")), [1 + 2 * x - y for x, y in SITES])
