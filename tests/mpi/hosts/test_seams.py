"""What the seams between three ranks must not change, on cells."""

import unittest
from dataclasses import replace

import numpy as np
from harness import Case, cloud
from on_ranks import POLYHEDRON, WORLD, Part, SpreadMapping
from structures import FACES, HEXAHEDRON, LINE, QUAD, Grid, block, steps

import rbfmap


def jittered(grid, size):
    inner = (grid.points > grid.points.min(axis=0)) & (grid.points < grid.points.max(axis=0))
    return Grid(grid.points + inner * size * (cloud(len(grid.points), 5) - 0.5), grid.cells, grid.kind)


def as_polyhedra(grid):
    faces = np.concatenate([np.full((len(grid.cells), 6, 1), 4), grid.cells[:, FACES]], axis=2).reshape(-1, 30)
    return rbfmap.Mesh(grid.points, np.insert(faces, 0, 6, axis=1), cell_types=POLYHEDRON)


class Seams(Case):
    def test_parts_that_touch_stay_apart_if_each_has_a_rank_of_its_own(self):
        def own_block(count):
            return block(steps(count + WORLD.rank, WORLD.rank, WORLD.rank + 1), *[steps(count + WORLD.rank)] * 2)

        source, target = own_block(4), own_block(6)
        for constraint in "consistent", "integral-preserving":
            mapping = rbfmap.Mapping(source.mesh(), target.mesh(), comm=WORLD, constraint=constraint)
            error = abs(mapping.map(np.full(len(source.points), 1000.0 * WORLD.rank)) - 1000 * WORLD.rank).max()
            self.assertLess(WORLD.allreduce(error), 1e-6)

    def test_warped_polyhedra_have_no_boundary_at_a_seam(self):
        solid = jittered(block(*[steps(5)] * 3), 0.05)
        wall = block(*[steps(7)] * 3).skin()
        forces = SpreadMapping(as_polyhedra(solid), wall.mesh(), constraint="pressure-loads").map(solid.points[:, 2])
        self.assert_close(forces.sum(axis=0), [0, 0, 1])

    def test_a_rough_field_has_no_step_between_the_regions(self):
        plate, line = block(steps(30), steps(20)), np.linspace([0, 0.3, 0], [1, 0.7, 0], 20000)
        mapping = SpreadMapping(plate.mesh(), line, bounds="none")
        self.assertLess(abs(np.diff(mapping.map(cloud(len(plate.points), 1)[:, 0]))).max(), 0.01)

    def test_a_boundary_layer_follows_its_wall(self):
        def layers(around):
            radii = 1 + 1e-4 * np.concatenate([[0], 1.25 ** np.arange(40)])
            grid = block(radii, steps(around, 0, 2 * np.pi)).moved(lambda r, a, _: (r * np.cos(a), r * np.sin(a), 0))
            points = grid.welded().points[:, :2]
            return rbfmap.Mesh(points, grid.welded().cells, cell_types=grid.kind), np.hypot(*points.T) - 1

        (source, heights), (target, wanted) = layers(60), layers(131)
        self.assert_close(SpreadMapping(source, target).map(np.tanh(heights / 2e-3)), np.tanh(wanted / 2e-3), 0.02)

    def test_a_solid_moves_by_a_global_method_however_it_is_cut(self):
        for count in 9, 10, 11:
            solid = block(*[steps(count)] * 3)
            self.assertEqual(SpreadMapping(solid.skin().mesh(), solid.mesh()).report["method"], "rbf-global-direct")

    def test_a_subset_does_not_make_orphans_of_the_nodes_on_a_seam(self):
        plate, sites = block(steps(24), steps(24)), cloud(300, 2) * [0.4, 1, 0]
        loose = np.vstack([plate.points, [0.21, 0.52, 0]])
        for limit in 0.6, 0.7, 0.8:
            source = rbfmap.Mesh(
                loose * [1, 1 + limit, 1], plate.cells, cell_types=plate.kind, subset=loose[:, 0] < limit
            )
            field = np.append(plate.points[:, 0], 1e6)
            self.assert_close(SpreadMapping(source, sites).map(field), sites[:, 0])

    def test_a_twisted_cell_is_a_mishap_even_on_a_rank_with_few(self):
        solid = block(*[steps(6)] * 3)
        cells = solid.cells.copy()
        cells[0, [0, 1]] = cells[0, [1, 0]]
        own = [cells[:2], cells[2:100], cells[100:]][WORLD.rank]
        nodes, own = np.unique(own, return_inverse=True)
        source = Grid(solid.points[nodes], own.reshape(-1, 8), HEXAHEDRON).mesh(on_cells=True)
        mapping = rbfmap.Mapping(source, Part(solid.mesh()).mesh, comm=WORLD, constraint="nodal-loads")
        self.assertAlmostEqual(WORLD.allreduce(mapping.map(np.ones(mapping.shape[1])).sum()), 1, delta=0.01)

    def test_ranks_may_update_different_meshes(self):
        plate, finer = block(steps(12), steps(12)), block(steps(17), steps(19))
        source, target = Part(plate.mesh()), Part(finer.mesh())
        mapping = rbfmap.Mapping(source.mesh, target.mesh, comm=WORLD)
        mapping.update(source.mesh if WORLD.rank != 1 else None, target.mesh if WORLD.rank != 0 else None)
        self.assert_close(target.assemble(mapping.map(plate.points[source.rows]), False), finer.points)

    def test_no_rank_holds_twice_its_share_even_if_one_is_given_all(self):
        source, target = block(steps(150), steps(150)), block(steps(140), steps(160))
        empty = rbfmap.Mesh(np.empty((0, 3)))
        for constraint in "consistent", "pressure-loads":
            meshes = (source.mesh(), target.mesh())
            whole = WORLD.rank == 0 and rbfmap.Mapping(*meshes, constraint=constraint).report["peak_memory_bytes"]
            own = rbfmap.Mapping(*(meshes if WORLD.rank == 0 else [empty] * 2), comm=WORLD, constraint=constraint)
            self.assertLess(max(WORLD.allgather(own.report["peak_memory_bytes"])), 2 * WORLD.bcast(whole) / WORLD.size)


