"""Options, meshes, the report, errors and warnings."""

import os
import pickle
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
from harness import EXECUTOR, NOISE, SOURCE, TARGET, Case, cloud, linear, main

import rbfmap

CONFIGURATION = """
mappings:
  displacement: {}
  forces:
    method: rbf-global-direct
    constraint: conservative
    basis-function: compact-polynomial-c2
    support-radius: 0.5
"""


def polyline(count):
    points = np.column_stack([np.linspace(0, 1, count), np.zeros(count)])
    return rbfmap.Mesh(points, [[vertex, vertex + 1] for vertex in range(count - 1)])


class Results(Case):
    def test_a_gradient_has_the_axes_last(self):
        mapping = rbfmap.Mapping(SOURCE, TARGET)
        identity = np.eye(SOURCE.shape[1])
        self.assert_close(mapping.gradient(SOURCE), np.tile(identity, (len(TARGET), 1, 1)))
        self.assert_close(mapping.gradient(SOURCE[:, 1]), np.tile(identity[1], (len(TARGET), 1)))

    def test_linear_fields_in_2d_and_3d(self):
        for dimensions in (2, 3):
            source, target = SOURCE[:, :dimensions], TARGET[:, :dimensions]
            self.assert_close(rbfmap.Mapping(source, target).map(linear(source)), linear(target))

    def test_nearest_neighbor_against_brute_force(self):
        nearest = np.linalg.norm(TARGET[:, None] - SOURCE, axis=2).argmin(axis=1)
        self.assert_close(rbfmap.Mapping(SOURCE, TARGET, method="nearest-neighbor").map(NOISE), NOISE[nearest], 0)

    def test_a_conservative_mapping_keeps_the_sum(self):
        loads = rbfmap.Mapping(TARGET, SOURCE, constraint="conservative").map(NOISE[:300])
        self.assert_close(loads.sum(axis=0), NOISE[:300].sum(axis=0))

    def test_the_transpose(self):
        mapping, other = rbfmap.Mapping(SOURCE, TARGET, bounds="none"), cloud(300, 5)
        self.assert_close(np.sum(mapping.map(NOISE) * other), np.sum(NOISE * mapping.map_transposed(other)))

    def test_the_report(self):
        mapping = rbfmap.Mapping(np.vstack([SOURCE, SOURCE[:4]]), TARGET)
        self.assertEqual(mapping.report["map_seconds"], 0)
        mapping.map(np.ones(504))
        report = mapping.report
        self.assertEqual((report["method"], report["merged_vertices"]), ("rbf-pum-direct", 4))
        self.assertEqual(report["executor"], EXECUTOR or report["executor"])
        self.assertEqual(mapping.gpu_device_id is None, report["executor"] == "cpu")
        self.assertGreater(report["map_seconds"], 0)
        self.assertEqual(mapping.shape, (300, 504))
        self.assertIn("504 to 300", repr(mapping))


class Options(Case):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name) / "mapping.yaml"
        self.file.write_text(CONFIGURATION)

    def assert_refused(self, pattern, **options):
        with self.assertRaisesRegex(rbfmap.InvalidOptionError, pattern):
            rbfmap.Mapping(SOURCE, TARGET, **options)

    def test_keywords_override_the_file(self):
        for radius, expected in ((None, 0.5), (0.1 + 0.2, 0.1 + 0.2), (np.float64(1 / 3), 1 / 3), (2, 2)):
            report = rbfmap.Mapping(SOURCE, TARGET, config=self.file, name="forces", support_radius=radius).report
            self.assertEqual((report["constraint"], report["support_radius"]), ("conservative", expected))

    def test_booleans_and_dashes(self):
        flat = rbfmap.Mapping(SOURCE[:, :2], TARGET[:, :2], method="nearest-neighbor").map(NOISE)
        for options in ({"z_dead": True}, {"z-dead": np.True_, "x-dead": False}):
            self.assert_close(rbfmap.Mapping(SOURCE, TARGET, method="nearest-neighbor", **options).map(NOISE), flat, 0)

    def test_wrong_options(self):
        self.assert_refused('"constraint"', constrant="conservative")
        self.assert_refused("whole number", degree=1.5)
        self.assert_refused("does nothing", neighbors=8)
        self.assert_refused("does nothing", config=self.file, name="forces", method="nearest-neighbor")
        self.assert_refused("forces", config=str(self.file), name="force")
        self.assert_refused("Give that file as config", name="forces")
        self.assert_refused(r"\*\*options", config={"method": "rbf"})
        self.assert_refused("absent.yaml", config=self.file.with_name("absent.yaml"))
        self.assert_refused("function", log="verbose")

    def test_a_file_that_is_not_utf8_still_gets_its_message(self):
        self.file.write_bytes(b"method: rbf\nd\xe9gree: 1\n")
        self.assert_refused("mapping.yaml:2", config=self.file)


