"""What the tests share. Each test file is a script, which exits with 77 if it cannot run here."""

import importlib
import os
import sys
import unittest
import warnings

import numpy as np

import rbfmap

EXECUTOR = os.environ.get("RBFMAP_EXECUTOR")


def skip(reason):
    print(f"Skipped: {reason}")
    sys.exit(77)


def require(module):
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        skip(error)


def require_gpu():
    if not (status := rbfmap.executor_status("cuda")).available:
        skip(status.description)


def main():
    if EXECUTOR == "cuda":
        require_gpu()
    unittest.main(verbosity=2)


def cloud(count, seed, dimensions=3):
    """Random points in the unit cube."""
    return np.random.default_rng(seed).random((count, dimensions))


def linear(points):
    """Three components that every RBF method reproduces."""
    return 1 + points @ np.array([[2.0, -1, 0.5], [3, 0.25, -2], [-1, 4, 1]])[: points.shape[1]]


SOURCE = cloud(500, 1)
TARGET = 0.2 + 0.6 * cloud(300, 2)
NOISE = cloud(500, 3)


class Case(unittest.TestCase):
    def setUp(self):
        catcher = warnings.catch_warnings()
        catcher.__enter__()
        self.addCleanup(catcher.__exit__, None, None, None)
        warnings.simplefilter("ignore", rbfmap.MappingWarning)

    def assert_close(self, actual, expected, tolerance=1e-9):
        self.assertEqual(np.shape(actual), np.shape(expected))
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)

    def assert_invalid(self, pattern, function, *arguments, **keywords):
        with self.assertRaisesRegex(rbfmap.InvalidInputError, pattern):
            function(*arguments, **keywords)
