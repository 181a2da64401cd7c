"""Exodus's side sets and variables, in files that are written here with netCDF."""

import numpy as np
from harness import main, require
from mesh_case import MeshCase, areas, cells_of

import rbfmap

netcdf_file = require("scipy.io").netcdf_file

SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]
QUAD_EDGES = [[1, 2], [2, 3], [3, 4], [4, 1]]
TRIANGLE_EDGES = [[1, 2], [2, 3], [3, 1]]


class Exodus(MeshCase):
    def write(self, kind, points, dimensions, sides=(1,), variables=(), starts_with_x=False):
        """One element of all points, whose side set n is its side n. Variable k has the value k."""
        path = self.folder / "a.e"
        with netcdf_file(path, "w") as file:
            file.api_version = file.version = np.float32(5.1)
            file.floating_point_word_size, file.file_size, file.title = np.int32(8), np.int32(1), "one element"
            sizes = {"time_step": None, "len_string": 33, "len_name": 33, "num_dim": dimensions, "num_elem": 1}
            sizes |= {"num_nodes": len(points), "num_nod_per_el1": len(points), "num_el_blk": 1, "num_el_in_blk1": 1}
            sizes |= {"num_side_sets": len(sides)} | {f"num_side_ss{n + 1}": 1 for n in range(len(sides))}
            for name, size in (sizes | ({"num_nod_var": len(variables)} if variables else {})).items():
                file.createDimension(name, size)

            def put(name, code, shape, values):
                variable = file.createVariable(name, code, shape.split())
                variable[:] = values
                return variable

            if not starts_with_x:
                put("padding", "i", "len_name len_name", 0)  # SciPy puts the largest variable first
            for axis, values in zip("xyz"[:dimensions], [*np.transpose(points), 0], strict=False):
                put(f"coord{axis}", "d", "num_nodes", values)
            put("connect1", "i", "num_el_in_blk1 num_nod_per_el1", np.arange(len(points)) + 1).elem_type = kind
            for prefix, count, numbers in ("eb", "num_el_blk", 1), ("ss", "num_side_sets", sides):
                put(f"{prefix}_prop1", "i", count, numbers).name = "ID"
                put(f"{prefix}_status", "i", count, 1)
            for n, side in enumerate(sides, 1):
                put(f"elem_ss{n}", "i", f"num_side_ss{n}", 1)
                put(f"side_ss{n}", "i", f"num_side_ss{n}", side)
            put("time_whole", "d", "time_step", [0.0])
            if variables:
                put("name_nod_var", "c", "num_nod_var len_name", np.array(variables, "S33")[:, None].view("S1"))
            for k in range(len(variables)):
                put(f"vals_nod_var{k + 1}", "d", "time_step num_nodes", np.full((1, len(points)), k))
        return path

    def read_file(self, path, **keywords):
        try:
            return rbfmap.read(path, **keywords)
        except rbfmap.FileError as error:
            if "libexodusii-dev" in str(error):
                self.skipTest(str(error))
            raise

    def test_sides_are_numbered_by_the_type(self):
        curve = [[0, 0], [2, 0], [1, 0.2]]
        for kind, points, dimensions, sides in (
            ("QUAD4", SQUARE, (2, 3), QUAD_EDGES),
            ("SHELL4", SQUARE, (2, 3), [[1, 2, 3, 4], [1, 4, 3, 2], *QUAD_EDGES]),
            ("TRI3", SQUARE[:3], (2,), TRIANGLE_EDGES),
            ("TRI3", SQUARE[:3], (3,), [[1, 2, 3], [1, 3, 2], *TRIANGLE_EDGES]),
            ("TRISHELL3", SQUARE[:3], (2, 3), [[1, 2, 3], [1, 3, 2], *TRIANGLE_EDGES]),
            ("BEAM2", SQUARE[:2], (2, 3), [[1, 2], [2, 1]]),
            ("SHELL2", SQUARE[:2], (2,), [[1, 2], [2, 1]]),
            ("SHELL3", curve, (2,), [[1, 2, 3], [2, 1, 3]]),
            ("BAR2", SQUARE[:2], (2, 3), [[1], [2]]),
            ("TRUSS2", SQUARE[:2], (3,), [[1], [2]]),
            ("EDGE3", curve, (2, 3), [[1], [2]]),
        ):
            for dimension in dimensions:
                path = self.write(kind, points, dimension, [*range(1, len(sides) + 1), 7])
                for side, nodes in enumerate(sides, 1):
                    with self.subTest((kind, dimension, side)):
                        part = self.read_file(path, parts=f"surface_{side}")
                        self.assertEqual([part.point_fields["node_id"][c].tolist() for c in cells_of(part)], [nodes])
                with self.assertRaisesRegex(rbfmap.FileError, "does not exist"):
                    self.read_file(path, parts="surface_7")

    def test_a_bricks_sides_face_outward(self):
        path = self.write("HEX8", [[*corner, z] for z in (0, 1) for corner in SQUARE], 3, range(1, 7))
        normals = [areas(self.read_file(path, parts=f"surface_{side}"))[0] for side in range(1, 7)]
        self.assert_close(normals, [[0, -1, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, 0, -1], [0, 0, 1]])

    def test_a_coordinate_that_the_library_skips_is_never_zero(self):
        try:
            self.assert_close(self.read_file(self.write("QUAD4", SQUARE, 2, starts_with_x=True)).points[:, :2], SQUARE)
        except rbfmap.FileError as error:
            self.assertIn("coordinates", str(error))

    def fields_of(self, *names):
        fields = self.read_file(self.write("QUAD4", SQUARE, 3, variables=names)).point_fields
        return {name: values[0].tolist() for name, values in fields.items() if name != "node_id"}

    def test_a_vectors_components_are_joined_wherever_they_stand(self):
        for stem in "disp_", "Velocity", "VELOCITY", "flux", "FLUX", "heat_flux_":
            x, y, z = (stem + axis for axis in ("xyz" if stem.islower() else "XYZ"))
            self.assertEqual(self.fields_of(y, x, "p", z), {stem.rstrip("_"): [1, 0, 3], "p": 2})

    def test_a_tensors_components_stay_apart(self):
        for names in (
            "ReynoldsStressXX ReynoldsStressXY ReynoldsStressXZ ReynoldsStressYY ReynoldsStressYZ ReynoldsStressZZ",
            "ReynoldsStressXX ReynoldsStressXY ReynoldsStressXZ",
            "stress_xx stress_xy",
            "grad_x_x grad_x_y grad_y_x grad_y_y",
            "SIGXX SIGXY SIGYY",
            "fxx fxy fxz fyx fyy fyz fzx fzy fzz",
        ):
            self.assertEqual(self.fields_of(*names.split()), {name: k for k, name in enumerate(names.split())})


if __name__ == "__main__":
    main()
