"""The numbers of a study, against values worked out here."""

import math
from math import exp, sin, sqrt

from harness import SITES
from studies import FILES, NEAREST, SPHERE, StudyTest
from test_cell_fields import squares


def franke(x, y, z):
    x, y, z = 9 * x, 9 * y, 9 * z
    return (
        0.75 * exp(-(math.dist((x, y, z), (2, 2, 2)) ** 2) / 4)
        + 0.75 * exp(-((x + 1) ** 2) / 49 - (y + 1) / 10 - (z + 1) / 10)
        + 0.5 * exp(-(math.dist((x, y, z), (7, 3, 5)) ** 2) / 4)
        - 0.2 * exp(-(math.dist((x, y, z), (4, 7, 5)) ** 2))
    )


FUNCTIONS = {
    "franke": franke,
    "eggholder": lambda *p: sum(
        -a * sin(sqrt(abs(a - b - 47))) - (b + 47) * sin(sqrt(abs(a / 2 + b + 47))) for a, b in (p[:2], p[1:])
    ),
    "rosenbrock": lambda x, y, z: 100 * (y - x * x) ** 2 + (x - 1) ** 2 + 100 * (z - y * y) ** 2 + (y - 1) ** 2,
    "linear": lambda x, y, z: 1 + 2 * x - 3 * y + z / 2,
    '{formula: "-x^2 + 2^y^z - x/y/z - 1e-1"}': lambda x, y, z: -(x**2) + 2 ** (y**z) - x / y / z - 0.1,
    '{formula: "--x - -+y ** -2^0 + abs  (z) * 2^-x*3"}': lambda x, y, z: x + 1 / y + abs(z) * 2**-x * 3,
    '{formula: "SIN(pi*x)**2 * max(y, z) + atan2(x, -y)"}': lambda x, y, z: (
        sin(math.pi * x) ** 2 * max(y, z) + math.atan2(x, -y)
    ),
}