class Meshes(Case):
    def test_cells_keep_the_integral(self):
        source, target = polyline(21), polyline(8)
        values = 1 + source.coordinates[:, 0] ** 2
        result = rbfmap.Mapping(source, target, constraint="scaled-consistent-surface").map(values)
        self.assert_close((result[1:] + result[:-1]).mean(), (values[1:] + values[:-1]).mean(), 1e-12)

    def test_wrong_cells(self):
        points = polyline(21).coordinates
        for pattern, cells in (
            ("a row of 2 vertices", [[0, 1, 2], [3, 4, 5]]),
            ("integers", [[0.0, 1.5]]),
            ("vertex 21", [[0, 21]]),
            ("has none", None),
        ):
            mesh = rbfmap.Mesh(points, cells)
            self.assert_invalid(pattern, rbfmap.Mapping, mesh, polyline(8), constraint="scaled-consistent-surface")

    def test_messages_name_the_mesh(self):
        for points in (np.full((4, 3), np.inf), np.zeros(4)):
            self.assert_invalid('target mesh "wing"', rbfmap.Mapping, SOURCE, rbfmap.Mesh(points, name="wing"))


class Problems(Case):
    def test_not_converged(self):
        mapping = rbfmap.Mapping(SOURCE, TARGET, method="rbf-global-iterative", max_iterations=1, preconditioner=False)
        self.assertRaises(rbfmap.NotConvergedError, mapping.map, NOISE)

    def test_singular(self):
        options = {"method": "rbf-global-direct", "basis_function": "gaussian", "shape_parameter": 1e-6}
        self.assertRaises(rbfmap.SingularSystemError, rbfmap.Mapping, SOURCE, TARGET, **options)

    @unittest.skipIf("RBFMAP_TEST_MEMCHECK" in os.environ, "compute-sanitizer ends a process that sees no GPU")
    def test_executor_unavailable(self):
        code = "import rbfmap; rbfmap.Mapping([[0, 0]], [[0, 0]], executor='cuda')"
        no_gpu = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        run = subprocess.run([sys.executable, "-c", code], env=no_gpu, capture_output=True, text=True, check=False)
        self.assertIn("rbfmap.ExecutorUnavailableError", run.stderr)

    def test_errors_cross_processes_and_have_familiar_bases(self):
        error = pickle.loads(pickle.dumps(rbfmap.InvalidInputError("why")))
        self.assertIsInstance(error, rbfmap.Error)
        self.assertIsInstance(error, ValueError)
        self.assertEqual(str(error), "why")

    def test_each_warning_is_issued_once_at_the_line_of_the_caller(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            mapping = rbfmap.Mapping(TARGET, SOURCE, constraint="conservative", polynomial="off")
            mapping.map(np.ones(300))
            self.assertEqual([str(warning.message) for warning in caught], mapping.report["warnings"])
        self.assertIn("does not conserve", str(caught[0].message))
        self.assertEqual((caught[0].category, caught[0].filename), (rbfmap.MappingWarning, __file__))

    def test_a_map_may_warn(self):
        source = polyline(21)
        mapping = rbfmap.Mapping(source, polyline(8), constraint="scaled-consistent-surface", method="nearest-neighbor")
        with self.assertWarnsRegex(rbfmap.MappingWarning, "cannot keep its integral") as caught:
            mapping.map(np.eye(21)[10])
        self.assertEqual(caught.filename, __file__)


if __name__ == "__main__":
    main()
