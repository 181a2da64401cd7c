"""Distributed mappings of NumPy arrays on three ranks. The last has no source, and the first no target."""

import unittest

import numpy as np
from harness import SOURCE, TARGET, Case, cloud, linear
from mpi4py import MPI

import rbfmap

WORLD = MPI.COMM_WORLD
RANK = WORLD.rank
OWN_SOURCE = SOURCE[(SOURCE[:, 0] > 0.4) == RANK]
OWN_TARGET = TARGET[1 + (TARGET[:, 1] > 0.5) == RANK]


def on(rank, special, usual):
    return special if rank == RANK else usual


class RanksTest(Case):
    def assert_all_fail(self, kind, pattern, function, *arguments, **keywords):
        with self.assertRaisesRegex(kind, pattern) as caught:
            function(*arguments, **keywords)
        self.assertEqual(len(set(WORLD.allgather(str(caught.exception)))), 1)

    def test_maps_evaluates_and_updates(self):
        mapping = rbfmap.Mapping(OWN_SOURCE, OWN_TARGET, comm=WORLD)
        self.assertEqual(mapping.report["ranks"], 3)
        self.assert_close(mapping.map(linear(OWN_SOURCE)), linear(OWN_TARGET))
        points = 0.2 + 0.6 * cloud(10 * RANK, RANK)
        self.assert_close(mapping.evaluate(linear(OWN_SOURCE), points), linear(points))
        mapping.update(target=points)
        self.assert_close(mapping.map(linear(OWN_SOURCE)[:, 0]), linear(points)[:, 0])

    def test_keeps_sums(self):
        mapping = rbfmap.Mapping(OWN_TARGET, OWN_SOURCE, comm=WORLD, constraint="conservative")
        loads = cloud(len(OWN_TARGET), RANK)
        self.assert_close(WORLD.allreduce(mapping.map(loads).sum(0)), WORLD.allreduce(loads.sum(0)), 1e-10)
        self.assert_close(mapping.map_transposed(linear(OWN_SOURCE)), linear(OWN_TARGET))

    def test_outlives_its_communicator(self):
        comm = WORLD.Split(RANK % 2)
        mapping = rbfmap.Mapping(SOURCE[comm.rank :: comm.size], TARGET, comm=comm)
        values = linear(SOURCE[comm.rank :: comm.size])
        comm.Free()
        self.assert_close(mapping.map(values), linear(TARGET))
        for wrong in (comm, "world"):
            self.assertRaisesRegex(rbfmap.Error, "communicator", rbfmap.Mapping, SOURCE, TARGET, comm=wrong)

    def test_one_rank_fails_the_set_up(self):
        for kind, pattern, wrong in [
            (rbfmap.InvalidInputError, "shape", {"source": np.zeros(4)}),
            (rbfmap.InvalidInputError, "TypeError", {"source": rbfmap.Mesh(SOURCE, name=5)}),
            (rbfmap.InvalidOptionError, "absent.yaml", {"config": "absent.yaml"}),
            (rbfmap.InvalidOptionError, "metod", {"metod": "rbf"}),
        ]:
            arguments = {"source": OWN_SOURCE, "target": OWN_TARGET, "comm": WORLD} | on(1, wrong, {})
            self.assert_all_fail(kind, f"^On rank 1: .*{pattern}", rbfmap.Mapping, **arguments)

    def test_one_rank_fails_a_call_and_the_mapping_lives_on(self):
        mapping = rbfmap.Mapping(OWN_SOURCE, OWN_TARGET, comm=WORLD)
        values, wrong = linear(OWN_SOURCE), np.zeros(7)
        for rank, call in [
            (2, lambda: mapping.map(on(2, wrong, values))),
            (1, lambda: mapping.map(on(0, values, wrong))),
            (1, lambda: mapping.map(on(1, values * np.nan, values))),
            (0, lambda: mapping.map(values, out=on(0, wrong, None))),
            (0, lambda: mapping.map_transposed(on(0, wrong, OWN_TARGET))),
            (1, lambda: mapping.evaluate(values, on(1, wrong, TARGET))),
            (2, lambda: mapping.update(target=on(2, None, TARGET))),
            (1, lambda: mapping.reserve(on(1, "three", 3))),
        ]:
            self.assert_all_fail(rbfmap.InvalidInputError, f"^On rank {rank}: ", call)
            self.assert_close(mapping.map(values), linear(OWN_TARGET))

    def test_a_log_that_raises_cancels_on_all_ranks(self):
        def cancel(event):
            raise KeyError("enough")

        with self.assertRaises((KeyError, rbfmap.Error)):
            rbfmap.Mapping(OWN_SOURCE, OWN_TARGET, comm=WORLD, log=on(1, cancel, None))


if __name__ == "__main__":
    unittest.main(failfast=True)
