"""`rbfmap precice` against preCICE's own mappings, with solvers that know nothing of rbfmap."""

import os
import re
import subprocess
import unittest
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from cases import (
    ALL,
    BOTH_READ,
    CLUSTERS,
    IMPLICIT,
    NEAREST,
    PROJECTION,
    Case,
    CaseTest,
    curve,
    first_field,
    fluid_mappings,
    initial,
    mapping,
    sheet,
    three_solvers,
    two_solvers,
    wait_until,
)


class Languages(CaseTest):
    def check(self, variable, *arguments, before=(), config=IMPLICIT):
        if not os.environ.get(variable):
            self.skipTest(f"{variable} is not available")
        program = [*before, os.environ[variable], *arguments]
        case = Case(config, {"F": [curve(17)], "S": [curve(17)[::-1]]}, programs={"Fluid": program, "Solid": program})
        case.meshes["F"] = [[(0.02 + 0.96 * x * x, 0.2 * x) for x, _ in curve(17)]]
        ours, _ = self.compare(case)

        # A repeated vertex makes preCICE's matrix singular. Without it, the other vertices read the same.
        once = replace(case, meshes={"F": case.meshes["F"], "S": [[*curve(16), curve(16)[5]]]})
        self.assertTrue(any(self.launch(once, (), grace=0).statuses.values()))
        for step in self.complete(once).readings()["F", "Shift"]:
            self.assertLess(max(map(abs, step)), 2 * max(map(abs, sum(ours.readings()["F", "Shift"], []))))

    def test_cpp(self):
        self.check("SOLVER_CPP")

    def test_c(self):
        self.check("SOLVER_C")

    def test_fortran(self):
        self.check("SOLVER_FORTRAN", config=two_solvers())

    def test_python(self):
        # NumPy and mpi4py must take the libstdc++ and the MPI that preCICE has.
        before = ["env", "LD_LIBRARY_PATH=" + os.environ["PRECICE_LIB"]]
        self.check("PYPRECICE_PYTHON", os.path.abspath("solver.py"), before=before)

    def without(self, symbols):
        """A case whose preCICE lacks the symbols with this text. The new names keep their place in its hash table."""
        folder = self.prepare(Case(""))
        library = Path(os.environ["PRECICE_LIB"], "libprecice.so.3").read_bytes()
        self.assertIn(symbols, library)
        other = bytes([symbols[0] + 1, symbols[1] - 33, *symbols[2:]])
        (folder / "libprecice.so.3").write_bytes(library.replace(symbols, other))
        program = ["env", f"LD_LIBRARY_PATH={folder}:{os.environ['PRECICE_LIB']}", os.environ["SOLVER_CPP"]]
        return Case(two_solvers(), programs={"Fluid": program, "Solid": program})

    def test_precice_needs_no_c_bindings(self):
        self.compare(self.without(b"precicec_"))

    def test_a_precice_without_the_members_of_3_2_is_refused(self):
        case = self.without(b"stopLastProfilingSectionEv")
        self.assertIn("older than 3.2", self.launch(case, case.solvers).log("Fluid"))

    def test_a_repeated_vertex_changes_nothing_for_the_others(self):
        config = two_solvers("serial-explicit", **BOTH_READ, attributes='initialize="true"')
        repeated = Case(config, {"F": [curve(23)], "S": [[*curve(17), curve(17)[5]]]})
        ours, native = (
            run.readings()["F", "Shift"] for run in (self.complete(repeated), self.complete(Case(config), ()))
        )
        self.assert_close(sum(ours, []), sum(native, []), 1e-7)


