"""`rbfmap map` with fields that the source has on its cells."""

import json

import vtu
from harness import NEAREST, SITES, CommandTest, linear


def squares(count, point_data=""):
    """The unit square in count x count cells, with the linear field p on them."""
    points = [(i / count, j / count, 0) for j in range(count + 1) for i in range(count + 1)]
    corners = [j * (count + 1) + i for j in range(count) for i in range(count)]
    cells = [(9, [c, c + 1, c + count + 2, c + count + 1]) for c in corners]
    values = [linear(points[c][0] + 0.5 / count, points[c][1] + 0.5 / count)[0] for c in corners]
    return vtu.grid(vtu.piece(points, cells, point_data, vtu.array("p", values)))


class CellFields(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("fine.vtu", squares(4, vtu.array("f", [5] * 25)))
        self.write("coarse.vtu", squares(2).replace('"p"', '"exact"'))

    def map_to_cells(self, *arguments, **options):
        self.map(*arguments, source="fine.vtu", target="coarse.vtu", output="out.vtu", **options)
        return vtu.load(self.folder / "out.vtu")

    def test_go_from_centres_to_centres(self):
        mesh = self.map_to_cells("--field", "p")
        self.assert_close(mesh["CellData"]["p"], mesh["CellData"]["exact"])
        self.assertEqual(mesh["PointData"], {})

    def test_go_to_points_where_there_are_no_cells(self):
        self.map("--field", "p", source="fine.vtu")
        self.assert_close(self.read_table("out.csv")["p"], [linear(*site)[0] for site in SITES])
        run = self.map("--field", "p", source="fine.vtu", target="coarse.vtu")
        self.assertIn("mapped to the points of coarse.vtu", run.stderr)
        table = self.read_table("out.csv")
        self.assert_close(table["p"], [linear(x, y)[0] for x, y in zip(table["x"], table["y"], strict=True)])

    def test_are_mapped_by_name_or_where_there_are_no_others(self):
        mesh = self.map_to_cells()
        self.assertEqual((list(mesh["PointData"]), list(mesh["CellData"])), (["f"], ["exact"]))
        self.map(source="coarse.vtu")
        self.assertIn("exact", self.read_table("out.csv"))

    def test_a_conservative_mapping_keeps_the_sum(self):
        mesh = self.map_to_cells("--field", "p", config="constraint: conservative")
        self.assert_close([sum(mesh["CellData"]["p"])], [16 * linear(0.5, 0.5)[0]])

    def test_a_point_field_of_the_same_name_goes_along(self):
        self.write("fine.vtu", squares(4, vtu.array("p", [5] * 25)))
        both = ("--field", "p", "--field", "cell:p")
        mesh = self.map_to_cells(*both, "--report", "report.json")
        self.assert_close(mesh["PointData"]["p"], [5] * 9)
        self.assert_close(mesh["CellData"]["p"], mesh["CellData"]["exact"])
        report = json.loads(self.read("report.json"))
        self.assertEqual((report["source_vertices"], report["cell_mapping"]["source_vertices"]), (25, 16))
        self.assertIn("would both go", self.map(*both, source="fine.vtu", status=2).stderr)
        self.assertIn("one matrix", self.map(*both, "--matrix", "h.mtx", source="fine.vtu", status=2).stderr)

    def test_the_centre_of_a_polyhedron_counts_each_point_once(self):
        head = "# vtk DataFile Version 4.2\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 5 int\n"
        faces = "5 4 0 1 2 3 3 0 1 4 3 1 2 4 3 2 3 4 3 3 0 4"
        self.write("target.vtk", f"{head}0 0 0 1 0 0 1 1 0 0 1 0 0 0 0\nCELLS 1 23\n22 {faces}\nCELL_TYPES 1\n42\n")
        self.map("--field", "p", source="fine.vtu", target="target.vtk", output="out.vtu")
        self.assert_close(vtu.load(self.folder / "out.vtu")["CellData"]["p"], [linear(0.4, 0.4)[0]])

    def test_what_has_no_meaning_is_refused(self):
        run = self.map("--field", "p", source="fine.vtu", config="constraint: scaled-consistent-volume", status=1)
        self.assertIn("target.csv has no surface cells", run.stderr)
        self.write("in.vtu", vtu.grid(vtu.piece([(0, 0, 0)], [(0, [])], cell_data=vtu.array("p", [1]))))
        self.assertIn("no centre", self.map("--field", "p", source="in.vtu", config=NEAREST, status=1).stderr)
