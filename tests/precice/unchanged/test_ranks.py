"""`rbfmap precice` with solvers that run on several ranks."""

import math
import os
import re
import socket
import unittest
from dataclasses import replace
from itertools import pairwise

from cases import (
    ALL,
    BOTH_READ,
    CLUSTERS,
    IMPLICIT,
    NEAREST,
    PROJECTION,
    Case,
    CaseTest,
    Run,
    curve,
    first_field,
    fluid_mappings,
    initial,
    sheet,
    three_solvers,
    two_solvers,
)


class Parallel(CaseTest):
    def test_seams_and_an_empty_rank_give_the_serial_result(self):
        config = two_solvers("parallel-explicit", **BOTH_READ, attributes='initialize="true"')
        fluid, solid = curve(23), curve(17)
        ours = self.complete(Case(config, {"F": [[], fluid[:12], fluid[11:]], "S": [solid[:9], solid[8:]]})).readings()
        for key, steps in self.complete(Case(config), ()).readings().items():
            seam = 2 * (12 if key[0] == "F" else 9)
            self.assert_close(sum(ours[key], []), sum((step[:seam] + step[seam - 2 :] for step in steps), []), 1e-7)

    def test_quasi_newton_with_loads(self):
        self.compare(Case(IMPLICIT, {"F": [curve(23)[:8], [], curve(23)[8:]], "S": [curve(17)[:5], curve(17)[5:]]}))

    def test_one_participant_accepts_two_partners_with_two_level_initialization(self):
        case = three_solvers("Fluid", "Third")
        case.config = case.config.replace("<m2n:sockets", '<m2n:sockets use-two-level-initialization="true"')
        case.config = case.config.replace('from="Solid"/>', 'from="Solid" geometric-filter="on-primary-rank"/>')
        case.meshes = {name: [whole[:5], whole[5:]] for name, [whole] in case.meshes.items()}
        # preCICE's global methods fail with two levels, so its serial run is the reference.
        self.assert_same_readings(self.complete(case), self.complete(three_solvers(), ()), 1e-7, True)

    def test_the_greeting_and_the_run_use_the_fixed_ports(self):
        with socket.create_server(("127.0.0.1", 0)) as between:
            with socket.create_server(("127.0.0.1", 0)) as within:
                ranks = f'<intra-comm:sockets port="{within.getsockname()[1]}"/>'
            # preCICE can use a fixed port only if no other ranks than the first connect.
            m2n = f'<m2n:sockets port="{between.getsockname()[1]}" enforce-gather-scatter="true"'
            config = two_solvers(fluid=fluid_mappings() + ranks).replace("<m2n:sockets", m2n)
            case = Case(config, {"F": [curve(23)[:8], curve(23)[8:]], "S": [curve(17)]})
            blocked = self.launch(case, case.solvers, grace=0)
        self.assertRegex("".join(map(blocked.log, case.solvers)), "preCICE cannot connect .* already in use")
        self.assert_same_readings(self.complete(case), self.complete(Case(two_solvers()), ()), 1e-7, False)

    def test_ranks_take_only_their_part_of_a_large_mesh(self):
        fluid = sheet(60)
        case = Case(
            two_solvers(fluid=fluid_mappings(CLUSTERS), dimensions=3, attributes='initialize="true"'),
            {"F": [fluid], "S": [sheet(130)]},
            options="",
        )
        ours = self.complete(replace(case, meshes=case.meshes | {"F": [fluid[:300], fluid[300:]]}))
        self.assertLess(int(re.search(r"S to F.* (\d+) to 300 vertices on rank 0", ours.log("Fluid"))[1]), 9000)
        self.assertNotIn("warning", ours.log("Fluid"))
        split, whole = ours.readings(), self.complete(case).readings()
        self.assert_close(split["F", "Shift"][0], whole["F", "Shift"][0], 1e-8)
        self.assert_close([sum(split["S", "Force"][0])], [sum(whole["S", "Force"][0])], 1e-8)

    def test_a_rank_reads_only_the_parts_near_its_own(self):
        fluid, solid = curve(700)[:200], curve(2000)
        case = Case(initial(fluid_mappings(CLUSTERS)), options="")
        case.meshes = {"F": [fluid[:100], fluid[100:]], "S": [solid[:1000], solid[1000:]]}
        with self.holding_fluid_back(case) as (folder, summaries):
            summaries.with_suffix(".1").write_text("")  # the part of Solid's second rank
        run = Run(folder, {})
        self.assert_close(run.readings()["F", "Shift"][0], first_field(fluid), 1e-9)
        self.assertEqual(run.readings()["S", "Force"][0][2000:], [0] * 2000)
        self.assertLess(int(re.search(r"S to F.* (\d+) to 100 vertices on rank 0", run.log("Fluid"))[1]), 400)

    def test_a_flat_part_still_keeps_the_moment_across_a_gap(self):
        # Solid is an L, and Fluid lies beside its long leg. Only the short leg tells slopes across the gap.
        solid = [(k / 600, 0) for k in range(600)] + [(1, k / 600) for k in range(300)]
        fluid = [(k / 97, 0.002) for k in range(2, 60)]
        case = Case(initial(fluid_mappings(CLUSTERS)), {"F": [fluid[:20], fluid[20:]], "S": [solid]}, options="")

        def moment(points, forces):
            return math.fsum(x * forces[2 * k + 1] - y * forces[2 * k] for k, (x, y) in enumerate(points))

        forces = self.complete(case).readings()["S", "Force"][0]
        self.assert_close([moment(solid, forces)], [moment(fluid, first_field(fluid))], 1e-10)

    def test_cells_join_across_the_seams_of_both_solvers(self):
        fluid, solid = curve(301), curve(400)
        case = Case(initial(fluid_mappings(PROJECTION)), flags=ALL)
        case.meshes = {"F": [fluid[:100], fluid[100:]], "S": [solid[:251], [], solid[250:]]}
        run = self.complete(case)
        self.assertIn("S to F: rbf-pum-direct with cells", run.log("Fluid"))
        self.assertNotIn("warning", run.log("Fluid"))
        self.assert_close(run.readings()["F", "Shift"][0], first_field(fluid), 1e-8)
        self.assert_close([sum(run.readings()["S", "Force"][0])], [sum(first_field(fluid))], 1e-12)

    def test_a_volume_takes_the_serial_method_however_it_is_cut(self):
        def place(radius, degrees):
            return radius * math.cos(math.radians(degrees)), radius * math.sin(math.radians(degrees))

        wall = [place(1, k / 2) for k in range(181)]
        rings = [place(0.995 + 0.005 * 1.2**i, k * 90 / 44) for i in range(36) for k in range(45)]
        sectors = sorted(rings, key=lambda p: math.atan2(p[1], p[0]))
        for fluid, ends in (rings, [0, 0, 450, 1620]), (sectors, [0, 540, 1080, 1620]):
            whole = Case(initial(fluid_mappings(NEAREST)), {"F": [fluid], "S": [wall]}, flags=ALL)
            parts = [fluid[a:b] for a, b in pairwise(ends)]
            serial, ours = self.complete(whole), self.complete(replace(whole, meshes={"F": parts, "S": [wall]}))
            self.assertIn("S to F: rbf-global-direct", serial.log("Fluid"))
            self.assertNotIn("warning", ours.log("Fluid"))
            for key, steps in serial.readings().items():
                self.assert_close(ours.readings()[key][0], steps[0], 1e-7)

    def test_ranks_share_the_cores(self):
        program = ["env", "-u", "OMP_NUM_THREADS", os.environ["SOLVER_CPP"]]
        case = Case(two_solvers(), {"F": [curve(23)[:8], curve(23)[8:]], "S": [curve(17)]}, programs={"Fluid": program})
        threads = int(re.search(r"S to F.* cpu with (\d+) thread", self.complete(case).log("Fluid"))[1])
        self.assertLessEqual(threads, max(len(os.sched_getaffinity(0)) // 2, 1))

    def test_writing_consistently_is_refused_as_by_precice(self):
        case = Case(
            two_solvers(fluid=fluid_mappings(write="consistent")), {"F": [curve(9), curve(8)], "S": [curve(17)]}
        )
        self.assertIn("only", self.launch(case, case.solvers, grace=0).log("Fluid"))


if __name__ == "__main__":
    unittest.main()
