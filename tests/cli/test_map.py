"""`rbfmap map`, from files to files."""

import json
import math

from harness import NEAREST, SITES, SQUARE_VTK, CommandTest, linear


class Fields(CommandTest):
    def test_maps_all_fields_without_configuration(self):
        run = self.map()
        table = self.read_table("out.csv")
        self.assertEqual(list(table), ["x", "y", "f", "v_x", "v_y"])
        for column, name in enumerate(table):
            self.assert_close(table[name], [(*site, *linear(*site))[column] for site in SITES])
        self.assertEqual(run.stdout, "")
        self.assertIn("mapped 2 fields from 25 to 3 vertices", run.stderr)

    def test_maps_only_the_named_fields_and_each_once(self):
        self.map("--field", "v", "--field", "v")
        table = self.read_table("out.csv")
        self.assertEqual(list(table), ["x", "y", "v_x", "v_y"])
        self.assert_close(table["v_y"], [3 * y for _, y in SITES])

    def test_an_unknown_field_lists_the_known_ones(self):
        self.assertRegex(self.map("--field", "g", status=1).stderr, r'no point field "g".*"f", "v"')
        self.assertIn('cell fields: "zone"', self.map("--field", "g", source="square.vtk", status=1).stderr)

    def test_a_non_finite_value_matters_only_in_a_mapped_field(self):
        self.write("source.csv", "x,y,good,bad\n0,0,1,1\n1,0,1,nan\n")
        self.assertRegex(self.map(config=NEAREST, status=1).stderr, r'"bad" of source.csv is nan at vertex 1')
        self.map("--field", "good", config=NEAREST)
        self.assertEqual(self.read_table("out.csv")["good"], [1, 1, 1])

    def test_a_source_without_fields_gives_the_target_and_a_warning(self):
        self.assertIn("warning: target.csv has no point fields", self.map(source="target.csv").stderr)
        self.assertEqual(self.read("out.csv"), self.read("target.csv"))

    def test_an_empty_target_gives_a_header(self):
        self.write("target.csv", "x,y\n")
        self.map()
        self.assertEqual(self.read("out.csv"), "x,y,f,v_x,v_y\n")

    def test_the_target_keeps_its_cells_and_other_fields(self):
        self.map(target="square.vtk", output="out.vtk", config=NEAREST)
        text = self.read("out.vtk")
        self.assertIn("CELLS 2 11\n4 0 1 2 3\n5 0 1 2 3 0\nCELL_TYPES 2\n9\n4\n", text)
        self.assertIn("SCALARS zone short 1\nLOOKUP_TABLE default\n7\n8\n", text)
        self.assertIn("SCALARS f double 1\nLOOKUP_TABLE default\n1\n3\n2\n0\n", text)
        self.assertIn("id 1 4 long\n9007199254740993\n", text)

    def test_dropping_cell_fields_gets_a_warning(self):
        self.assertIn("cannot hold the cell fields", self.map(target="square.vtk").stderr)

    def test_names_with_spaces_and_commas_survive_both_formats(self):
        self.write("source.csv", 'x,y,"wall shear, mean"\n0,0,0.1\n')
        self.map(output="between.VTK", config=NEAREST)
        self.map("--field", "wall shear, mean", source="between.VTK", config=NEAREST)
        self.assertEqual(self.read_table("out.csv")["wall shear, mean"], [0.1] * 3)