class Schemes(CaseTest):
    def test_every_scheme_with_and_without_initial_data(self):
        for kind in ("serial-explicit", "parallel-explicit", "serial-implicit", "parallel-implicit"):
            for attributes in ("", 'initialize="true"'):
                with self.subTest(kind + attributes):
                    self.compare(Case(two_solvers(kind, attributes=attributes)))

    def test_substeps_and_waveforms(self):
        config = two_solvers("serial-implicit", **BOTH_READ, attributes='initialize="true" substeps="true"')
        solvers = {"Fluid": "4 F Shift Force", "Solid": "2 S Force Shift"}
        self.compare(
            Case(config.replace('vector name="Shift"', 'vector name="Shift" waveform-degree="2"'), solvers=solvers)
        )
        self.compare(Case(two_solvers("parallel-explicit", attributes='substeps="true"'), solvers=solvers))

    def test_every_constraint_in_both_directions(self):
        for read, write in (("conservative", "consistent"), ("scaled-consistent-surface",) * 2):
            for dimensions, meshes in ((2, Case("").meshes), (3, {"F": [sheet(7)], "S": [sheet(5)]})):
                with self.subTest(f"{read} in {dimensions}D"):
                    self.compare(
                        Case(two_solvers(fluid=fluid_mappings(read=read, write=write), dimensions=dimensions), meshes)
                    )

    def test_cells_count_as_in_precice(self):
        scaled = fluid_mappings(read="scaled-consistent-surface", write="scaled-consistent-surface")
        with self.subTest("cells that nothing needs may be wrong"):
            self.compare(Case(two_solvers(), cells={"F": (2, [0, 99, 1])}))
        with self.subTest("the sides of triangles are edges"):
            self.compare(Case(two_solvers(fluid=scaled), cells={"F": (3, [0, 7, 14, 7, 14, 22])}))
        with self.subTest("equal diagonals, with the corners in every order"):
            corners = [(1, 0, 0), (3, 0, 0), (4, 1, 0), (0, 1, 0)]
            fluid = [(x / 4, (y + 2 * k) / 64, z) for k in range(24) for x, y, z in corners]
            ids = [4 * k + corner for k, order in enumerate(permutations(range(4))) for corner in order]
            config = two_solvers(
                fluid=mapping("read", "S", "F", "scaled-consistent-surface")
                + mapping("write", "F", "S", "conservative", NEAREST),
                dimensions=3,
            )
            self.compare(Case(config, {"F": [fluid], "S": [sheet(5)]}, cells={"F": (4, ids)}))

    def test_an_empty_exchange_directory_is_the_current_one(self):
        self.compare(Case(two_solvers().replace("<m2n:sockets", '<m2n:sockets exchange-directory=""')))

    def test_a_mapping_that_stays_carries_only_its_own_data(self):
        write = mapping("write", "F", "S", "conservative", NEAREST)
        read = mapping("read", "S", "F", "consistent")
        for fluid in (write + read, write + read + '<export:vtu directory="out"/>'):
            self.compare(Case(two_solvers("parallel-implicit", fluid)))

    def test_three_participants_and_several_meshes(self):
        self.compare(three_solvers())


