"""meshio reads what rbfmap writes, and the other way round."""

import itertools
import unittest

from harness import SITES, CommandTest

try:
    import meshio
except ImportError:
    meshio = None


def content(mesh):
    return (
        mesh.points.tolist(),
        [(block.type, block.data.tolist()) for block in mesh.cells],
        {name: values.ravel().tolist() for name, values in mesh.point_data.items()},
        {name: [block.ravel().tolist() for block in blocks] for name, blocks in mesh.cell_data.items()},
    )


@unittest.skipIf(meshio is None, "meshio is not installed (pip install meshio)")
class Meshio(CommandTest):
    def test_every_encoding_round_trips(self):
        mesh = meshio.Mesh(
            [[0.0, 0, 0], [1, 0, 0], [1, 1, 0.5], [0, 1, 0.125]],
            [("triangle", [[0, 1, 2], [0, 2, 3]]), ("line", [[0, 1]])],
            point_data={"id": [2**53 + 1, 2, 3, 4], "v": [[0.5, 1, i] for i in range(4)]},
            cell_data={"p": [[0.25, 0.5], [7.0]]},
        )
        encodings = [("in.vtu", {"binary": False}), ("in.vtu", {"compression": None}), ("in.vtu", {})]
        for file_format, binary in itertools.product(("vtk42", "vtk"), (False, True)):
            encodings.append(("in.vtk", {"file_format": file_format, "binary": binary}))
        for (name, options), output in itertools.product(encodings, ("out.vtk", "out.vtu")):
            with self.subTest(name=name, options=options, output=output):
                mesh.write(self.folder / name, **options)
                self.assertEqual(content(meshio.read(self.convert(name, output))), content(mesh))

    def test_reads_points_without_cells(self):
        for output in ("out.vtk", "out.vtu"):
            with self.subTest(output):
                self.map(output=output)
                mesh = meshio.read(self.folder / output)
                self.assert_close(mesh.point_data["f"].ravel(), [1 + 2 * x - y for x, y in SITES])
