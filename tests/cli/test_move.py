"""`rbfmap map --move` writes the moved mesh, and watches its cells."""

import json

import vtu
from harness import CommandTest

CUBE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]
CELLS = {
    "quadrilateral": (9, [0, 1, 2, 3]),
    "clockwise triangle": (5, [0, 3, 1]),
    "polygon": (7, [0, 1, 2, 3]),
    "tetrahedron": (10, [0, 1, 3, 4]),
    "voxel": (11, [0, 1, 3, 2, 4, 5, 7, 6]),
    "hexahedron": (12, list(range(8))),
    "wedge": (13, [0, 3, 1, 4, 7, 5]),
    "pyramid": (14, [0, 1, 2, 3, 4]),
}


class Move(CommandTest):
    def move(self, cell, motion, output="out.vtu"):
        points = CUBE if max(cell[1]) > 3 else CUBE[:4]
        self.write("mesh.vtu", vtu.grid(vtu.piece(points, [cell])))
        self.write_table("u.csv", "x,y,z,u_x,u_y,u_z", [(*point, *motion(*point)) for point in points])
        run = self.map("--move", "u", "--report", "r.json", source="u.csv", target="mesh.vtu", output=output)
        return run.stderr, json.loads(self.read("r.json"))["cell_quality"]

    def test_a_shear_moves_the_points_and_lowers_the_quality(self):
        text, quality = self.move(CELLS["hexahedron"], lambda x, y, z: (y, 0, 2))
        self.assert_close(
            *vtu.load(self.folder / "out.vtu")["Points"].values(), [v for x, y, z in CUBE for v in (x + y, y, z + 2)]
        )
        self.assert_close([quality["before"], quality["after"]], [1, 0.5**0.5])
        self.assertIn("1.000 before the motion and 0.707 after", text)
        self.assertNotIn("warning", text)

    def test_every_type_keeps_its_quality_in_a_turn_and_folds_in_a_mirror(self):
        for name, cell in CELLS.items():
            with self.subTest(name):
                _, quality = self.move(cell, lambda x, y, z: (-2 * x, -2 * y, 0))
                self.assertGreater(quality["before"], 0.3)
                self.assert_close([quality["after"], quality["folded_cells"]], [quality["before"], 0])
                text, quality = self.move(cell, lambda x, y, z: (-2 * x, 0, 0))
                self.assertEqual(quality["folded_cells"], 1)
                self.assertIn("warning: the motion folds 1 cell", text)

    def test_a_surface_may_turn_over(self):
        _, quality = self.move(CELLS["quadrilateral"], lambda x, y, z: (-1.8 * x, 0, 0.6 * x))
        self.assert_close([quality["after"]], [1])

    def test_a_mesh_that_is_moved_in_place_is_kept(self):
        text, _ = self.move(CELLS["quadrilateral"], lambda x, y, z: (1, 0, 0), output="mesh.vtu")
        self.assertIn("The old file is kept", text)

    def test_a_table_is_moved_too(self):
        self.map("--move", "v", "--field", "f")
        self.assert_close(self.read_table("out.csv")["y"], [2, 0.5, 3.5])

    def test_the_motion_is_in_the_targets_unit(self):
        """The source is in metres, and the target in millimetres."""
        self.write_table("mm.csv", "x,y", [(250, 500)])
        for scale in "source-scale=1000", "target-scale=0.001":
            self.map("--move", "v", "--field", "f", "--set", scale, target="mm.csv")
            table = self.read_table("out.csv")
            self.assert_close(table["x"] + table["y"] + table["v_y"] + table["f"], [1000, 2000, 1500, 1])

    def test_a_rotation_has_no_unit(self):
        self.write_table("beam.csv", "x,y,u_x,u_y,u_z", [(x, 0, 0, 0.1 + 0.01 * x, 0.01) for x in (0, 0.5, 1)])
        self.write_table("mm.csv", "x,y", [(500, 200)])
        config = "offsets: rigid-with-rotations\nsource-scale: 1000\n"
        self.map("--move", "u", source="beam.csv", target="mm.csv", config=config)
        table = self.read_table("out.csv")
        self.assert_close(table["x"] + table["y"], [498, 305])

    def test_what_is_no_displacement_is_refused(self):
        self.assertIn("2 or 3 components", self.map("--move", "f", status=2).stderr)
        self.assertIn("no point field", self.map("--move", "w", status=2).stderr)
        self.assertIn("consistent", self.map("--move", "v", "--constraint", "conservative", status=2).stderr)
