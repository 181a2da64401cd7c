"""VTK files in every encoding give the same mesh. Those in encodings/ were written by VTK 9.1."""

import base64
import csv
import struct
import zlib
from pathlib import Path

import vtu
from harness import NEAREST, SQUARE_VTK, CommandTest

ENCODINGS = Path(__file__).parent.resolve() / "encodings"
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def expected_rows(name):
    with (ENCODINGS / name).open() as stream:
        return [list(map(float, row)) for row in list(csv.reader(stream))[1:]]


class Encodings(CommandTest):
    def test_all_give_the_expected_points_cells_and_fields(self):
        files = [file for file in ENCODINGS.glob("*.*vt?") if not file.name.startswith("pieces_")]
        self.assertEqual(len(files), 24)
        points, cells = expected_rows("expected_points.csv"), expected_rows("expected_cells.csv")
        for file in files:
            with self.subTest(file.name):
                mesh = vtu.load(self.convert(file))
                data = mesh["PointData"]
                rows = [node - 100 for node in data["NodeId"]]
                self.assertEqual(len(rows), 42 if file.suffix == ".pvtu" else 35)
                self.assertEqual(mesh["Points"]["Points"], [x for row in rows for x in points[row][:3]])
                self.assertEqual(data["Temperature"], [points[row][3] for row in rows])
                self.assertEqual(data["Velocity"], [v for row in rows for v in points[row][4:7]])
                ends, corners = mesh["Cells"]["offsets"], [rows[i] for i in mesh["Cells"]["connectivity"]]
                columns = zip(mesh["Cells"]["types"], [0, *ends], ends, mesh["CellData"]["Pressure"], strict=False)
                actual = [[kind, *(corners[start:end] + [-1])[:4], value] for kind, start, end, value in columns]
                self.assertCountEqual(actual, cells)

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        for name in ("ascii.vtu", "inline_base64_zlib.vtu", "appended_base64.vtu", "legacy51_ascii_metadata.vtk"):
            with self.subTest(name):
                self.write(name, b"\xef\xbb\xbf" + (ENCODINGS / name).read_bytes().replace(b"\n", b"\r\n"))
                self.assertEqual(vtu.load(self.convert(name)), vtu.load(self.convert(ENCODINGS / name)))

    def test_long_text_may_be_wrapped_or_interrupted(self):
        values = [i / 4 for i in range(3000)]
        data = base64.encodebytes(struct.pack("<I3000d", 24000, *values)).decode()
        text = "\n".join(map(str, values))
        arrays = [
            f'<DataArray type="Float64" Name="wrapped" format="binary">{data}</DataArray>',
            vtu.array("comment", text.replace("\n400.0", f"<!-- > {'9 ' * 3000} -->\n400.0")),
            vtu.array("reference", text.replace("\n400.0", "&#32;400.0")),
            vtu.array("key", text + '<InformationKey name="a"><Value>7</Value></InformationKey>\n'),
            vtu.array("fortran", [f"{value:.6E}".replace("E", "D") for value in values]),
        ]
        self.write("in.vtu", vtu.grid(vtu.piece([(0, 0, 0)] * 3000, point_data="".join(arrays))))
        fields = vtu.load(self.convert("in.vtu"))["PointData"]
        self.assertEqual([name for name in fields if fields[name] == values], list(fields))
        self.assertEqual(len(fields), len(arrays))

    def test_data_that_compress_well_are_read(self):
        count, last = 200000, struct.pack("<3d", 1, 2, 3)
        data = bytes(24 * (count - 1)) + last
        for size in (len(data), 1 << 15):
            blocks = [zlib.compress(data[start : start + size]) for start in range(0, len(data), size)]
            header = [len(blocks), size, len(data) % size, *map(len, blocks)]
            self.write("in.vtu", vtu.appended(count, header, b"".join(blocks), vtu.ZLIB))
            self.assertEqual(
                self.convert("in.vtu", "out.csv").read_text(), "x,y,z\n" + "0,0,0\n" * (count - 1) + "1,2,3\n"
            )

    def test_colours_stay_bytes(self):
        head = b"# vtk DataFile Version 3.0\n\nBINARY\nDATASET POLYDATA\nPOINTS 1 float\n" + bytes(12)
        self.write("in.vtk", head + b"\nPOINT_DATA 1\nLOOKUP_TABLE t 1\n\n\n\n\n\nCOLOR_SCALARS c 2\n\x33\xff\n")
        self.assertEqual(vtu.load(self.convert("in.vtk"))["PointData"], {"c": [51, 255]})


