"""Interrupts, copies and forks."""

import copy
import multiprocessing
import pickle
import signal
import warnings

import numpy as np
from harness import EXECUTOR, NOISE, SOURCE, TARGET, Case, cloud, main

import rbfmap


def pickled(mapping):
    return pickle.loads(pickle.dumps(mapping))


class Copies(Case):
    def test_a_copy_is_equal_and_independent(self):
        for duplicate in (copy.copy, copy.deepcopy, pickled):
            source = SOURCE.copy()
            target = rbfmap.Mesh(TARGET, name="wall", subset=[9, 2, 77])
            mapping = rbfmap.Mapping(source, target, method="rbf-local", neighbors=17)
            mapping.update(target=TARGET + 0.01)
            source[:] = 0
            expected = mapping.map(NOISE)
            other = duplicate(mapping)
            mapping.update(source=SOURCE[:100])
            np.testing.assert_array_equal(other.map(NOISE), expected)
            self.assertEqual((other.shape, mapping.shape), ((300, 500), (300, 100)))

    def test_cells_and_empty_meshes_come_along(self):
        line = rbfmap.Mesh([[0, 0], [1, 0], [3, 0]], [[0, 1], [1, 2]])
        half = rbfmap.Mesh([[0, 0], [1.5, 0]], [[0, 1]])
        mapping = pickled(rbfmap.Mapping(line, half, constraint="scaled-consistent-surface"))
        self.assert_close(mapping.map([1, 1, 1]), [2, 2])
        self.assertEqual(pickled(rbfmap.Mapping(SOURCE[:, :2])).shape, (0, 500))

    def test_a_forked_pool_maps(self):
        if EXECUTOR == "cuda":
            self.skipTest("a forked child cannot use the GPU")
        mapping = rbfmap.Mapping(cloud(5000, 1), cloud(5000, 2), n_threads=2)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # Python warns of a fork with threads
            with multiprocessing.get_context("fork").Pool(1) as pool:
                result = pool.apply_async(mapping.map, [cloud(5000, 3)]).get(60)
        np.testing.assert_array_equal(result, mapping.map(cloud(5000, 3)))


class Interrupts(Case):
    def assert_as_before(self, mapping, expected):
        self.assertEqual((mapping.shape, mapping.report["target_vertices"]), ((300, 500), 300))
        np.testing.assert_array_equal(mapping.map(NOISE), expected)

    def test_a_signal_ends_a_long_stage(self):
        """Python also runs its handlers when the log is called, so the signal must end the stage it falls in."""
        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, signal.default_int_handler))
        for method, size, stage in (("rbf", 200_000, "Solving"), ("rbf-global-direct", 9000, "Factorising")):
            entered = []

            def log(event, stage=stage, entered=entered):
                if entered and event.message.startswith(stage):
                    signal.setitimer(signal.ITIMER_REAL, 0.01)

            mapping = rbfmap.Mapping(SOURCE, TARGET, method=method, executor="cpu", n_threads=1, log=log)
            expected, memory = mapping.map(NOISE), mapping.report["peak_memory_bytes"]
            entered.append(True)
            try:
                mapping.update(cloud(size, 1), cloud(size, 2))
                self.fail("The update was not interrupted.")
            except KeyboardInterrupt as error:
                while error.__traceback__.tb_next:
                    error.__traceback__ = error.__traceback__.tb_next
                self.assertEqual(error.__traceback__.tb_frame.f_code.co_name, "update")
            self.assert_as_before(mapping, expected)
            self.assertGreater(mapping.report["peak_memory_bytes"], memory)

    def test_a_warning_that_is_an_error_cancels_an_update(self):
        mapping = rbfmap.Mapping(SOURCE, TARGET)
        expected = mapping.map(NOISE)
        warnings.simplefilter("error", rbfmap.MappingWarning)
        for _ in range(2):
            with self.assertRaisesRegex(rbfmap.MappingWarning, "far"):
                mapping.update(target=TARGET[:50] + 40)
            self.assert_as_before(mapping, expected)


if __name__ == "__main__":
    main()
