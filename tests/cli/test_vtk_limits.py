"""Damaged VTK files are refused with their cause, and without the memory that they ask for."""

import os
import resource
import zlib

import vtu
from harness import CommandTest
from test_vtk_files import ENCODINGS, TRIANGLE

SOUND = vtu.grid(vtu.piece(TRIANGLE, [(5, [0, 1, 2])], vtu.array("f", [1, 2, 3])))
BINARY = b"# vtk DataFile Version 4.2\n\nBINARY\nDATASET POLYDATA\n"


class Limits(CommandTest):
    def check_refused(self, content, part, name="in.vtu"):
        self.write(name, content)
        self.assertIn(part, self.map(source=name, status=1).stderr)
        most_kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        self.assertLess(most_kilobytes, 500_000)

    def test_truncated_files(self):
        for file in [*ENCODINGS.glob("*.vt[up]"), *ENCODINGS.glob("*binary*.vtk")]:
            content = file.read_bytes()
            for size in (len(content) // 5, len(content) * 4 // 5, len(content) - 5):
                with self.subTest(file.name, size=size):
                    self.check_refused(content[:size], f"error: in{file.suffix}:", f"in{file.suffix}")

    def test_counts_that_the_file_cannot_hold(self):
        for count in (10**8, 2**64 // 3 + 1, 2**64 - 1):
            self.check_refused(
                SOUND.replace('Points="3"', f'Points="{count}"'), f"needs {count if count > 10**8 else 3 * count}"
            )
            self.check_refused(SOUND.replace('Cells="1"', f'Cells="{count}"'), f"needs {count}")
            self.check_refused(BINARY + b"POINTS %d double\n" % count + bytes(48), "bytes follow", "in.vtk")
        self.check_refused(vtu.appended(10**8, [24 * 10**8], bytes(24)), "at most 24 follow")
        self.check_refused(vtu.appended(1, [2**63], bytes(24)), "but needs 24")
        self.check_refused(BINARY + b"FIELD f 1\ns 1 1 string\n\x3f" + b"\xff" * 9, "bytes follow", "in.vtk")

    def test_compressed_sizes_that_the_file_cannot_hold(self):
        block, huge = zlib.compress(bytes(24)), 24 * 8 * 10**7
        for compressor in ("ZLib", "LZ4"):
            for count, header, payload, part in [
                (1, [2**61, 24, 0], block, "is longer than"),
                (1, [1, 24, 0, 2**64 - 1], block, "more compressed bytes"),
                (huge // 24, [1, huge, 0, len(block)], block, "cannot hold"),
                (2, [1, 48, 0, len(block)], block, "damaged"),
                (huge // 24, [1, huge, 0, huge // 250], block + bytes(huge // 250), "damaged"),
            ]:
                with self.subTest(compressor, header=header):
                    self.check_refused(vtu.appended(count, header, payload, vtu.ZLIB.replace("ZLib", compressor)), part)
        self.check_refused(vtu.appended(1, [1, 24, 0, 1], b"0", 'compressor="zip"'), '"zip" is unknown')

    def test_arrays_that_multiply_the_data(self):
        array = '<DataArray type="Float64" Name="{}" NumberOfComponents="3" format="appended" offset="{}"/>'
        for offset, part in ((0, "overlap"), (10**6, "has the offset 1000000")):
            arrays = "".join(array.format(i, offset) for i in range(9))
            self.check_refused(vtu.appended(1000, [24000], bytes(24000), point_data=arrays), part)
        many = "".join(vtu.array(i, []) for i in range(10001))
        self.check_refused(vtu.grid(vtu.piece([], point_data=many)), "more than 10000 arrays")

    def test_nesting_and_entities(self):
        self.check_refused("<VTKFile>" + "<a>" * 10**6, "more than 100 deep")
        self.check_refused('<!DOCTYPE VTKFile [<!ENTITY a "b">]>' + SOUND, "DOCTYPE")

    def test_lists_of_pieces(self):
        self.write("a.vtu", SOUND)
        self.write("back.vtu", vtu.parallel("in.pvtu"))
        os.mkfifo(self.folder / "pipe.vtu")
        for sources, part in {
            ("in.pvtu",): "lists pieces itself",
            ("a.vtu", "back.vtu"): "lists pieces itself",
            ("a.vtu", "./a.vtu"): "listed twice",
            ("absent.vtu",): 'cannot read the piece "absent.vtu"',
            ("pipe.vtu",): "no regular file",
            ("",): "no Source",
        }.items():
            self.check_refused(vtu.parallel(*sources), part, "in.pvtu")

    def test_inconsistent_content(self):
        for old, new, part in [
            (">0 1 2<", ">0 1 3<", "cell 0 uses point 3"),
            (">3<", ">-3<", "does not rise"),
            (">5<", ">261<", "261 is not a VTK cell type"),
            (">5<", ">42<", 'no array "faceoffsets"'),
            (">1 2 3<", ">1 2 3 4<", '"f" has 4 values, but needs 3'),
            (">1 2 3<", ">1\n2,5 3<", 'in.vtu:8: expected a number as value 2 of the array "f", but found "2,5"'),
            ('ascii">1 2 3<', 'binary">GAAAAAAA!AAA' + "A" * 40 + "<", "damaged"),
            ("</PointData>", vtu.array("f", [1, 2, 3]) + "</PointData>", 'two arrays "f"'),
            ('"UnstructuredGrid"', '"HyperTreeGrid"', '"HyperTreeGrid" is not supported'),
            ("<VTKFile", '<VTKFile byte_order="Middle"', "Make it LittleEndian or BigEndian"),
        ]:
            with self.subTest(part):
                self.check_refused(SOUND.replace(old, new), part)

    def test_lines_are_counted_past_long_arrays(self):
        arrays = vtu.array("f", "1\n" * 3000) + vtu.array("g", "1\n" * 2999 + "one")
        self.check_refused(vtu.grid(vtu.piece([(0, 0, 0)] * 3000, point_data=arrays)), "in.vtu:6006: expected a number")