class Configuration(CommandTest):
    def test_picks_a_mapping_by_name(self):
        self.map("--mapping", "loads", config="mappings:\n  shape: {}\n  loads: {constraint: conservative}\n")
        self.assert_close([sum(self.read_table("out.csv")["f"])], [sum(self.read_table("source.csv")["f"])])

    def test_the_executor_overrides_the_configuration(self):
        self.map("--executor", "cpu", "--report", "report.json", config=NEAREST + "executor: cuda\n")
        report = json.loads(self.read("report.json"))
        self.assertEqual((report["executor"], report["method"]), ("cpu", "nearest-neighbor"))
        self.assertLessEqual({"setup_seconds", "map_seconds", "memory_bytes", "merged_vertices"}, set(report))

    def test_warnings_of_the_report_go_to_standard_error(self):
        config = "{constraint: conservative, polynomial: off, basis-function: gaussian, shape-parameter: 3}"
        run = self.map("--report", "report.json", config=config)
        warnings = json.loads(self.read("report.json"))["warnings"]
        self.assertTrue(warnings)
        for warning in warnings:
            self.assertIn(f"warning: {warning}\n", run.stderr)

    def test_two_dimensions_need_z_to_be_0(self):
        self.write("target.csv", "x,y,z\n0,0,0\n0,0,0.5\n")
        self.assertIn("vertex 1 of target.csv has z = 0.5", self.map(config="dimensions: 2", status=1).stderr)

    def test_z_may_be_dead_in_2d(self):
        self.map(config="z-dead: true")
        self.assert_close(self.read_table("out.csv")["f"], [linear(*site)[0] for site in SITES])

    def test_scaling_integrates_over_the_cells_of_the_right_dimension(self):
        # The target has twice the perimeter of the source, and four times the area.
        self.write("large.vtk", SQUARE_VTK.replace("0 0 0 1 0 0 1 1 0 0 1 0", "0 0 0 2 0 0 2 2 0 0 2 0"))
        for options, ratio in {
            "constraint: scaled-consistent-surface": 2,
            "constraint: scaled-consistent-volume": 4,
            "constraint: scaled-consistent-surface\ndimensions: 3": 4,
        }.items():
            with self.subTest(options):
                self.map("--field", "f", source="square.vtk", target="large.vtk", config=NEAREST + options)
                self.assert_close(self.read_table("out.csv")["f"], [3 / ratio] * 4)

    def test_scaling_needs_cells(self):
        run = self.map(source="square.vtk", config="constraint: scaled-consistent-volume", status=1)
        self.assertIn("target.csv has no surface cells", run.stderr)


class Files(CommandTest):
    def test_a_failed_run_leaves_the_folder_as_it_was(self):
        self.write("out.csv", "old output")
        self.write("report.json", "old report")
        self.write("unreadable.csv", "x,y\n0,zero\n")
        self.write("unmappable.csv", "x,y\n0,inf\n")
        self.write("unwritable.csv", "x,y,v_y\n0,0,1\n")  # clashes with the vector v
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for target in ("absent.csv", "unreadable.csv", "unmappable.csv", "unwritable.csv"):
            with self.subTest(target):
                self.map("--report", "report.json", target=target, status=1)
                self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_the_outputs_are_checked_before_any_mesh_is_read(self):
        (self.folder / "folder.csv").mkdir()
        for output, fault in {"out.stl": ".csv, .vtk", "no/out.csv": "no/out.csv", "folder.csv": "folder.csv"}.items():
            with self.subTest(output):
                self.assertIn(fault, self.map(source="absent.csv", output=output, status=1).stderr)
        self.assertIn("no/r.json", self.map("--report", "no/r.json", source="absent.csv", status=1).stderr)

    def test_an_input_that_cannot_be_read_is_named(self):
        (self.folder / "folder.csv").mkdir()
        for source in ("absent.csv", "folder.csv"):
            self.assertIn(f"cannot read {source}", self.map(source=source, status=1).stderr)

    def test_the_output_may_replace_the_target(self):
        self.map(output="target.csv")
        self.assert_close(self.read_table("target.csv")["f"], [linear(*site)[0] for site in SITES])

    def test_replacing_keeps_a_link_and_permissions(self):
        self.write("real.csv", "old")
        (self.folder / "real.csv").chmod(0o640)
        (self.folder / "out.csv").symlink_to("real.csv")
        self.map()
        self.assertTrue((self.folder / "out.csv").is_symlink())
        self.assertIn("f", self.read_table("real.csv"))
        self.assertEqual((self.folder / "real.csv").stat().st_mode & 0o777, 0o640)

    def test_the_report_may_go_to_a_pipe(self):
        self.assertEqual(json.loads(self.map("--report", "/dev/stdout").stdout)["source_vertices"], 25)