class Pieces(CommandTest):
    def test_an_empty_piece_needs_no_fields_and_the_others_need_the_same(self):
        both = vtu.array("f", [1, 2, 3])
        first = vtu.piece(TRIANGLE, [(5, [0, 1, 2])], both + vtu.array("g", [0, 0, 0]))
        self.write("in.vtu", vtu.grid(vtu.piece([]), first, vtu.piece(TRIANGLE, [(3, [2, 0])], both)))
        mesh = vtu.load(self.convert("in.vtu"))
        self.assertEqual(mesh["PointData"], {"f": [1, 2, 3] * 2})
        self.assertEqual(mesh["Cells"]["connectivity"], [0, 1, 2, 5, 3])
        self.assertIn('the array "g" is left out', self.map(source="in.vtu").stderr)

    def test_the_faces_of_polyhedra_are_renumbered(self):
        faces = vtu.array("faces", [1, 3, 2, 1, 0], "Int32") + vtu.array("faceoffsets", [5], "Int32")
        piece = vtu.piece(TRIANGLE, [(42, [0, 1, 2])]).replace("</Cells>", faces + "</Cells>")
        self.write("in.vtu", vtu.grid(piece, piece))
        self.assertEqual(vtu.load(self.convert("in.vtu"))["Cells"]["faces"], [1, 3, 2, 1, 0, 1, 3, 5, 4, 3])

    def test_sums_over_repeated_points_get_a_warning(self):
        config = NEAREST + "constraint: conservative"
        self.assertIn("has 2 pieces", self.map(source=str(ENCODINGS / "pieces.pvtu"), config=config).stderr)


class Writing(CommandTest):
    def test_names_stay_text(self):
        names = {
            "%22/><Piece%20a='&amp;]]>": "\"/><Piece a='&amp;]]>",
            "a%09b%0Ac": "a\tb\nc",
            "%C3%A9%F0%9F%8C%8A": "é🌊",
            "%B0C%00%1B": "°C␀␛",
            "%ED%A0%80": "\xed\xa0\x80",
            "%EF%BF%BF": "\ufffd",
        }
        self.write("in.vtk", SQUARE_VTK + "".join(f"SCALARS {name} int\n1 2 3 4\n" for name in names))
        self.assertEqual(list(vtu.load(self.convert("in.vtk"))["PointData"]), ["f", "id", *names.values()])

    def test_no_digit_is_lost_to_a_narrow_type(self):
        self.write("in.vtk", SQUARE_VTK.replace("3 3 3 3", "0.1 1e300 3 3").replace("7 8", "70000 8"))
        mesh = vtu.load(self.convert("in.vtk"))
        self.assertEqual(mesh["PointData"], {"f": [0.1, 1e300, 3, 3], "id": [9007199254740993, 2, 3, 4]})
        self.assertEqual(mesh["CellData"], {"zone": [70000, 8]})

    def test_points_without_cells_stay_so(self):
        self.assertEqual(vtu.load(self.convert("target.csv"))["Cells"]["types"], [1, 1, 1])
        self.assertIn("CELLS 0 0\n", self.convert("out.vtu", "out.vtk").read_text())

    def test_formats_that_are_only_read_are_refused_first(self):
        for output in ("out.vtp", "out.pvtu"):
            self.assertIn("Write a .vtu file", self.map(source="absent.csv", output=output, status=1).stderr)
