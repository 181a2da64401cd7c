"""Set-up and one map of a global interpolant on one thread, beside ferreus_rbf: summation.py [CENTRES]"""

import importlib
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from peers import franke, sphere

import rbfmap

TOLERANCE = 1e-6


def ours(source: Any, target: Any, field: Any) -> Any:
    options: dict[str, Any] = {"basis_function": "volume-splines", "polynomial": "on", "solver_rtol": TOLERANCE}
    return rbfmap.Mapping(source, target, method="rbf-global-iterative", executor="cpu", n_threads=1, **options).map(
        field
    )


def theirs(source: Any, target: Any, field: Any) -> Any:
    os.environ["RAYON_NUM_THREADS"] = "1"
    peer = importlib.import_module("ferreus_rbf")
    config = peer.interpolant_config
    accuracy = config.FittingAccuracy(TOLERANCE, config.FittingAccuracyType.Relative)
    settings = config.InterpolantSettings(
        config.RBFKernelType.Linear, drift=config.Drift.Linear, fitting_accuracy=accuracy
    )
    return peer.RBFInterpolator(source, field[:, None], settings).evaluate(target).ravel()


def main() -> None:
    source = sphere(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
    target = np.roll(source, 1, axis=1)
    methods: dict[str, Callable[[Any, Any, Any], Any]] = {"rbfmap": ours, "ferreus_rbf": theirs}
    for name, method in methods.items():
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            result = method(source, target, franke(source))
            seconds.append(time.perf_counter() - start)
        error = np.sqrt(np.mean((result - franke(target)) ** 2))
        print(f"{name:12} {statistics.median(seconds):6.2f} s, RMS error {error:.2e}")


if __name__ == "__main__":
    main()
