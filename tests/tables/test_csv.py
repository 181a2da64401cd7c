"""CSV as people save it gives what the clean file gives, or a message with the cause and the line."""

import csv
import unittest

from harness import TableTest

CLEAN = "x,y,z,p,v_x,v_y\n0.5,1,-2,0.001,3,4.25\n1.5,0,7,-1500,5,6\n"
HEADER, *ROWS = CLEAN.splitlines()
BODY = "\n".join(ROWS) + "\n"


def dialect(separator, mark="."):
    return CLEAN.replace(",", separator).replace(".", mark)


def with_column(name, *entries):
    return "".join(f"{entry},{line}\n" for entry, line in zip([name, *entries], [HEADER, *ROWS], strict=True))


class CsvTest(TableTest):
    def assert_reads(self, content, expected=CLEAN, warning=None):
        with self.subTest(content[:200]):
            self.assertEqual(self.convert(content, "a.csv", "b.csv", warning).decode(), expected)

    def assert_all_refused(self, cases):
        for content, line, part in cases:
            with self.subTest(content[:200]):
                self.assert_refused(content, "a.csv", f"a.csv:{line}: ", part)

    def test_encodings_and_line_ends(self):
        for encoding in ["utf-8", "utf-16-le", "utf-16-be"]:
            for end in ["\n", "\r\n", "\r"]:
                text = CLEAN.replace("p", "Δ🌡")
                self.assert_reads(("\ufeff" + text.replace("\n", end)).encode(encoding), text)

    def test_separators_and_decimal_marks(self):
        for separator in [";", " ; ", "\t", "\t\t", " ", "   ", " \t"]:
            for mark in ".,":
                self.assert_reads(dialect(separator, mark))
                self.assert_reads(dialect(separator, mark).replace("\n", separator + "\n"))
        self.assert_reads(CLEAN.replace("\n", ",,\n"))
        self.assert_reads("sep=;\n" + dialect(";", ","))
        self.assert_reads("".join(f'"{line}"\n' for line in dialect('","', ",").splitlines()))
        self.assert_reads(HEADER + "\n" + BODY.replace(",", "  "))
        self.assert_reads("# " + HEADER.replace(",", " ") + "\n" + BODY)
        self.assert_reads("x;y\n1,250;2\n", "x,y\n1.25,2\n")
        self.assert_reads("x\ty\twall shear\n1\t2\t3\n", "x,y,wall shear\n1,2,3\n")
        self.assert_reads('x y "wall shear"\n1 2 3\n', "x,y,wall shear\n1,2,3\n")

    def test_names_of_coordinates_and_components(self):
        for header in [
            '"X","Y","Z","p","v_X","v_Y"',
            '"Points:0","Points:1","Points:2","p","v:0","v:1"',
            "POINTS:0,POINTS:1,POINTS:2,p,v_x,v_y",
            "Points_0,Points_1,Points_2,p,v_0,v_1",
            "X [ m ], Y [ m ], Z [ m ], p, v_x, v_y",
            "x (mm),y (mm),z (mm),p,v_x,v_y",
            "x-coordinate,y-coordinate,z-coordinate,p,v_x,v_y",
            "CoordinateX,CoordinateY,CoordinateZ,p,v_x,v_y",
        ]:
            self.assert_reads(f"{header}\n{BODY}")
        paraview = '"Velocity:0","Velocity:1","Velocity:2","Points:0","Points:1","Points:2"\n1,2,3,4,5,6\n'
        self.assert_reads(paraview, "x,y,z,Velocity_x,Velocity_y,Velocity_z\n4,5,6,1,2,3\n")

    def test_beside_x_and_y_numbered_columns_are_scalars(self):
        for text in ["x,y,v:0,v:1\n1,2,3,4\n", "x,y,t_0,t_1,t_2\n1,2,3,4,5\n"]:
            self.assert_reads(text, text)
        self.assert_reads("x,y,Points:0\n1,2,3\n", "x,y,Points:0\n1,2,3\n", "only a field")

    def test_titles_comments_and_empty_rows(self):
        for title in ["Blade, run 3 of 5", "Pressure over x and y", "# x, y in m\n# 1 2 3", '5" pipe', "2", "t,0.5,,,"]:
            self.assert_reads(f"{title}\n\n{CLEAN}")
            self.assert_reads(f"{title}\n;;;\n{dialect(';', ',')}")
            self.assert_reads(f"{title}\n# {dialect(' ')}")
        self.assert_reads("% Model: blade\n% " + dialect("  "))
        self.assert_reads(f'{HEADER}\n# x and y in m\n{ROWS[0]}\n,,\n"",""\n#{ROWS[0]}\n \t\n{ROWS[1]}\n# it"s all\n')

    def test_no_header(self):
        for text in ["1.5,2,3\n4,5,6", "1,5;2;3\n4;5;6", " 1.5  2  3\n 4  5  6", "# my own points\n1.5 2 3\n4 5 6"]:
            self.assert_reads(text, "x,y,z\n1.5,2,3\n4,5,6\n", "taken as x, y and z")
        self.assert_reads("Probes\n1,2\n", "x,y\n1,2\n", "from line 2 on are taken as x and y")

    def test_fortran_exponents(self):
        self.assert_reads(CLEAN.replace("0.001", "1.0D-3").replace("-1500", "-.15d+04"))
        self.assert_reads("x;y\n1,0D-3;0,25-100\n", "x,y\n0.001,2.5e-101\n")

    def test_columns_without_numbers_or_a_name_are_no_fields_and_are_kept(self):
        for name, entries, warning in (
            ("zone", ['"hub, ""in"""', "tip"], '"zone" is left out'),
            ("day", ["2020-01-01", "2020-100"], '"2020-01-01" on line 2'),
            ("label", ["#1", "#2"], '"label" is left out'),
            ("notes", ["", ""], "holds nothing"),
            ("", ["0", "1"], "first column is left out"),
        ):
            written = self.convert(with_column(name, *entries), "a.csv", "b.csv", warning).decode()
            given = csv.reader(with_column(name, *entries).splitlines())
            self.assertEqual(
                list(csv.reader(written.splitlines())), [[*row[1:], row[0]] if name else row for row in given]
            )

    def test_what_is_ambiguous_is_refused_with_its_line(self):
        self.assert_all_refused(
            [
                ("\n1,2,3,4\n", 2, "which of the 4 columns"),
                ("Title\nlon,lat,T\n1,2,3\n", 2, "lacks the column x or y"),
                ("# r,phi\n1,2\n", 1, "lacks the column x or y"),
                ("1,2x\n3,4,5\n", 1, "lacks the column x or y"),
                ("1,2,wall\n3,4,wall\n", 1, "lacks the column x or y"),
                ("x (m),y (mm)\n1,2\n", 1, "lacks the column x or y"),
                ("x (m),y (m),z (mm)\n1,2,3\n", 1, "may be a coordinate"),
                ("Points:0,Points:1,z\n1,2,3\n", 1, "may be a coordinate"),
                ("x,y\ny,x\n1,2\n", 2, "not a number"),
                ("1,2\nx,y\n3,4\n", 2, "not a number"),
                ("x,y\nm,m\n1,2\n", 2, "not a number"),
                ("x,y,f\n1,2,NA\n1,2,3\n", 2, '"NA" in column "f"'),
                ("x,y,f\n1,2,3\n\n1,2,\n", 4, '"" in column "f"'),
                ("x,y\n1,2\n#N/A,2\n", 3, "not a number"),
                ("x,y,v_x,v_y\n1,2,3,none\n", 2, "not a number"),
                ("x\ty\tf\n1\t2\t3\n1\t\t3\n", 3, '"" in column "y"'),
                ("x y f\n1 2 3\n1 3\n", 3, "the row has 2 entries, but line 1 has 3"),
                ("x,y\n1,5,2,5\n", 2, "decimal comma"),
                ("x;y\n1,5;2\n1.000;2\n", 3, "one decimal mark"),
                ("x;y\n1.000,5;2\n", 2, "not a number"),
                ("x\ty\n1\t2\n1,250\t2\n", 3, "group thousands"),
                ('x,y\n"1,250",2\n', 2, "group thousands"),
            ]
        )

    def test_limits(self):
        self.assert_reads("note\n" * 999 + CLEAN)
        self.assert_all_refused(
            [("note\n" * 2000 + CLEAN, 1, "first 1000 lines"), ("x,y\n" + "1," * 2000000, 2, "1000000 entries")]
        )
        wide = ",".join(["x,y", *(f"t_{i}" for i in range(50000)), *(f"t_a{i}" for i in range(50000))]) + "\n"
        self.assert_reads(wide, wide)

    def test_names_stay_text_and_come_back(self):
        names = ["=1+1", "+a", "-b", "@SUM(A1)", " =c", "\t=d", "e;=f", 'g,"h"', "it's", "'i", "''=j", "#k", "1e3"]
        quoted = ",".join('"' + name.replace('"', '""') + '"' for name in names)
        written = self.convert(f"x,y,{quoted}\n", "a.csv", "b.csv").decode()
        cells = next(csv.reader([written]))[2:]
        self.assertEqual(cells, ["'" + name for name in names[:6]] + names[6:])
        self.assertIn('"e;=f"', written)
        self.assert_reads(written, written)
        self.assertIn(b"('=1+1', ", self.convert(written, "a.csv", "b.npy"))


if __name__ == "__main__":
    unittest.main()
