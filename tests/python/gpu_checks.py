"""What holds for the GPU arrays of any library. A subclass says how that library does each thing."""

import copy

import numpy as np
from harness import NOISE, SOURCE, TARGET, linear

import rbfmap

# About half a second. It holds a stream back, so that work which fails to wait for that stream reads stale values.
STALL_CYCLES = 10**9


class GpuChecks:
    def setUp(self):
        super().setUp()
        self.addCleanup(self.synchronize)
        self.mapping = rbfmap.Mapping(self.gpu(SOURCE), self.gpu(TARGET), executor="cuda")
        self.values, self.out = self.gpu(linear(SOURCE)), self.gpu(np.zeros((300, 3)))
        # Loading a kernel may wait for the whole GPU, so each that a stalled test uses runs once before.
        self.mapping.map(self.values, out=self.out)
        self.mapping.map(self.values, out=self.out, stream=0)
        self.mapping.wait()
        self.stall(1)
        self.values *= 1.0
        self.out *= 0.0
        self.synchronize()

    def assert_holds(self, array, expected, tolerance=1e-9):
        self.assertIs(type(array), type(self.values))
        self.assertEqual(array.device, self.values.device)
        self.assertEqual(array.dtype, self.values.dtype)
        self.assert_close(self.host(array), expected, tolerance)

    def test_gpu_in_gpu_out(self):
        self.assertEqual(self.mapping.gpu_device_id, 0)
        on_host = self.mapping.map(NOISE)
        self.assertIs(type(on_host), np.ndarray)
        self.assert_holds(self.mapping.map(self.values), linear(TARGET))
        self.assert_holds(self.mapping.map(self.gpu(NOISE)), on_host)
        self.assert_holds(self.mapping.map_transposed(self.gpu(on_host)), self.mapping.map_transposed(on_host), 1e-8)

    def test_float32_strides_and_offsets(self):
        self.assert_holds(self.mapping.map(self.gpu(linear(SOURCE).astype(np.float32))), linear(TARGET), 1e-4)
        self.assert_holds(self.mapping.map(self.values[:, 1]), linear(TARGET)[:, 1])
        self.assert_holds(self.mapping.map(self.gpu(linear(SOURCE).T.copy()).T), linear(TARGET))
        self.assert_holds(self.mapping.map(self.gpu(np.vstack([NOISE[:1], linear(SOURCE)]))[1:]), linear(TARGET))

    def test_out_may_be_on_either_side(self):
        self.assertIs(self.mapping.map(linear(SOURCE), out=self.out), self.out)
        self.assert_holds(self.out, linear(TARGET))
        self.assert_close(self.mapping.map(self.values, out=np.empty((300, 3))), linear(TARGET))
        self.assert_invalid("C-contiguous", self.mapping.map, self.values[:, 0], out=self.out[:, 0])

    def test_nothing_is_copied(self):
        # A mapping would stage arrays that came through the host in memory of its own.
        staged, direct = (rbfmap.Mapping(SOURCE, TARGET, executor="cuda") for _ in range(2))
        staged.map(linear(SOURCE))
        self.assertEqual(self.count_allocations(lambda: direct.map(self.values, out=self.out)), 0)
        self.assert_holds(self.out, linear(TARGET))
        self.assertLess(direct.report["memory_bytes"], staged.report["memory_bytes"])
        self.assertEqual(self.count_allocations(lambda: direct.map(self.values)), 1)

    def test_updates_points_and_subsets(self):
        self.assert_holds(self.mapping.evaluate(self.values, self.gpu(TARGET[:9])), linear(TARGET[:9]))
        mask = np.arange(300) % 2 == 0
        self.mapping.update(target=rbfmap.Mesh(self.gpu(TARGET + 0.01), subset=self.gpu(mask)))
        self.assert_holds(self.mapping.map(self.values), linear(TARGET + 0.01) * mask[:, None])
        conservative = rbfmap.Mapping(None, self.gpu(SOURCE), constraint="conservative")
        loads = conservative.deposit(self.gpu(np.ones(300)), self.gpu(TARGET))
        self.assert_close(self.host(loads).sum(), 300.0)

    def test_an_empty_target(self):
        mapping = rbfmap.Mapping(self.gpu(SOURCE), self.gpu(np.empty((0, 3))))
        self.assert_holds(mapping.map(self.values), np.empty((0, 3)))

    def test_the_cpu_executor_refuses_gpu_arrays(self):
        self.assert_invalid("runs on the CPU", rbfmap.Mapping, self.gpu(SOURCE), TARGET, executor="cpu")
        mapping = rbfmap.Mapping(SOURCE, TARGET, executor="cpu")
        self.assert_invalid("runs on the CPU", mapping.map, self.values)
        self.assert_invalid("runs on the CPU", mapping.map, NOISE, out=self.out)
        self.assert_invalid("runs on the CPU", mapping.update, target=self.gpu(TARGET))
        self.assert_invalid("runs on the CPU", mapping.evaluate, NOISE, self.gpu(TARGET))

    def test_a_blocking_map_waits_for_the_current_stream(self):
        with self.using(self.new_stream()):
            self.stall(STALL_CYCLES)
            self.values *= 2.0
            self.mapping.map(self.values, out=self.out)
        self.assert_holds(self.out, 2 * linear(TARGET))

    def test_a_map_on_a_stream_does_not_wait_and_keeps_its_order(self):
        stream = self.new_stream()
        with self.using(stream):
            self.stall(STALL_CYCLES)
            self.values *= 2.0
            self.mapping.map(self.values, out=self.out, stream=stream)
            self.assertFalse(self.is_idle(stream))
            self.out *= 3.0
        stream.synchronize()
        self.assert_holds(self.out, 6 * linear(TARGET), 1e-8)

    def test_a_map_on_another_stream_waits_for_the_current_one(self):
        current, other = self.new_stream(), self.new_stream()
        with self.using(current):
            self.stall(STALL_CYCLES)
            self.values *= 2.0
            self.mapping.map(self.values, out=self.out, stream=self.address(other))
        self.mapping.wait()
        self.assert_holds(self.out, 2 * linear(TARGET))

    def test_a_temporary_lasts_until_its_stream_has_read_it(self):
        stream = self.new_stream()
        spare = [self.values * 1.0 for _ in range(9)]  # so that the pool need not ask CUDA for memory below
        del spare
        self.synchronize()
        with self.using(stream):
            self.stall(STALL_CYCLES)
        self.mapping.map(self.values * 2.0, out=self.out, stream=stream)
        zeros = [self.values * 0.0 for _ in range(8)]  # one would land on the temporary, had it been freed
        self.mapping.wait()
        del zeros
        self.assert_holds(self.out, 2 * linear(TARGET))

    def test_the_transpose_and_a_new_result_on_a_stream(self):
        stream, loads = self.new_stream(), self.gpu(NOISE[:300])
        result = self.mapping.map_transposed(loads, stream=stream)
        stream.synchronize()
        self.assert_holds(result, self.mapping.map_transposed(NOISE[:300]))

    def test_wait_reports_a_value_that_is_not_finite(self):
        stream, bad = self.new_stream(), linear(SOURCE)
        bad[7, 1] = np.nan
        self.mapping.map(self.gpu(bad), out=self.out, stream=stream)
        self.assert_invalid("finite", self.mapping.wait)
        self.assert_holds(self.mapping.map(self.values), linear(TARGET))

    def test_a_stream_takes_no_host_arrays(self):
        self.assert_invalid("on the GPU", self.mapping.map, NOISE, stream=self.new_stream())

    def test_the_per_thread_stream(self):
        with self.using(self.new_stream()):
            self.stall(STALL_CYCLES)
            self.values *= 2.0
            self.mapping.map(self.values, out=self.out, stream=2)
        self.mapping.wait()
        self.assert_holds(self.out, 2 * linear(TARGET))

    def test_a_graph_is_captured_after_a_map_on_another_stream(self):
        self.mapping.map(self.values, out=self.out, stream=self.new_stream())
        self.synchronize()
        replay = self.capture(lambda stream: self.mapping.map(self.values, out=self.out, stream=stream))
        self.values *= 2.0
        self.synchronize()
        replay()
        self.synchronize()
        self.assert_holds(self.out, 2 * linear(TARGET))

    def test_a_copy_stays_on_the_gpu(self):
        self.assert_holds(copy.deepcopy(self.mapping).map(self.values), linear(TARGET))