class Outputs(CaseTest):
    def assert_same_files(self, ours, native, least):
        names = [
            sorted(
                str(path.relative_to(run.folder))
                for pattern in ("out/*", "*watchpoint*")
                for path in run.folder.glob(pattern)
            )
            for run in (ours, native)
        ]
        self.assertEqual(*names)
        self.assertGreaterEqual(len(names[0]), least)
        number = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
        for name in names[0]:
            with self.subTest(name):
                texts = [(run.folder / name).read_text() for run in (ours, native)]
                self.assertEqual(*(number.sub("", text).split() for text in texts))
                for a, b in zip(*(number.findall(text) for text in texts), strict=True):
                    self.assertAlmostEqual(float(a), float(b), delta=1e-5 * (1 + abs(float(b))))

    def test_watch_points_and_exports_hold_what_is_read(self):
        tags = '<watch-point name="p" mesh="{}" coordinate="0.33;0.2"/>' + "".join(
            f'<export:{kind} directory="out" {more}/>'
            for kind, more in (
                ("vtk", ""),
                ("vtu", 'every-n-time-windows="2"'),
                ("vtp", 'every-iteration="1"'),
                ("csv", ""),
            )
        )
        for kind in ("serial-explicit", "parallel-implicit"):
            sides = {"fluid": BOTH_READ["fluid"] + tags.format("F"), "solid": BOTH_READ["solid"] + tags.format("S")}
            self.assert_same_files(*self.compare(Case(two_solvers(kind, **sides, attributes='initialize="true"'))), 60)

    def test_a_watch_point_lies_between_vertices_where_precice_has_cells(self):
        fluid = BOTH_READ["fluid"] + '<watch-point name="p" mesh="F" coordinate="0.33;;0.2"/>'
        solid = mapping("read", "F", "S", "consistent", PROJECTION)
        ours, native = self.compare(Case(two_solvers(fluid=fluid, solid=solid)))
        self.assert_same_files(ours, native, 1)
        self.assertIn("F to S: stays with preCICE, since it is nearest-projection", ours.log("Solid"))

    def test_exports_of_schemes_with_different_windows(self):
        case = three_solvers()
        case.config = case.config.replace(
            '<provide-mesh name="G"/>', '<provide-mesh name="G"/><export:vtu directory="out"/>'
        )
        before, _, after = case.config.rpartition('<max-time-windows value="4"/><time-window-size value="0.25"/>')
        case.config = before + '<max-time-windows value="2"/><time-window-size value="0.5"/>' + after
        ours, native = self.compare(case)
        self.assertNotIn("rbfmap: warning", ours.log("Fluid"))
        self.assert_same_files(ours, native, 12)

    def test_exports_where_the_first_participant_chooses_the_windows(self):
        tags = '<export:vtu directory="out"/>'
        for kind in ("serial-explicit", "serial-implicit"):
            config = two_solvers(kind, BOTH_READ["fluid"] + tags, BOTH_READ["solid"] + tags)
            config = config.replace('size value="0.25"', 'size method="first-participant"')
            self.assert_same_files(*self.compare(Case(config)), 20)

    def test_in_parallel(self):
        tags = '<watch-point name="p" mesh="F" coordinate="0.8;0.1"/>'
        tags += '<export:vtu directory="out"/><export:csv directory="out"/>'
        case = Case(
            two_solvers(fluid=fluid_mappings() + tags), {"F": [curve(23)[:12], curve(23)[12:]], "S": [curve(17)]}
        )
        ours, native = self.compare(case)
        for path in [*ours.folder.glob("out/S-*"), *native.folder.glob("out/S-*")]:
            path.unlink()  # which rank holds which received vertex is preCICE's own matter
        self.assert_same_files(ours, native, 20)


class Options(CaseTest):
    def test_the_file_or_the_yaml_chooses_them(self):
        case = Case(two_solvers(fluid=fluid_mappings(CLUSTERS)))
        self.assertRegex(self.complete(case).log("Fluid"), "S to F: rbf-pum-direct, consistent, cpu; 17 to 23 vertices")
        log = self.complete(replace(case, options="mappings: {F-to-S: {method: rbf-local}}")).log("Fluid")
        self.assertRegex(log, "S to F: rbf-pum-direct, consistent.*\n.*F to S: rbf-local, conservative")
        for options in ("", "# all defaults\n"):
            self.assertNotIn("warning", self.complete(replace(case, options=options)).log("Fluid"))

    def test_a_warning_is_printed_at_the_start(self):
        case = Case(two_solvers(), {"F": [[(1000 * x, 1000 * y) for x, y in curve(23)]], "S": [curve(17)]})
        self.assertRegex(self.complete(case).log("Fluid"), "warning: S to F: .* same unit")

    def test_what_needs_precice_stays_with_it(self):
        integral = '<watch-integral name="i" mesh="F" scale-with-connectivity="false"/>'
        cases = {
            "it is nearest-neighbor": two_solvers(fluid=fluid_mappings(NEAREST)),
            "the case allows remeshing": two_solvers("parallel-explicit", root='experimental="1" allow-remeshing="1"'),
            "an exchange, an action or a watch integral": two_solvers(
                fluid=BOTH_READ["fluid"] + mapping("write", "F", "S", "conservative", NEAREST) + integral
            ),
        }
        for reason, config in cases.items():
            # If no mapping could be taken over, the participants have nothing to agree on.
            run = self.complete(Case(config), through=["Fluid"] if "remeshing" in reason else None)
            self.assertIn("S to F: stays with preCICE, since " + reason, run.log("Fluid"))


