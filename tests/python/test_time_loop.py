"""Updates, points, subsets, the log, and threads."""

import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from harness import NOISE, SOURCE, TARGET, Case, cloud, linear, main

import rbfmap


class Estimates(Case):
    def test_cross_validation_finds_a_wrong_value(self):
        values = linear(SOURCE)
        values[7] += 1
        self.assert_close(rbfmap.Mapping(SOURCE).cross_validate(values)[7], np.full(3, -1.0))


class Updates(Case):
    def test_either_mesh_or_both_may_change_in_size(self):
        mapping, source, target = rbfmap.Mapping(SOURCE, TARGET), cloud(400, 6), TARGET[:70] + 0.01
        mapping.update(target=target)
        self.assert_close(mapping.map(linear(SOURCE)), linear(target))
        mapping.update(source=source)
        self.assert_close(mapping.map(linear(source)), linear(target))
        self.assertEqual(mapping.shape, (70, 400))
        mapping.update(SOURCE, TARGET)
        self.assert_close(mapping.map(NOISE), rbfmap.Mapping(SOURCE, TARGET).map(NOISE))

    def test_a_failed_update_changes_nothing(self):
        mapping = rbfmap.Mapping(SOURCE, TARGET)
        self.assert_invalid("finite", mapping.update, target=np.full((9, 3), np.nan))
        self.assert_invalid("nothing to update", mapping.update)
        self.assert_close(mapping.map(linear(SOURCE)), linear(TARGET))

    def test_after_reserve_a_map_takes_no_more_memory(self):
        mapping = rbfmap.Mapping(SOURCE, TARGET)
        mapping.reserve(3, transposed_too=True)
        held = mapping.report["memory_bytes"]
        mapping.map_transposed(mapping.map(NOISE))
        self.assertEqual(mapping.report["memory_bytes"], held)

    def test_the_cpu_ignores_a_stream(self):
        mapping = rbfmap.Mapping(SOURCE, TARGET, executor="cpu")
        self.assert_close(mapping.map(linear(SOURCE), stream=0), linear(TARGET))
        mapping.wait()
        for stream in ("default", -1, True):
            self.assert_invalid("no CUDA stream", mapping.map, NOISE, stream=stream)


class Points(Case):
    def test_evaluate_needs_no_target(self):
        for dimensions in (2, 3):
            source, points = SOURCE[:, :dimensions], TARGET[:, :dimensions]
            self.assert_close(rbfmap.Mapping(source).evaluate(linear(source), points.tolist()), linear(points))

    def test_deposit_keeps_the_sum_and_the_first_moments(self):
        loads, out = NOISE[:300, 0], np.empty(500)
        self.assertIs(rbfmap.Mapping(None, SOURCE, constraint="conservative").deposit(loads, TARGET, out=out), out)
        self.assert_close(out @ linear(SOURCE), loads @ linear(TARGET), 1e-8)

    def test_wrong_points(self):
        mapping = rbfmap.Mapping(SOURCE)
        self.assert_invalid("points are 2D", mapping.evaluate, NOISE, TARGET[:, :2])
        self.assert_invalid("there are 300", mapping.deposit, NOISE, TARGET)
        self.assertRaises(rbfmap.Error, mapping.deposit, NOISE[:300], TARGET)


class Subsets(Case):
    def test_other_vertices_are_neither_read_nor_written(self):
        read, written = SOURCE[:, 0] > 0.1, np.arange(0, 300, 3, dtype=np.int32)
        mapping = rbfmap.Mapping(rbfmap.Mesh(SOURCE, subset=read), rbfmap.Mesh(TARGET, subset=written))
        values = np.where(read[:, None], linear(SOURCE), np.nan)
        for others, out in ((0.0, None), (7.0, np.full((300, 3), 7.0))):
            expected = np.full((300, 3), others)
            expected[written] = linear(TARGET[written])
            self.assert_close(mapping.map(values, out=out), expected)

    def test_an_empty_subset_is_not_the_whole_mesh(self):
        self.assert_close(rbfmap.Mapping(SOURCE, rbfmap.Mesh(TARGET, subset=[])).map(NOISE), np.zeros((300, 3)), 0)

    def test_an_update_keeps_the_subset(self):
        mapping = rbfmap.Mapping(SOURCE, rbfmap.Mesh(TARGET, subset=[5]))
        mapping.update(target=TARGET + 0.01)
        self.assertEqual(np.flatnonzero(mapping.map(np.ones(500))).tolist(), [5])

    def test_wrong_subsets(self):
        for pattern, subset in (("300 booleans", [True]), ("integers", [0.5]), ("shape", [[1]]), ("300", [300])):
            self.assert_invalid(pattern, rbfmap.Mapping, SOURCE, rbfmap.Mesh(TARGET, subset=subset))


class Log(Case):
    def test_events(self):
        events = []
        mapping = rbfmap.Mapping(TARGET, SOURCE, constraint="conservative", polynomial="off", log=events.append)
        self.assertEqual({event.level for event in events}, set(rbfmap.LogLevel))
        self.assertTrue(all(0 <= event.fraction <= 1 for event in events))
        warnings = [event.message for event in events if event.level is rbfmap.LogLevel.WARNING]
        self.assertEqual(warnings, mapping.report["warnings"])

    def test_raising_cancels_a_call(self):
        def cancel(event):
            raise KeyboardInterrupt

        self.assertRaises(KeyboardInterrupt, rbfmap.Mapping, SOURCE, TARGET, log=cancel)

    def test_a_log_that_uses_its_mapping_is_refused(self):
        mappings = []
        mappings.append(rbfmap.Mapping(SOURCE, TARGET, log=lambda event: [each.map(NOISE) for each in mappings]))
        self.assert_invalid("middle of a call", mappings[0].update, target=TARGET[:9])
        self.assert_close(mappings.pop().map(linear(SOURCE)), linear(TARGET))

    def test_a_cycle_through_the_log_is_collected(self):
        class Solver:
            def __init__(self):
                self.mapping = rbfmap.Mapping(SOURCE, TARGET, log=self.note)

            def note(self, event):
                pass

        solver = weakref.ref(Solver())
        gc.collect()
        self.assertIsNone(solver())


class Threads(Case):
    def test_threads_that_share_a_mapping_take_turns(self):
        mapping = rbfmap.Mapping(SOURCE, TARGET, log=lambda event: None)

        def work(number):
            if number % 20 == 0:
                mapping.update(SOURCE, TARGET)
            return mapping.map(np.tile(number * linear(SOURCE), 1 + number % 4))

        with ThreadPoolExecutor(4) as pool:
            for number, result in enumerate(pool.map(work, range(100))):
                self.assert_close(result, np.tile(number * linear(TARGET), 1 + number % 4), 1e-7)

    def test_the_gil_is_released(self):
        """With so long a switch interval, the other thread runs only when this one lets go of the GIL."""
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        mapping, out = rbfmap.Mapping(SOURCE, TARGET), np.empty((300, 3))
        for call in (lambda: rbfmap.Mapping(SOURCE, TARGET), lambda: mapping.map(NOISE, out=out)):
            gate, ran = threading.Event(), threading.Event()
            thread = threading.Thread(target=lambda gate=gate, ran=ran: gate.wait() and ran.set())
            thread.start()
            gate.set()
            ran_meanwhile = any(call() is not None and ran.is_set() for _ in range(2000))
            thread.join()
            self.assertTrue(ran_meanwhile)


if __name__ == "__main__":
    main()
