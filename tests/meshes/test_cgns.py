"""CGNS's solutions, in a file that its library writes."""

import ctypes
import ctypes.util

import numpy as np
from harness import main, skip
from mesh_case import MeshCase

import rbfmap

WRITE, STRUCTURED, DOUBLE, VERTEX = 1, 2, 4, 2
LIBRARY = ctypes.util.find_library("cgns") or skip("the CGNS library is not installed")


class Solutions(MeshCase):
    def write(self, names):
        """A square, on which field k has the value k."""
        library, file, index = ctypes.CDLL(LIBRARY), ctypes.c_int(), ctypes.byref(ctypes.c_int())
        self.assertEqual(library.cg_open(bytes(self.folder / "a.cgns"), WRITE, ctypes.byref(file)), 0)
        bits = ctypes.c_int()
        library.cg_precision(file, ctypes.byref(bits))
        sizes = np.array([2, 2, 1, 1, 0, 0], np.int64 if bits.value == 64 else np.int32)
        calls = [
            ("base", b"base", 2, 2),
            ("zone", 1, b"zone", sizes.ctypes, STRUCTURED),
            ("sol", 1, 1, b"flow", VERTEX),
        ]
        for name, values in (b"CoordinateX", [0.0, 1, 0, 1]), (b"CoordinateY", [0.0, 0, 1, 1]):
            calls.append(("coord", 1, 1, DOUBLE, name, np.array(values).ctypes))
        calls += [
            ("field", 1, 1, 1, DOUBLE, name.encode(), np.full(4, float(k)).ctypes) for k, name in enumerate(names)
        ]
        for kind, *arguments in calls:
            self.assertEqual(getattr(library, f"cg_{kind}_write")(file, *arguments, index), 0)
        library.cg_close(file)
        return self.folder / "a.cgns"

    def test_vectors_are_joined_and_tensors_are_not(self):
        tensor = [f"ReynoldsStress{axes}" for axes in ("XX", "XY", "XZ", "YY", "YZ", "ZZ")]
        try:
            fields = rbfmap.read(self.write([*tensor, "VelocityX", "VelocityY", "Pressure", "VelocityZ"])).point_fields
        except rbfmap.FileError as error:
            if "libcgns-dev" not in str(error):
                raise
            self.skipTest(str(error))
        expected = {name: k for k, name in enumerate(tensor)} | {"Velocity": [6, 7, 9], "Pressure": 8}
        self.assertEqual({name: values[0].tolist() for name, values in fields.items()}, expected)


if __name__ == "__main__":
    main()
