"""Each pair of features on three ranks, beside whole meshes. The last rank has no source, and the first no target."""

import unittest

import numpy as np
from harness import Case
from mpi4py import MPI
from pairs import all_pairs
from structures import LINE, Grid, steps
from test_frames import cone, swirl

import rbfmap

WORLD = MPI.COMM_WORLD


def share_out(whole, part):
    """The part's rows of a whole mesh's loads, shared among the ranks that have them."""
    return whole[part.rows] / WORLD.allreduce(np.bincount(part.rows, minlength=len(whole)))[part.rows, None]


def room_to_clip(pair, source, target, field):
    """At the rim, other clusters have other ranges. Each holds the nearest value, so no clip goes beyond that."""
    free, nearest = (
        rbfmap.Mapping(source.mesh, target.mesh, **pair.options | {"bounds": "none"} | method).map(field)
        for method in ({}, {"method": "nearest-neighbor", "keep_clusters": False})
    )
    x, y, _ = target.places.T
    return (np.abs(free - nearest).T * ((x <= 0.05) | (x >= 1) | (y <= 0.05))).T


class PairsOnRanksTest(Case):
    def check(self, pair):
        whole_source, whole_target = pair.part("source"), pair.part("target")
        whole = rbfmap.Mapping(whole_source.mesh, whole_target.mesh, **pair.options)
        source = pair.part("source", choose=lambda centres: (centres[:, 0] > 0.5) == WORLD.rank)
        target = pair.part("target", choose=lambda centres: 1 + (centres[:, 1] > 0.6) == WORLD.rank)
        mapping = rbfmap.Mapping(source.mesh, target.mesh, comm=WORLD, **pair.options)
        self.assertEqual(mapping.report["method"], whole.report["method"])

        field = pair.field(whole_source)
        own = share_out(field, source) if "conservative" in pair.names else field[source.rows]
        result, expected = mapping.map(own), whole.map(field)
        if pair.names & {"conservative", "nodal-loads", "pressure-loads"}:  # by their work on smooth motions
            work = WORLD.allreduce(np.cos(target.places.T) @ result)
            wanted = np.cos(whole_target.places.T) @ expected
            error = np.abs(work - wanted).max() / np.abs(wanted).max()
        else:  # where the target reaches beyond the source, other clusters extrapolate otherwise
            room = (
                room_to_clip(pair, whole_source, whole_target, field) if "bounds: local" in pair.names else 0 * expected
            )
            errors = np.abs(result - expected[target.rows]) - room[target.rows]
            error = errors[target.places[:, 1] < 1].max(initial=0)
        self.assertLess(WORLD.allreduce(error, MPI.MAX), 2e-3)
        for total in "source_total", "lost_total":
            self.assert_close(mapping.report.get(total, 0), whole.report.get(total, 0))

        if not pair.lacks("transpose", mapping.report):
            back = np.random.default_rng(WORLD.rank).standard_normal(result.shape)
            linear = rbfmap.Mapping(source.mesh, target.mesh, comm=WORLD, **pair.linear_options)
            difference = np.vdot(linear.map(own), back) - np.vdot(own, mapping.map_transposed(back))
            self.assertAlmostEqual(WORLD.allreduce(difference), 0, delta=1e-7)
        if not pair.lacks("gradient", mapping.report):
            error = np.abs(mapping.gradient(own) - whole.gradient(field)[target.rows])[target.places[:, 1] < 1]
            self.assertLess(WORLD.allreduce(error.max(initial=0), MPI.MAX), 5e-2)
        if not pair.lacks("matrix", mapping.report):
            left, right = mapping.matrix_factors()
            matrix = mapping.matrix()
            flat = np.concatenate(WORLD.allgather(own)).reshape(matrix.shape[1], -1)
            image = matrix @ flat + left @ WORLD.allreduce(right @ flat)
            wanted = linear.map(own)
            self.assertLess(WORLD.allreduce(abs(image.reshape(wanted.shape) - wanted).max(initial=0), MPI.MAX), 1e-7)
        if not pair.lacks("error estimate", mapping.report):
            errors, wanted = np.abs(mapping.cross_validate(own)), np.abs(whole.cross_validate(field))
            self.assertLess(abs(np.log(np.median(np.concatenate(WORLD.allgather(errors))) / np.median(wanted))), 1)
            bump = np.linalg.norm(whole_source.places[:, :2] - 0.5, axis=1).argmin() == source.rows  # at the seam
            errors = mapping.cross_validate(own + bump[:, None])[bump]
            self.assertLess(WORLD.allreduce(abs(errors + 1).max(initial=0), MPI.MAX), 0.02)
        mapping.update(target=target.mesh)
        keeps = "kept_clusters" in mapping.report
        self.assertLess(
            WORLD.allreduce(abs(mapping.map(own) - result).max(initial=0), MPI.MAX), 1e-9 if keeps else 1e-300
        )

    def test_each_pair(self):
        for pair in all_pairs():
            if not pair.is_refused:
                with self.subTest(sorted(pair.names)):
                    self.check(pair)


def cut(grid, first_rank):
    """A half of the cells for each of two ranks, and the whole mesh's numbers of their nodes."""
    chosen = first_rank + (np.arange(len(grid.cells)) % 7 < 3) == WORLD.rank
    nodes, cells = np.unique(grid.cells[chosen], return_inverse=True)
    return Grid(grid.points[nodes], cells.reshape(-1, grid.cells.shape[1]), grid.kind), nodes


class SymmetryOnRanksTest(Case):
    def test_sectors_and_sections_give_what_one_rank_gives(self):
        radii = steps(14, 1, 2)
        line = Grid(np.column_stack([radii, radii / 2, 0 * radii]), np.arange(14)[:, None] + [0, 1], LINE)
        for whole_source, keys in (cone(0, 60, 24), {"sectors": 6}), (line, {"revolve": True}):
            for whole_target in cone(0, 360, 50), cone(95, 155, 17):
                (source, nodes), (target, sites) = cut(whole_source, 0), cut(whole_target, 1)
                sharers = WORLD.allreduce(np.bincount(nodes, minlength=len(whole_source.points)))[nodes, None]
                for constraint in "consistent", "conservative", "nodal-loads":
                    with self.subTest(constraint, keys=keys, sites=len(whole_target.points)):
                        options = keys | {"constraint": constraint}
                        field = swirl(whole_source.points)
                        expected = rbfmap.Mapping(whole_source.mesh(), whole_target.mesh(), **options).map(field)
                        mapping = rbfmap.Mapping(source.mesh(), target.mesh(), comm=WORLD, **options)
                        result = mapping.map(field[nodes] / (sharers if constraint == "conservative" else 1))
                        self.assertEqual(mapping.report["warnings"], [])
                        if constraint == "consistent":
                            self.assertLess(
                                WORLD.allreduce(abs(result - expected[sites]).max(initial=0), MPI.MAX), 1e-2
                            )
                        else:
                            total = WORLD.allreduce(result.sum(axis=0))
                            self.assert_close(total, expected.sum(axis=0), 1e-6 * abs(expected).sum())


if __name__ == "__main__":
    unittest.main()
