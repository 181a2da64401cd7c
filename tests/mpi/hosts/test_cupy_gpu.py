"""Distributed mappings of CuPy arrays on two ranks, which may share a GPU."""

import unittest

from harness import SOURCE, TARGET, Case, linear, require, require_gpu

import rbfmap

require_gpu()
cupy = require("cupy")
WORLD = require("mpi4py.MPI").COMM_WORLD
OWN_SOURCE = SOURCE[(SOURCE[:, 0] > 0.4) == WORLD.rank]


class CuPyTest(Case):
    def test_coordinates_and_fields_on_the_gpu(self):
        for target in (TARGET[WORLD.rank :: 2], TARGET[: 100 * WORLD.rank]):
            mapping = rbfmap.Mapping(cupy.asarray(OWN_SOURCE), cupy.asarray(target), comm=WORLD)
            self.assertEqual(mapping.gpu_device_id, cupy.cuda.Device().id)
            self.assert_close(mapping.map(cupy.asarray(linear(OWN_SOURCE))).get(), linear(target))

    def test_ranks_spread_over_the_gpus_and_map_on_streams(self):
        mapping = rbfmap.Mapping(OWN_SOURCE, TARGET, comm=WORLD)
        self.assertEqual(mapping.gpu_device_id, WORLD.rank % cupy.cuda.runtime.getDeviceCount())
        with cupy.cuda.Device(mapping.gpu_device_id):
            values = cupy.asarray(linear(OWN_SOURCE))
            self.assert_invalid("^On rank 1: .*shape", mapping.map, values[WORLD.rank :])
            with cupy.cuda.Stream() as stream:
                self.assert_close(mapping.map(2 * values, stream=stream).get(), 2 * linear(TARGET))


if __name__ == "__main__":
    unittest.main(failfast=True)