class Claims(CaseTest):
    """Mappings that are not RBF mappings, which rbfmap takes over when it is told to."""

    def error(self, run, case):
        pairs = zip(run.readings()["F", "Shift"][0], first_field(case.meshes["F"][0]), strict=True)
        return max(abs(a - b) for a, b in pairs)

    def test_all_takes_them_over_with_the_defaults(self):
        for kind in ("nearest-neighbor", "nearest-projection"):
            case = Case(initial(fluid_mappings((kind, "", "")), dimensions=3), {"F": [sheet(14)], "S": [sheet(11)]})
            ours, native = self.complete(replace(case, flags=ALL)), self.complete(case)
            self.assertRegex(
                ours.log("Fluid"), "S to F: rbf-pum-direct with cells.*\n.*F to S: rbf-pum-direct with cells"
            )
            self.assertIn(f"since it is {kind}. To take it over, give --all", native.log("Fluid"))
            self.assertNotIn("warning", ours.log("Fluid") + ours.log("Solid"))
            self.assertLess(self.error(ours, case), self.error(native, case) / 5)
            self.assert_close([sum(ours.readings()["S", "Force"][0])], [sum(first_field(sheet(14)))], 1e-12)

    def test_cells_keep_apart_what_only_lies_near(self):
        # The solid is two rails, and the fluid lies on the lower one, but nearer to the upper one's vertices.
        lower, upper = [(k / 20, 0) for k in range(21)], [(0.5 + k / 500, 0.01) for k in range(20)]
        edges = [i + k for i in [*range(20), *range(21, 40)] for k in (0, 1)]
        fluid = [(k / 50, 0) for k in range(51)]
        case = Case(initial(fluid_mappings(NEAREST)), {"F": [fluid], "S": [lower + upper]}, flags=ALL)
        forces = self.complete(replace(case, cells={"S": (2, edges)})).readings()["S", "Force"][0]
        self.assertEqual(forces[2 * len(lower) :], [0] * 2 * len(upper))

    def test_cells_that_are_broken_or_too_few_are_left_out(self):
        case = Case(initial(fluid_mappings(NEAREST)), flags=ALL)
        for ids, warnings in (([], 0), ([0, 1, 1, 2], 0), ([0, 99], 1)):
            run = self.complete(replace(case, cells={"S": (2, ids)}))
            self.assertIn("S to F: rbf-pum-direct, consistent", run.log("Fluid"))
            self.assertEqual(run.log("Solid").count("warning: S is mapped without its cells"), warnings)
            self.assertLess(self.error(run, case), 1e-3)

    def test_only_the_participant_that_maps_needs_the_yaml(self):
        # Third learns of Solid's claim only through Fluid, and Fluid that it should ask for cells.
        case = three_solvers(fluid=BOTH_READ["fluid"], solid=mapping("read", "F", "S", "consistent", NEAREST))
        folder = self.prepare(case)
        (folder / "solid.yaml").write_text("mappings: {F-to-S: {}}")
        run = self.complete(replace(case, flags={"Solid": ["--config", "solid.yaml"]}), folder=folder)
        self.assertIn("F to S: rbf-pum-direct with cells", run.log("Solid"))
        self.assertNotIn("no effect", run.log("Solid"))

    def test_yaml_without_an_effect_is_said_to_have_none(self):
        run = self.complete(Case(two_solvers(), options="method: rbf-local"))
        self.assertIn("options.yaml has no effect on Solid", run.log("Solid"))
        self.assertNotIn("no effect", run.log("Fluid"))
        self.assertEqual(run.log("Fluid").count("speaks of a temporary file and of nearest neighbours"), 1)
        run = self.complete(Case(two_solvers(fluid=fluid_mappings(NEAREST)), options="method: rbf-local"))
        self.assertIn("options.yaml has no effect on Fluid", run.log("Fluid"))

    def test_a_watch_point_keeps_the_cells_of_a_projection(self):
        watch = '<watch-point name="p" mesh="S" coordinate="0.34;0.17"/>'
        case = Case(initial(fluid_mappings(PROJECTION), watch))
        ours, native = self.complete(replace(case, flags=ALL)), self.complete(case, ())
        self.assertLess(self.error(ours, case), self.error(native, case) / 5)
        # The first line has the time, the point's place, and the solid's own initial data there.
        lines = [(run.folder / "precice-Solid-watchpoint-p.log").read_text().splitlines()[1] for run in (ours, native)]
        self.assertEqual(lines[0].split()[:5], lines[1].split()[:5])

    def test_a_dry_run_says_what_will_do_each_mapping(self):
        def dry_run(config, *arguments, options=None):
            command = [os.environ["RBFMAP"], "precice", "--dry-run", *arguments]
            folder = self.prepare(Case(config, options=options))
            return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)

        mixed = two_solvers(fluid=BOTH_READ["fluid"] + mapping("write", "F", "S", "conservative", NEAREST))
        first = "S to F: rbfmap in Fluid, rbf-global-direct, consistent\n"
        self.assertRegex(dry_run(mixed).stdout, f"^{first}F to S: stays with preCICE, since it is nearest-neighbor")
        run = dry_run(mixed, "--all", "--", "echo", "started")
        self.assertRegex(run.stdout, f"^{first}F to S: rbfmap in Fluid, its default method, conservative, .*cells.*\n$")
        self.assertEqual(run.returncode, 0)
        run = dry_run(mixed, "--config", "options.yaml", options="mappings: {F-to-S: {method: rbf-local}}")
        self.assertIn("F to S: rbfmap in Fluid, rbf-local, conservative\n", run.stdout)
        self.assertEqual(dry_run(mixed.replace("polynomial=", "polinomial=")).returncode, 1)
        self.assertEqual(dry_run(mixed, "--precice-config", "missing.xml").returncode, 1)


