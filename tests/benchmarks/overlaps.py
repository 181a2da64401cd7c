"""Set-up and one map of integral-preserving on the CPU, beside MEDCoupling's P0P0 remapper: overlaps.py [FACES]"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import rbfmap

Surface: TypeAlias = tuple[NDArray[np.float64], NDArray[np.int64]]
QUAD = 9


def half_pipe(around: int, along: int, radius: float) -> Surface:
    angle, y = np.meshgrid(np.linspace(0, np.pi, around + 1), np.linspace(0, 1, along + 1))
    points = np.column_stack([-radius * np.cos(angle.ravel()), y.ravel(), radius * np.sin(angle.ravel())])
    first = (np.arange(along)[:, None] * (around + 1) + np.arange(around)).reshape(-1, 1)
    return points, first + np.array([0, 1, around + 2, around + 1])


def ours(source: Surface, target: Surface, field: NDArray[np.float64], threads: int | None) -> Any:
    meshes = [rbfmap.Mesh(*mesh, cell_types=QUAD, on_cells=True) for mesh in (source, target)]
    return rbfmap.Mapping(*meshes, constraint="integral-preserving", executor="cpu", n_threads=threads).map(field)


def theirs(source: Surface, target: Surface, field: NDArray[np.float64]) -> Any:
    med = importlib.import_module("medcoupling")
    meshes = []
    for points, cells in (source, target):
        mesh = med.MEDCoupling1SGTUMesh("wall", med.NORM_QUAD4)
        mesh.setCoords(med.DataArrayDouble(points.copy()))
        mesh.setNodalConnectivity(med.DataArrayInt(cells.flatten()))
        meshes.append(mesh.buildUnstructured())
    remapper = med.MEDCouplingRemapper()
    remapper.prepare(*meshes, "P0P0")
    given = med.MEDCouplingFieldDouble(med.ON_CELLS)
    given.setMesh(meshes[0])
    given.setArray(med.DataArrayDouble(field.copy()))
    given.setNature(med.IntensiveConservation)
    return remapper.transferField(given, 0.0).getArray().toNumPyArray().copy()


def report(name: str, work: Callable[[], Any], wanted: NDArray[np.float64]) -> None:
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    print(f"{name:24} {statistics.median(seconds):7.3f} s, RMS error {np.sqrt(np.mean((result - wanted) ** 2)):.1e}")


def main() -> None:
    side = round((int(sys.argv[1]) if len(sys.argv) > 1 else 100_000) ** 0.5)
    source, target = half_pipe(side, side, 0.3), half_pipe(round(side / 0.9), round(side * 0.9), 0.3)
    field, wanted = (np.sin(5 * points[cells].mean(axis=1).sum(axis=1)) for points, cells in (source, target))
    report("rbfmap, all threads", lambda: ours(source, target, field, None), wanted)
    report("rbfmap, one thread", lambda: ours(source, target, field, 1), wanted)
    report("MEDCoupling P0P0", lambda: theirs(source, target, field), wanted)


if __name__ == "__main__":
    main()
