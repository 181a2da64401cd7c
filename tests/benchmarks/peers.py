"""Times SciPy's or CuPy's RBFInterpolator on the sphere workload; prints milliseconds and the RMS error."""

from __future__ import annotations

import argparse
import importlib
import statistics
import time

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def sphere(count: int) -> Array:
    """The Fibonacci lattice of tests/support/workloads.hpp."""
    number = np.arange(count)
    height = 1 - (2 * number + 1) / count
    around = np.sqrt(1 - height**2) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * number)
    return np.asarray((1 + np.stack([around.real, around.imag, height], axis=1)) / 2)


def franke(points: Array) -> Array:
    scaled = 9 * points

    def bump(centre: tuple[int, int, int], width: float) -> Array:
        return np.asarray(np.exp(-((scaled - centre) ** 2).sum(axis=1) / width))

    slope = np.exp(-((scaled[:, 0] + 1) ** 2) / 49 - (scaled[:, 1] + scaled[:, 2] + 2) / 10)
    return np.asarray(0.75 * (bump((2, 2, 2), 4) + slope) + 0.5 * bump((7, 3, 5), 4) - 0.2 * bump((4, 7, 5), 1))


def interpolate(peer: str, neighbors: int | None, source: Array, values: Array, target: Array) -> Array:
    """Sets up and maps, from and to host arrays."""
    arrays = importlib.import_module("cupy" if peer == "cupy" else "numpy")
    module = importlib.import_module("cupyx.scipy.interpolate" if peer == "cupy" else "scipy.interpolate")
    spline = module.RBFInterpolator(arrays.asarray(source), arrays.asarray(values), neighbors=neighbors)
    result = spline(arrays.asarray(target))
    return np.asarray(result.get() if peer == "cupy" else result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["scipy", "cupy"])
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--neighbors", type=int)
    args = parser.parse_args()
    interpolate(args.peer, None, sphere(9), franke(sphere(9)), sphere(9))  # imports it

    source = sphere(args.count)
    target = np.roll(source, 1, axis=1)
    values = franke(source)
    times = []
    # Only the GPU needs warming up, and its first run is left out.
    for _ in range(4 if args.peer == "cupy" else 1):
        start = time.perf_counter()
        result = interpolate(args.peer, args.neighbors, source, values, target)
        times.append(1e3 * (time.perf_counter() - start))
    print(statistics.median(times[-3:]), np.sqrt(np.mean((result - franke(target)) ** 2)))


if __name__ == "__main__":
    main()
