"""The NPY reader and writer against NumPy."""

import io
import itertools
import struct
import sys
import unittest

from harness import TableTest

try:
    import numpy as np
except ImportError:
    print("Skipped: NumPy is not installed.")
    sys.exit(77)

TYPES = ["f8", "f4", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
XY = [("x", "f8"), ("y", "f8")]


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(text)) + text.encode() + data


def announcing(descr, shape, data=b""):
    return with_header(f"{{'descr': {descr!r}, 'fortran_order': False, 'shape': {shape}}}", data)


class NpyTest(TableTest):
    def copy(self, content, warning=None):
        return np.load(io.BytesIO(self.convert(content, "a.npy", "b.npy", warning)), max_header_size=1 << 20)

    def as_csv(self, array, warning=None):
        return self.convert(saved(array), "a.npy", "b.csv", warning).decode()

    def test_plain_arrays_are_points(self):
        for code, byte_order, order, width in itertools.product(TYPES, "<>", "CF", [2, 3]):
            with self.subTest(type=byte_order + code, order=order, width=width):
                points = (np.arange(4 * width).reshape(4, width) * 2.75).astype(byte_order + code, order=order)
                copy = self.copy(saved(points))
                self.assertEqual(copy.dtype, np.float64)
                np.testing.assert_array_equal(copy, points)

    def test_every_version_and_any_name(self):
        cases = [(1, "température"), (2, "é\xa0'\"\\\n\t"), (3, "Δp 温度 🌡"), (1, "it's")]
        for version, name in cases:
            with self.subTest(name):
                array = np.array([(1, 2, 3)], [*XY, (name, "f8")])
                copy = self.copy(saved(array, (version, 0)))
                self.assertEqual(copy.dtype, array.dtype)
                np.testing.assert_array_equal(self.copy((self.folder / "b.npy").read_bytes()), array)

    def test_fields_keep_their_types_and_extreme_values(self):
        for byte_order, align in itertools.product("<>", [False, True]):
            members = [*XY, *((code, byte_order + code, (2,)) for code in reversed(TYPES))]
            array = np.zeros(5000, np.dtype(members, align=align))
            array["x"] = np.arange(len(array))
            for code in TYPES:
                limits = np.finfo(code) if code[0] == "f" else np.iinfo(code)
                array[code][::7] = limits.min, limits.max
            array["f4"][1] = np.nan, np.inf
            copy = self.copy(saved(array))
            for name in array.dtype.names:
                self.assertEqual(copy[name].dtype, array[name].dtype.newbyteorder("="))
                np.testing.assert_array_equal(copy[name], array[name])

    def test_names_mean_what_they_do_in_csv(self):
        array = np.rec.fromarrays([[1.5], [2], [3], [4], [5.5], [True]], names="v_y,Z,Y,X,v_x,wet")
        self.assertEqual(self.as_csv(array), "x,y,z,v_x,v_y,wet\n4,3,2,5.5,1.5,1\n")
        array = np.array([([1, 2], [[3, 4], [5, 6]])], [("points", "f4", 2), (("a title", "t"), "f8", (2, 2))])
        self.assertEqual(self.as_csv(array), "x,y,t_0,t_1,t_2,t_3\n1,2,3,4,5,6\n")

    def test_other_members_are_left_out_with_a_warning(self):
        for code in ["U3", "S5", "c16", "M8[ns]", "f2"]:
            array = np.zeros(2, [("other", code), *XY])
            array["y"] = 1, 2
            self.assertEqual(self.as_csv(array, '"other" is left out'), "x,y\n0,1\n0,2\n")

    def test_edge_cases(self):
        self.assertEqual(self.copy(saved(np.zeros((0, 3)))).shape, (0, 3))
        self.assertEqual(self.copy(saved(np.eye(2)) * 2, "after the first array").shape, (2, 2))
        np.testing.assert_array_equal(self.copy(announcing("<f8", "(2L, 2L)", np.eye(2).tobytes())), np.eye(2))
        wide = np.ones(2, [*XY, *((f"field {i}", "f4") for i in range(4000))])  # needs version 2
        np.testing.assert_array_equal(self.copy(saved(wide, (2, 0))), wide)

    def test_what_is_ambiguous_or_no_table_is_refused(self):
        for array, part in [
            (np.zeros((5, 4)), "the shape (5, 4) does not tell"),
            (np.zeros(6), "the shape (6)"),
            (np.zeros((2, 2, 3)), "the shape (2, 2, 3)"),
            (np.zeros((2, 2), XY), "ravel"),
            (np.zeros((2, 2), complex), "<c16"),
            (np.zeros((2, 2), object), "pickles are never read"),
            (np.zeros(2, [*XY, ("o", object)]), "pickles are never read"),
            (np.zeros(2, [*XY, ("inner", XY)]), "fields of its own"),
            (np.zeros(2, [("a", "f8"), ("b", "f8")]), "no column x or y"),
            (np.zeros(2, [*XY, ("z", "f8", 3)]), "one number per point"),
            (np.zeros(2, [*XY, ("v_x", "f8"), ("v_y", "U2")]), "one number per point"),
        ]:
            with self.subTest(part):
                self.assert_refused(saved(array), "a.npy", "a.npy: ", part)

    def test_damage_is_refused(self):
        whole = saved(np.eye(3))
        for size in range(6, len(whole), 7):
            self.assert_refused(whole[:size], "a.npy", "truncated")
        for content, part in [
            (b"PK\3\4", "no NPY file"),
            (b"\x93NUMPY\4\0", "version 4"),
            (b"\x93NUMPY\2\0\xff\xff\xff\xff", "limit of 1 MiB"),
            (announcing("<f8", (1 << 61, 2), bytes(16)), "only 16 bytes follow"),
            (announcing("<f8", (-1, 2)), 'holds "-1"'),
            (announcing([("x", "<f8"), ("y", "<f8"), ("t", "<f8", (1 << 32, 1 << 32))], (0,)), "the limit"),
            (with_header("{'descr': [(x, '<f8')], 'fortran_order': False, 'shape': (0,)}"), "not in quotes"),
            (with_header("(" * 100000), "levels of nesting"),
            (with_header("{'descr': '<f8'}"), "shape is missing"),
            (with_header("{'descr': open('a')}"), "no comma"),
        ]:
            with self.subTest(part):
                self.assert_refused(content, "a.npy", part)


if __name__ == "__main__":
    unittest.main()