class Measures(StudyTest):
    def test_errors_of_every_function(self):
        source = [(0.1, 0.2, 0.3), (0.9, 0.6, 0.7)]
        target = [(0.2, 0.3, 0.25), (0.7, 0.5, 0.6)]
        self.write_table("source.csv", "x,y,z", source)
        self.write_table("target.csv", "x,y,z", target)
        runs = self.runs(f"{FILES}{NEAREST}functions: [{', '.join(FUNCTIONS)}]")
        for run, f in zip(runs, FUNCTIONS.values(), strict=True):
            errors = [f(*a) - f(*b) for a, b in zip(source, target, strict=True)]
            norm = math.hypot(*errors)
            self.assert_close(
                [run[name] for name in ("rms_error", "max_error", "relative_l2_error", "spacing")],
                [
                    norm / sqrt(2),
                    max(map(abs, errors)),
                    norm / math.hypot(*(f(*p) for p in target)),
                    math.dist(*source),
                ],
            )
            self.assertIn('Name="error_magnitude"', (self.folder / "out" / run["error_field"]).read_text("latin-1"))

    def test_vector_field_and_field_without_truth(self):
        self.write_table("target.csv", "x,y,v_x,v_y", [(x, y, x + y + 3, 3 * y - 4) for x, y in SITES])
        vector, unknown, missing = self.runs(FILES + "functions: [{field: v}, {field: f}, {field: g}]")
        self.assert_close([vector["rms_error"], vector["spacing"]], [5, 0.25])
        self.assertIsNone(unknown["rms_error"])
        self.assertLess(unknown["leave_one_out_rms"], 1e-8)
        self.assertIn("true error is unknown", unknown["warnings"][-1])
        self.assertIn('no point field "g". Its point fields: "f", "v"', missing["failure"])

    def test_nearest_neighbor_has_order_one(self):
        shapes = ("sphere", "cube", "graded", "square", "grid", "wall")
        meshes = ", ".join(f"{{generate: {shape}, vertices: [8000, 500]}}" for shape in shapes)
        runs = self.runs(f"meshes: [{meshes}]\nfunctions: linear\nerror-fields: no\n{NEAREST}")
        for fine, coarse in zip(runs[::2], runs[1::2], strict=True):
            order = math.log(fine["rms_error"] / coarse["rms_error"], fine["spacing"] / coarse["spacing"])
            self.assert_close([fine["order"], fine["series_order"]], [order, order])
            self.assertAlmostEqual(order, 1, delta=0.25, msg=fine["mesh"])
        self.assertEqual(list((self.folder / "out/fields").iterdir()), [])

    def test_round_off_has_no_order(self):
        for run in self.runs("meshes: {generate: square, vertices: [100, 400]}\nfunctions: linear"):
            self.assertLess(run["max_error"], 1e-9)
            self.assertIsNone(run["series_order"])

    def test_constraints(self):
        plain, loads, scaled = self.runs(
            "meshes: {generate: wall, vertices: 100}\n"
            "mappings: {m: {constraint: [consistent, conservative, scaled-consistent-surface]}}"
        )
        self.assertGreater(plain["conservation_error"], 1e-5)
        self.assertLess(max(loads["conservation_error"], scaled["conservation_error"]), 1e-12)
        self.assertLess(loads["spacing"], plain["spacing"])

    def test_shape_functions_are_a_baseline_of_second_order(self):
        runs = self.runs(
            "meshes: {generate: wall, vertices: [900, 3600]}\n"
            "mappings: {default: {}, baseline: {method: shape-functions}}"
        )
        default, baseline = ([run for run in runs if run["mapping"] == name][-1] for name in ("default", "baseline"))
        self.assertAlmostEqual(baseline["order"], 2, delta=0.2)
        self.assertLess(default["rms_error"], 0.01 * baseline["rms_error"])

    def test_conservative_error_is_that_of_the_opposite_consistent_mapping(self):
        runs = self.runs(
            "meshes: {source: [source.csv, target.csv], target: [target.csv, source.csv]}\n"
            "mappings: {m: {method: nearest-neighbor, constraint: [conservative, consistent]}}"
        )
        self.assertGreater(runs[0]["rms_error"], 0.01)
        self.assertAlmostEqual(runs[0]["rms_error"], runs[3]["rms_error"])

    def test_loads_are_judged_by_the_shape_functions(self):
        runs = self.runs(
            "meshes: {generate: wall, vertices: 900}\nmappings:\n"
            "  forces: {constraint: conservative, method: [nearest-neighbor, rbf]}\n"
            "  integrated: {constraint: [nodal-loads, pressure-loads]}"
        )
        nearest, default, nodal, pressure = (run["relative_l2_error"] for run in runs)
        self.assertTrue(default < nearest < 100 * default, runs)
        self.assertLess(max(nodal, pressure), default)
        self.assertLess(max(run["conservation_error"] for run in runs), 1e-12)

    def test_cell_fields(self):
        self.write("fine.vtu", squares(6))
        self.write("coarse.vtu", squares(3))
        runs = self.runs(
            "meshes: {source: fine.vtu, target: coarse.vtu}\n"
            'functions: [{field: p}, {formula: "x - y", on-cells: true}]\n'
            "mappings: {m: {constraint: [consistent, integral-preserving], bounds: [-9, 9]}}"
        )
        self.assertEqual([run["options"]["bounds"] for run in runs], 4 * ["[-9, 9]"])
        self.assertLess(max(max(run["max_error"], run["conservation_error"]) for run in runs), 1e-12)

    def test_leave_one_out_can_be_turned_off(self):
        (run,) = self.runs(SPHERE)
        self.assertTrue(1 < run["leave_one_out_rms"] / run["rms_error"] < 20, run)
        self.assertGreater(min(run["amplification"], run["setup_seconds"], run["map_seconds"], run["memory_bytes"]), 0)
        self.assertIsNone(self.runs(SPHERE + "Cross_Validate: OFF")[0]["leave_one_out_rms"])

    def test_failures_are_rows(self):
        self.write("broken.vtk", "nothing")
        runs = self.runs(
            "meshes: {source: [broken.vtk, source.csv], target: target.csv}\n"
            'functions: [linear, {formula: "1/x"}]\n'
            "mappings: {m: {method: [rbf-local, nearest-neighbor], neighbors: 12}}"
        )
        self.assertEqual([run["status"] for run in runs], ["failed", "ok"] + 6 * ["failed"])
        for index, reason in ((0, "broken.vtk"), (3, "study.yaml:3: neighbors"), (5, "not finite at (0, 0, 0)")):
            self.assertIn(reason, runs[index]["failure"])
            self.assertIn(reason, self.read("out/report.html"))
        self.assertIn("every run failed", self.study(FILES + 'functions: {formula: "1/x"}', status=1))