class EstimatedError(CommandTest):
    def report(self, **options):
        self.map("--report", "report.json", **options)
        return json.loads(self.read("report.json"))

    def test_it_is_the_error_at_a_vertex_that_is_left_out(self):
        config = "{method: rbf-global-direct, basis-function: thin-plate-splines, polynomial: on}"
        header = "x,y,flat,v_x,v_y"
        points = [(0, 0), (1, 0.1), (0.1, 1), (0.9, 0.8), (0.5, 0.4), (0.3, 0.7)]
        rows = [(x, y, 1 + x, x * x, x * y) for x, y in points]
        lengths = []
        for row in rows:
            self.write_table("source.csv", header, [other for other in rows if other != row])
            self.write_table("target.csv", "x,y", [row[:2]])
            self.map(config=config)
            table = self.read_table("out.csv")
            lengths.append(math.dist(table["v_x"] + table["v_y"], row[3:]))
        self.write_table("source.csv", header, rows)
        errors = self.report(config=config)["estimated_error"]
        self.assert_close([errors["v"]["rms"], errors["v"]["max"]], [math.hypot(*lengths) / 6**0.5, max(lengths)])
        self.assert_close([errors["flat"]["rms"], errors["flat"]["max"]], [0, 0])

    def test_a_note_says_that_it_does_not_cover_a_gap(self):
        self.assertIn("does not cover a gap", self.report()["estimated_error_note"])

    def test_other_mappings_have_none(self):
        for config in (NEAREST, "constraint: conservative"):
            self.assertNotIn("estimated_error", self.report(config=config))

    def test_any_name_is_valid_json(self):
        self.write("square.vtk", SQUARE_VTK.replace("SCALARS f", "SCALARS %22%5C%0A%FF"))
        self.assertIn('"\\\n\ufffd', self.report(source="square.vtk", output="out.vtk")["estimated_error"])

    def test_a_failure_is_a_warning(self):
        # Without any one of three vertices, the others do not determine a plane.
        self.write("source.csv", "x,y,f\n0,0,1\n1,0,2\n0,1,4\n")
        report = self.report(config="{method: rbf-global-direct, basis-function: thin-plate-splines, polynomial: on}")
        self.assertNotIn("estimated_error", report)
        self.assertIn("no estimated error", report["warnings"][-1])


class Matrix(CommandTest):
    def multiply(self, name, values):
        _, size, *entries = self.read(name).splitlines()
        product = [0.0] * int(size.split()[0])
        for row, column, weight in map(str.split, entries):
            product[int(row) - 1] += float(weight) * values[int(column) - 1]
        return product

    def test_the_matrix_market_file_maps_as_the_command_does(self):
        self.map("--matrix", "h.mtx", config="method: rbf-local\nneighbors: 9\n")
        banner, size, *entries = self.read("h.mtx").splitlines()
        self.assertEqual(banner, "%%MatrixMarket matrix coordinate real general")
        self.assertEqual(size, f"3 25 {len(entries)}")
        self.assert_close(self.multiply("h.mtx", self.read_table("source.csv")["f"]), self.read_table("out.csv")["f"])

    def test_across_a_gap_the_factors_complete_it(self):
        circle = [[math.cos(k * math.pi / 30), math.sin(k * math.pi / 30)] for k in range(60)]
        self.write_table("source.csv", "x,y,f", [[x, y, x] for x, y in circle])
        self.write_table("target.csv", "x,y", [[1.05, 0]])
        self.assertIn("--matrix-factors", self.map("--matrix", "h.mtx").stderr)
        self.assertNotIn("warning", self.map("--matrix", "h.mtx", "--matrix-factors", "l.mtx", "r.mtx").stderr)
        values = [x for x, _ in circle]
        parts = self.multiply("h.mtx", values) + self.multiply("l.mtx", self.multiply("r.mtx", values))
        self.assert_close(parts, [1, 0.05])

    def test_a_mapping_with_bounds_has_none_and_nothing_is_written(self):
        run = self.map("--matrix", "h.mtx", config="bounds: local\n", status=1)
        self.assertIn("not linear", run.stderr)
        self.assertFalse((self.folder / "h.mtx").exists() or (self.folder / "out.csv").exists())

    def test_it_may_not_replace_an_input(self):
        self.assertIn("would overwrite", self.map("--matrix", "source.csv", status=2).stderr)
