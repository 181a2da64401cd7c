"""The adapter in a real preCICE coupling, against analytic fields and against preCICE's own mappings."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from coupling import LOADS, STATES, Coupling, configuration, field, surface


def mappings(kind, attributes="", function=""):
    ends = {"read": ("Solid", "Fluid", "consistent"), "write": ("Fluid", "Solid", "conservative")}
    return "".join(
        f'<mapping:{kind} direction="{direction}" from="{source}-Mesh" to="{target}-Mesh" constraint="{constraint}" '
        f"{attributes}>{function}</mapping:{kind}>"
        for direction, (source, target, constraint) in ends.items()
    )


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def moments(loads, vertices):
    """The sum of each component, and its first moment along each axis."""
    components = len(loads) // len(vertices)
    weights = [[1] * len(vertices), *zip(*vertices, strict=True)]
    return [dot(loads[c::components], weight) for c in range(components) for weight in weights]


class CouplingTest(unittest.TestCase):
    def prepare(self, config, solid, fluid):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Coupling(Path(folder.name), config, solid, fluid)

    def complete(self, coupling, way="adapter", *flags):
        statuses = coupling.run(way, *flags)
        self.assertEqual(statuses, {"Solid": 0, "Fluid": 0}, coupling.log("Solid") + coupling.log("Fluid"))
        return coupling

    def assert_close(self, actual, expected, tolerance, factor=1):
        error = max(abs(a - factor * e) for a, e in zip(actual, expected, strict=True))
        self.assertLessEqual(error, tolerance * factor * max(map(abs, expected)))


class Analytic(CouplingTest):
    """In serial coupling, Fluid reads what Solid wrote in the same iteration, and Solid reads the one before."""

    def check(self, dimensions, scheme, solid, fluid, options=None):
        coupling = self.prepare(configuration(dimensions, scheme), solid, fluid)
        if options:
            (coupling.folder / "mapping.yaml").write_text(options)
        self.complete(coupling)
        for state, load in zip(STATES, LOADS, strict=True):
            states, loads = coupling.received(state), coupling.received(load)
            self.assertEqual(len(states), 12 if scheme.endswith("implicit") else 4)
            for k, values in enumerate(states, 1):
                self.assert_close(values, field(state, fluid), 2e-4, k)
            for k, values in enumerate(loads[1:], 1):
                self.assert_close(moments(values, solid), moments(field(load, fluid), fluid), 1e-9, k)
        return coupling

    def test_states_are_accurate_and_sums_and_moments_are_kept(self):
        for dimensions, solid, fluid in [(2, 90, 131), (3, 20, 27)]:
            for scheme in ["serial-explicit", "serial-implicit"]:
                with self.subTest(dimensions=dimensions, scheme=scheme):
                    coupling = self.check(dimensions, scheme, surface(dimensions, solid), surface(dimensions, fluid))
                    self.assertLessEqual(coupling.report("write")["amplification"], 8)

    def test_one_set_up_serves_both_directions_and_keeps_the_work(self):
        solid, fluid = surface(3, 20), surface(3, 27)
        for options in ["max-amplification: 30", "method: rbf-global-direct"]:
            coupling = self.check(3, "serial-explicit", solid, fluid, options)
            self.assertEqual(coupling.report("read"), coupling.report("write"))
            for state, load in zip(STATES, LOADS, strict=True):
                work = dot(coupling.received(state)[0], field(load, fluid))
                self.assertAlmostEqual(dot(field(state, solid), coupling.received(load)[1]) / work, 1, delta=1e-11)

    def test_no_vertex_is_dropped_when_the_own_mesh_is_a_small_patch(self):
        # A box around the patch would hold one vertex of the solid.
        coupling = self.check(3, "serial-explicit", surface(3, 20), surface(3, 5, extent=0.04))
        self.assertEqual(coupling.report("read")["source_vertices"], 400)
        self.assertNotIn("filtered", coupling.log("Fluid"))

    def test_the_own_mesh_may_change(self):
        solid, before, after = surface(2, 90), surface(2, 50), surface(2, 50, extent=0.7)
        coupling = self.prepare(configuration(2), solid, before)
        coupling.give("Fluid", after, ".next")
        self.complete(coupling)
        self.assert_close(coupling.received("Temperature")[1], field("Temperature", before), 2e-4, 2)
        self.assert_close(coupling.received("Temperature")[2], field("Temperature", after), 2e-4, 3)
        self.assert_close(moments(coupling.received("Heat")[2], solid), moments(field("Heat", after), after), 1e-9, 2)

    def test_only_a_subset_takes_part_and_it_outlasts_an_update(self):
        solid, before, after = surface(2, 90), surface(2, 20), surface(2, 20, extent=0.7)
        coupling = self.prepare(configuration(2), solid, before)
        coupling.give("Fluid", after, ".next")
        self.complete(coupling, "adapter", "subset")
        for k, fluid in [(1, before), (3, after)]:
            state, load = (
                [value if i in (7, 2, 11) else 0 for i, value in enumerate(field(data, fluid))]
                for data in ("Temperature", "Heat")
            )
            self.assert_close(coupling.received("Temperature")[k - 1], state, 2e-4, k)
            self.assert_close(moments(coupling.received("Heat")[k], solid), moments(load, fluid), 1e-9, k)

    def test_the_received_mesh_may_change(self):
        fluid = surface(2, 50)
        config = configuration(2, "parallel-explicit", root='experimental="true" allow-remeshing="true"', loads=())
        for after in [surface(2, 90, extent=1.3), surface(2, 111)]:
            with self.subTest(vertices=len(after)):
                coupling = self.prepare(config, surface(2, 90), fluid)
                (coupling.folder / "Fluid.Heat").unlink()
                coupling.give("Solid", after, ".next")
                self.complete(coupling)
                for k, values in enumerate(coupling.received("Displacement")[1:], 1):
                    self.assert_close(values, field("Displacement", fluid), 2e-4, k)


class AgainstPrecice(CouplingTest):
    """preCICE maps by its configuration, and then the adapter by what `rbfmap import` makes of that."""

    def compare(self, dimensions, scheme, tags, tolerance, compared=STATES + LOADS):
        meshes = [surface(dimensions, count) for count in {2: (40, 54), 3: (12, 15)}[dimensions]]
        theirs = self.complete(self.prepare(configuration(dimensions, scheme, tags), *meshes), "plain")
        ours = self.prepare(configuration(dimensions, scheme), *meshes)
        with open(ours.folder / "mappings.yaml", "w") as output:
            command = [os.environ["RBFMAP"], "import", theirs.folder / "precice-config.xml"]
            subprocess.run(command, stdout=output, check=True, timeout=60)
        self.complete(ours)
        self.assertEqual(ours.report("write")["constraint"], "conservative")
        for data in compared:
            self.assertGreater(max(theirs.received(data)[-1]), 1)
            for actual, expected in zip(ours.received(data), theirs.received(data), strict=True):
                self.assert_close(actual, expected, tolerance)

    def test_compact_function(self):
        tags = mappings("rbf-global-direct", "", '<basis-function:compact-polynomial-c2 support-radius="1/3"/>')
        self.compare(3, "parallel-implicit", tags, 1e-9)

    def test_thin_plate_splines_with_a_dead_axis(self):
        tags = mappings("rbf-global-direct", 'polynomial="on" y-dead="1"', "<basis-function:thin-plate-splines/>")
        self.compare(2, "serial-implicit", tags, 1e-8)

    def test_nearest_neighbor(self):
        self.compare(2, "parallel-explicit", mappings("nearest-neighbor"), 1e-14)

    def test_partition_of_unity(self):
        # The clusters differ, so the two agree only as well as each does with the field.
        tags = mappings("rbf", "", '<basis-function:compact-polynomial-c6 support-radius="2"/>')
        self.compare(3, "serial-explicit", tags, 2e-3, STATES)


class Values(CouplingTest):
    def test_consistent_options_write_values(self):
        solid = surface(2, 20)
        coupling = self.prepare(configuration(2), solid, surface(2, 45))
        both = "mappings: {Solid-Mesh-to-Fluid-Mesh: {}, Fluid-Mesh-to-Solid-Mesh: {}}"
        (coupling.folder / "mappings.yaml").write_text(both)
        self.assert_close(self.complete(coupling).received("Heat")[1], field("Heat", solid), 1e-5)


class Mistakes(CouplingTest):
    def setUp(self):
        self.coupling = self.prepare(configuration(2, "serial-implicit"), surface(2, 20), surface(2, 30))

    def assert_fails(self, message, *flags, connected=True):
        """Once the two are connected, Solid ends by itself in this scheme. In an explicit one it would hang."""
        statuses = self.coupling.run("adapter", *flags, grace=30 if connected else 0)
        self.assertEqual(statuses["Fluid"], 1, self.coupling.log("Fluid"))
        self.assertRegex(self.coupling.log("Fluid"), "Failed: .*" + message)
        if connected:
            self.assertNotIn(statuses["Solid"], [0, None], self.coupling.log("Solid"))

    def test_wrong_dimensions(self):
        self.assert_fails('"Solid-Mesh": it is 2D, but the solver\'s mesh is 3D', "claim-3d")

    def test_array_sized_for_the_received_mesh(self):
        self.coupling.write("Fluid.Force", [1.0] * 40)
        self.assert_fails('"Force" has 40 values. Give 2 for each of the solver\'s own 30 vertices')

    def test_writing_with_cells(self):
        both = "mappings: {Solid-Mesh-to-Fluid-Mesh: {}, Fluid-Mesh-to-Solid-Mesh: {constraint: nodal-loads}}"
        (self.coupling.folder / "mappings.yaml").write_text(both)
        self.assert_fails("writing are nodal-loads, but must be conservative")

    def test_reading_conservatively(self):
        (self.coupling.folder / "mapping.yaml").write_text("constraint: conservative")
        self.assert_fails("reading are conservative, but must be consistent")

    def test_writing_before_initialize(self):
        self.assert_fails(r"initialize\(\) has to be called before", "write-early", connected=False)

    def test_constructing_after_initialize(self):
        self.assert_fails("setMeshAccessRegion", "construct-late", connected=False)

    def test_no_api_access(self):
        config = configuration(2, mappings=mappings("nearest-neighbor"))
        self.coupling = self.prepare(config, surface(2, 20), surface(2, 30))
        self.assert_fails("api-access", connected=False)


class Launcher(unittest.TestCase):
    def test_the_tutorial_stops_one_participant_when_the_other_fails(self):
        scripts = {
            "solid": 'echo $$ > "$(dirname "$0")/pid"; exec sleep 50',
            "fluid": 'until [ -s "$(dirname "$0")/pid" ]; do sleep 0.01; done; exit 3',
        }
        with tempfile.TemporaryDirectory() as folder:
            for name, script in scripts.items():
                Path(folder, f"panel_{name}").write_text(f"#!/bin/sh\n{script}\n")
                Path(folder, f"panel_{name}").chmod(0o700)
            launcher = Path(__file__).resolve().parents[2] / "tutorials/precice/run.sh"
            self.assertEqual(subprocess.run([launcher, folder], timeout=40).returncode, 3)
            with self.assertRaises(ProcessLookupError):
                os.kill(int(Path(folder, "pid").read_text()), 0)
