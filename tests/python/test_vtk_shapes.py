"""The order of nodes and the shape functions, against those of the VTK library."""

import numpy as np
from harness import Case, main, require

import rbfmap

vtk = require("vtk")


def make_cell(number):
    cell = vtk.vtkGenericCell()
    cell.SetCellType(number)
    return cell


class Shapes(Case):
    def test_a_field_has_the_values_that_vtk_gives_it(self):
        # VTK's pyramids have other functions inside, and are left out.
        for number in (3, 5, 8, 9, 10, 11, 12, 13, 21, 22, 23, 24, 25, 26, 28, 29, 32):
            with self.subTest(number):
                cell = make_cell(number)
                count, dimension = cell.GetNumberOfPoints(), cell.GetCellDimension()
                nodes = np.reshape(cell.GetParametricCoords()[: 3 * count], (count, 3))
                source = rbfmap.Mesh(nodes, [np.arange(count)], cell_types=number)
                place = np.array([0.2, 0.35, 0.15]) * (np.arange(3) < dimension)
                speck = place + 1e-6 * np.vstack([np.zeros(3), np.eye(3)[:dimension]])
                probe = rbfmap.Mesh(
                    speck, [np.arange(dimension + 1)], cell_types=(3, 5, 10)[dimension - 1], on_cells=True
                )
                wanted = [0.0] * count
                cell.InterpolateFunctions(speck.mean(axis=0), wanted)
                self.assert_close(
                    rbfmap.Mapping(source, probe, constraint="integral-preserving").map(np.eye(count))[0], wanted, 1e-8
                )


if __name__ == "__main__":
    main()