class Mistakes(CaseTest):
    def test_a_mistake_in_the_xml_needs_no_partner_to_show(self):
        case = Case(two_solvers().replace("max-time-windows", "max-windows"), solvers={"Fluid": "1 F Shift Force"})
        run = self.launch(case, case.solvers)
        self.assertEqual(run.statuses, {"Fluid": 3})
        self.assertRegex(run.log("Fluid"), "rbfmap: error: .*precice-config.xml.*max-windows")

    def test_a_solver_that_waits_says_for_whom(self):
        folder = self.prepare(Case(two_solvers()))
        command = [os.environ["RBFMAP"], "precice", "--", os.environ["SOLVER_CPP"], "Solid", "1", "S", "Force", "Shift"]
        with open(folder / "Solid.log", "w") as log, subprocess.Popen(command, cwd=folder, stderr=log) as solver:
            try:
                wait_until(lambda: "Solid waits for Fluid" in (folder / "Solid.log").read_text())
                self.assertIsNone(solver.poll())
            finally:
                solver.terminate()

    def test_a_partner_without_rbfmap_is_named_and_both_end(self):
        for name in ("Fluid", "Solid"):
            run = self.launch(Case(two_solvers()), through=[name])
            self.assertEqual(run.statuses, {"Fluid": 3, "Solid": 3})
            self.assertIn('Start every participant with "rbfmap precice --"', run.log(name))

    def test_a_failed_set_up_ends_both(self):
        case = Case(
            two_solvers("serial-implicit"),
            options="{basis-function: gaussian, shape-parameter: 1e-9, method: rbf-global-direct}",
        )
        run = self.launch(case, case.solvers)
        self.assertRegex(run.log("Fluid"), "Caught: rbfmap: .*singular")
        self.assertNotIn(run.statuses["Solid"], (0, None))

    def test_cells_that_precice_would_refuse(self):
        config = two_solvers(fluid=fluid_mappings(read="scaled-consistent-surface"), dimensions=3)
        meshes = {"F": [[(0, 0, 0), (1, 0, 0), (0, 1, 0), (0.2, 0.2, 0)]], "S": [sheet(5)]}
        for message, ids in (("not convex", [0, 1, 2, 3]), ("whole cells", [0, 1, 2]), ("vertex ID 4", [0, 1, 2, 4])):
            case = Case(config, meshes, cells={"F": (4, ids)})
            self.assertIn(message, self.launch(case, case.solvers, grace=0).log("Fluid"))

    def test_the_files_of_a_killed_run_do_no_harm(self):
        with self.holding_fluid_back(Case(IMPLICIT)) as (folder, _):
            left = list(folder.rglob("*rbfmap*"))
        self.assertEqual({path.parent for path in left}, {folder / "precice-run"})
        folder = self.prepare(Case(IMPLICIT))
        (folder / "precice-run").mkdir()
        for path in [*left, left[0].with_suffix(".7")]:
            (folder / "precice-run" / path.name).write_text("stale")
        self.complete(Case(IMPLICIT), folder=folder)

    def test_what_cannot_run_is_refused_before_the_solver_starts(self):
        cases = {
            "precice-config.xml": Case("<precice-configuration>"),
            "preCICE 2": Case("<precice-configuration><solver-interface/></precice-configuration>"),
            "Use one of these names: S-to-F, F-to-S": Case(IMPLICIT, options="mappings: {S-to-T: {}}"),
            "Remove constraint": Case(IMPLICIT, options="constraint: conservative"),
            "Did you mean": Case(IMPLICIT, options="metod: rbf"),
            'Did you mean "basis-function:thin-plate-splines"': Case(IMPLICIT.replace("-splines", "-spline")),
            'Did you mean "polynomial"': Case(IMPLICIT.replace("polynomial=", "polinomial=")),
            'Did you mean "separate"': Case(IMPLICIT.replace('"on"', '"seperate"')),
            'Did you mean "mapping:rbf-global-direct"': Case(IMPLICIT.replace("global-direct", "global-direkt")),
            '"G" is no mesh': Case(IMPLICIT.replace('to="F"', 'to="G"')),
        }
        for message, case in cases.items():
            run = self.launch(replace(case, programs=dict.fromkeys(case.solvers, ["touch", "started"])), case.solvers)
            self.assertIn(message, run.log("Fluid"))
            self.assertFalse((run.folder / "started").exists())

    def test_the_command_line(self):
        def call(*arguments):
            command = [os.environ["RBFMAP"], "precice", *arguments]
            return subprocess.run(
                command, cwd=self.prepare(Case(IMPLICIT)), capture_output=True, text=True, check=False
            )

        self.assertEqual(
            call("--", "sh", "-c", 'echo "$@"; exit 7', "sh", "--config", "--", "a b").stdout, "--config -- a b\n"
        )
        self.assertEqual(call("--", "sh", "-c", "exit 7").returncode, 7)
        self.assertEqual([call().returncode, call("solver").returncode], [2, 2])
        self.assertIn("cannot start no-such-solver", call("--", "no-such-solver").stderr)
        self.assertNotIn("libstdc++", call("--", "cat", "/proc/self/maps").stdout)


if __name__ == "__main__":
    unittest.main()