class VertexIds(Case):
    """Each rank has a cube, beside that of the rank before. Their nodes match."""

    def cube(self, are_joined):
        cube = block(steps(4, WORLD.rank, WORLD.rank + 1), steps(4), steps(4))
        return replace(cube.mesh(), vertex_ids=np.arange(125) + WORLD.rank * (100 if are_joined else 125))

    def load_last_interface(self, target, **options):
        wall = block(steps(7), steps(7)).moved(lambda y, z, _: (2, y, z))
        source = wall.mesh(on_cells=True) if WORLD.rank == 0 else np.empty((0, 3))
        return rbfmap.Mapping(source, target, comm=WORLD, constraint="nodal-loads", **options)

    def received(self, mapping):
        return WORLD.allreduce(mapping.map(np.ones(mapping.shape[1])).sum())

    def test_they_tell_a_face_between_two_solids_from_a_seam(self):
        self.assertAlmostEqual(self.received(self.load_last_interface(self.cube(False))), 1, delta=1e-12)
        self.assert_invalid("do not overlap", self.load_last_interface, self.cube(True))

    def test_they_last_through_an_update_until_others_come(self):
        mapping = self.load_last_interface(self.cube(False), keep_clusters=True)
        mapping.update(target=self.cube(False).coordinates + [0.001, 0, 0])
        self.assertAlmostEqual(self.received(mapping), 1, delta=1e-12)
        joined = replace(self.cube(True), coordinates=self.cube(True).coordinates + [0.001, 0, 0])
        self.assert_invalid("do not overlap", lambda: mapping.update(target=joined))

    def test_they_serve_a_source_that_is_placed_or_masked(self):
        wall = block(steps(7), steps(7)).moved(lambda y, z, _: (7, y, z))
        target = wall.mesh() if WORLD.rank == 0 else np.empty((0, 3))
        source = replace(self.cube(False), on_cells=True)
        mapping = rbfmap.Mapping(source, target, comm=WORLD, constraint="nodal-loads", source_shift=(5, 0, 0))
        ones = np.ma.masked_array(np.ones(64), np.arange(64) + 64 * WORLD.rank == 0)
        for field in ones.data, ones:
            self.assertAlmostEqual(WORLD.allreduce(mapping.map(field).sum()), 2, delta=1e-12)

    def test_a_beam_shares_its_node_with_the_shell_of_another_rank(self):
        plate = block(steps(6), steps(6))
        beam = Grid(plate.points[24] + steps(5)[:, None] * [0, 0, 1], np.arange(5)[:, None] + [0, 1], LINE)
        parts = [
            rbfmap.Mesh(plate.points, plate.cells, cell_types=QUAD, vertex_ids=np.arange(49)),
            replace(beam.mesh(), vertex_ids=[24, *range(49, 54)]),
            rbfmap.Mesh(np.empty((0, 3))),
        ]
        joint = plate.points[[24]] if WORLD.rank == 2 else np.empty((0, 3))
        mapping = rbfmap.Mapping(joint, parts[WORLD.rank], comm=WORLD, constraint="conservative")
        loads = WORLD.allgather(mapping.map(np.ones(len(joint))))
        self.assert_close([loads[0][24], loads[1][0]], [0.5, 0.5])

    def test_mistakes_are_refused(self):
        cube = self.cube(True)
        for message, ids in {
            "lie at different places": np.arange(125),
            "on some ranks only": cube.vertex_ids if WORLD.rank != 1 else None,
            "125 vertices and 124 vertex IDs": cube.vertex_ids[WORLD.rank // 2 :],
            "as integers": cube.vertex_ids + 0.5,
        }.items():
            self.assert_invalid(message, self.load_last_interface, replace(cube, vertex_ids=ids))


if __name__ == "__main__":
    unittest.main(failfast=True)
