"""The adapter in a parallel participant of a real preCICE coupling."""

import math

from coupling import LOADS, STATES, configuration, field, surface
from test_coupling import CouplingTest


def joined(parts):
    return [vertex for part in parts for vertex in part]


def sums(values, vertices):
    components = len(values) // len(vertices)
    return [math.fsum(values[c::components]) for c in range(components)]


def short(*arguments, **keywords):
    return configuration(*arguments, **keywords).replace('windows value="4"', 'windows value="3"')


class Parallel(CouplingTest):
    def spread(self, config, solid, parts):
        coupling = self.prepare(config, solid, joined(parts))
        coupling.split("Fluid", parts)
        return coupling

    def assert_right(self, coupling, solid, fluid, k=1):
        """What Fluid read and wrote in its k-th iteration."""
        for state, load in zip(STATES, LOADS, strict=True):
            self.assert_close(coupling.received(state)[k - 1], field(state, fluid), 2e-4, k)
            self.assert_close(sums(coupling.received(load)[k], solid), sums(field(load, fluid), fluid), 1e-12, k)

    def regions(self, coupling):
        return [coupling.output(f"Fluid{rank}.region")[0] for rank in range(coupling.ranks["Fluid"])]

    def test_slabs_with_a_seam_and_an_empty_rank_agree_with_the_serial_participant(self):
        # Every other line of the fluid's grid is one of the solid's, so cuts go through vertices.
        solid, fluid = surface(3, 17), surface(3, 33)
        parts = [[], fluid[: 33 * 10], fluid[33 * 9 :]]
        coupling = self.complete(self.spread(short(3), solid, parts))
        self.assert_right(coupling, solid, joined(parts))
        serial = self.complete(self.prepare(short(3), solid, joined(parts)))
        for data in STATES:
            self.assert_close(coupling.received(data)[0], serial.received(data)[0], 2e-4)
        regions = self.regions(coupling)
        self.assertCountEqual(joined(regions), joined(solid))
        self.assertLess(max(map(len, regions)), len(joined(solid)) / 2)

    def test_a_parallel_partner_with_two_level_initialization_and_one_set_up(self):
        solid, fluid = surface(2, 90), surface(2, 131)
        parts = [fluid[::2], fluid[1::2]]
        config = short(2).replace("<m2n:sockets", '<m2n:sockets use-two-level-initialization="true"')
        coupling = self.spread(config, solid, parts)
        coupling.split("Solid", [solid[:20], solid[20:]])
        (coupling.folder / "mapping.yaml").write_text("max-amplification: 30")
        self.assert_right(self.complete(coupling), solid, joined(parts))

    def test_all_ranks_set_up_again_when_one_changes_its_mesh(self):
        solid, before, after = surface(2, 90), surface(2, 50), surface(2, 61)
        coupling = self.spread(short(2), solid, [before, []])
        coupling.give("Fluid1", after, ".next")
        (coupling.folder / "mappings.yaml").write_text(
            "mappings: {Solid-Mesh-to-Fluid-Mesh: {}, Fluid-Mesh-to-Solid-Mesh: {constraint: conservative}}"
        )
        self.complete(coupling)
        self.assert_right(coupling, solid, before)
        both = before + after
        self.assert_close(coupling.received("Temperature")[2], field("Temperature", both), 2e-4, 3)
        self.assert_close(sums(coupling.received("Force")[2], solid), sums(field("Force", both), both), 1e-12, 2)

    def test_the_received_mesh_may_change_on_one_rank_only(self):
        solid, fluid = surface(2, 90), surface(2, 50)
        config = short(2, "parallel-explicit", root='experimental="true" allow-remeshing="true"', loads=())
        coupling = self.spread(config, solid, [fluid[:25], fluid[25:]])
        (coupling.folder / "Fluid.Heat").unlink()
        coupling.give("Solid", solid[:-2] + solid[-1:], ".next")
        self.complete(coupling)
        self.assert_close(coupling.received("Displacement")[2], field("Displacement", fluid), 2e-4, 2)
        self.assertEqual(len(joined(self.regions(coupling))), 2 * 89)

    def test_a_rank_may_receive_nothing_and_ranks_may_share_a_vertex(self):
        # All cuts go through the one vertex, which is the solid's first.
        solid = surface(2, 90)
        coupling = self.complete(self.spread(short(2), solid, [[], solid[:1], []]))
        self.assert_right(coupling, solid, solid[:1])
        self.assertEqual(sorted(map(len, self.regions(coupling))), [0, 2, 180])

    def test_without_a_communicator_each_rank_receives_all_and_precice_adds_the_loads(self):
        solid, fluid = surface(2, 90), surface(2, 131)
        parts = [fluid[:50], [], fluid[49:]]
        coupling = self.complete(self.spread(short(2), solid, parts), "adapter", "no-communicator")
        self.assert_right(coupling, solid, joined(parts))
        self.assertEqual(self.regions(coupling), [joined(solid)] * 3)

    def test_a_failure_on_one_rank_reaches_all(self):
        fluid = surface(2, 30)
        coupling = self.spread(short(2, "serial-implicit"), surface(2, 20), [fluid[:10], fluid[10:]])
        coupling.write("Fluid1.Force", [1.0] * 3)
        statuses = coupling.run("adapter", grace=30)
        log = coupling.log("Fluid")
        self.assertNotIn(statuses["Fluid"], [0, None], log)
        message = 'On rank 1: Cannot map with the preCICE mesh "Solid-Mesh": the array for "Force" has 3 values'
        self.assertEqual(log.count(message), 2, log)
