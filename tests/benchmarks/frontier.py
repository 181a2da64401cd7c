"""Plots error against time for rbfmap, SciPy and CuPy on the sphere workload: frontier.py FIGURE.svg

It needs a GPU, and rbfmap's Python package on the path.
"""

from __future__ import annotations

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from peers import Array, franke, interpolate, sphere

import rbfmap

Method = Callable[[Array, Array, Array], Array]


def ours(source: Array, values: Array, target: Array, executor: str, threads: int | None = None) -> Array:
    return rbfmap.Mapping(source, target, executor=executor, n_threads=threads).map(values)


def measure(method: Method, count: int) -> tuple[float, float]:
    """Seconds for the set-up and one map, from and to host arrays, and the RMS error."""
    source = sphere(count)
    target = np.roll(source, 1, axis=1)
    values = franke(source)
    times: list[float] = []
    while len(times) < 5 and (len(times) == 0 or sum(times) < 0.8):
        start = time.perf_counter()
        result = method(source, values, target)
        times.append(time.perf_counter() - start)
    return statistics.median_low(times), float(np.sqrt(np.mean((result - franke(target)) ** 2)))


def main() -> None:
    sizes = [1000 * 4**step for step in range(6)]
    series: dict[str, tuple[Method, int]] = {
        "rbfmap, GPU": (partial(ours, executor="cuda"), 6),
        "rbfmap, all cores": (partial(ours, executor="cpu"), 6),
        "rbfmap, 1 thread": (partial(ours, executor="cpu", threads=1), 5),
        "CuPy RBFInterpolator": (partial(interpolate, "cupy", None), 3),
        "SciPy RBFInterpolator": (partial(interpolate, "scipy", None), 2),
        "SciPy, 50 neighbours": (partial(interpolate, "scipy", 50), 4),
    }
    plt.rcParams.update({"svg.fonttype": "none", "font.size": 9})
    figure, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    for (name, (method, steps)), marker in zip(series.items(), "os^Dv*", strict=True):
        measure(method, 500)  # warms up
        points = [measure(method, count) for count in sizes[:steps]]
        print(name, *(f"{seconds:.3g} s {error:.1e};" for seconds, error in points))
        axes.loglog(*zip(*points, strict=True), marker=marker, linestyle="-" if "rbfmap" in name else "--", label=name)
    card = importlib.import_module("cupy").cuda.runtime.getDeviceProperties(0)["name"].decode()
    axes.set(xlabel="Set-up and one map (s)", ylabel="RMS error")
    axes.set_title(f"Sphere with 1,000, 4,000, 16,000, … vertices; {card}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
