"""Set-up with cells beside that of their bare points, and shape-functions beside VTK: on_cells.py [cuda | cpu]"""

import importlib
import itertools
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rbfmap

TRIANGLE, QUADRILATERAL, TETRAHEDRON, HEXAHEDRON = 5, 9, 10, 12
# The corners of a square or a cube that make up its cells.
PARTS = {
    TRIANGLE: [[0, 1, 2], [0, 2, 3]],
    QUADRILATERAL: [[0, 1, 2, 3]],
    TETRAHEDRON: [[0, 1, 2, 6], [0, 2, 3, 6], [0, 3, 7, 6], [0, 7, 4, 6], [0, 4, 5, 6], [0, 5, 1, 6]],
    HEXAHEDRON: [list(range(8))],
}


def make_grid(kind: int, side: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A wavy wall or a cube, with `side` nodes along each axis. The inner ones are jittered."""
    axes = 2 if kind < TETRAHEDRON else 3
    numbers = np.arange(side**axes).reshape([side] * axes)
    points = np.indices(numbers.shape).reshape(axes, -1).T / (side - 1)
    points += (points % 1 > 0) * np.random.default_rng(side).uniform(-0.15, 0.15, points.shape) / side
    if axes == 2:
        points = np.column_stack([points, 0.1 * np.sin(5 * points[:, 0]) * np.cos(3 * points[:, 1])])
    levels = itertools.product((0, 1), repeat=axes - 2)
    corners = [(*corner, *level) for level in levels for corner in ((0, 0), (1, 0), (1, 1), (0, 1))]
    cells = np.column_stack([numbers[tuple(slice(k, k + side - 1) for k in corner)].ravel() for corner in corners])
    parts = cells[:, PARTS[kind]].reshape(-1, len(PARTS[kind][0]))
    return np.ascontiguousarray(points), np.ascontiguousarray(parts)


def wave(points: Any) -> Any:
    """Without a matrix product, whose threads would still spin during the next set-up."""
    return np.sin((np.asarray(points) * [3, 2, 1]).sum(axis=-1))


def median_ms(work: Callable[[], Any]) -> float:
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds)


def time_on_gpu(name: str, source: rbfmap.Mesh, target: rbfmap.Mesh, method: str = "rbf") -> None:
    set_up = partial(rbfmap.Mapping, source, target, method=method, executor="cuda")
    mapping = set_up()
    times = []
    for factors in 1, [1, 2, 3]:
        field = importlib.import_module("cupy").asarray(np.multiply.outer(wave(source.coordinates), factors))
        result = mapping.map(field)
        times.append(median_ms(partial(mapping.map, field, out=result)))
    error = np.sqrt(np.mean((result.get()[:, 0] - wave(target.coordinates)) ** 2))
    print(
        f"{name:34} set-up {median_ms(set_up):6.1f} ms, scalar {times[0]:.2f} ms, 3-vector {times[1]:.2f} ms, "
        f"{mapping.report['peak_memory_bytes'] / 2**20:4.0f} MiB, error {error:.1e}"
    )


def on_gpu() -> None:
    for name, kind, side in ("quadrilaterals", QUADRILATERAL, 1000), ("hexahedra", HEXAHEDRON, 100):
        grids = [make_grid(kind, count) for count in (side, side + 3)]
        source, target = (rbfmap.Mesh(*grid, cell_types=kind) for grid in grids)
        time_on_gpu(f"A million {name}", source, target)
        time_on_gpu("  their bare points", rbfmap.Mesh(grids[0][0]), rbfmap.Mesh(grids[1][0]))
        time_on_gpu("  their shape functions", source, target, "shape-functions")
    for name, kind, side, sites in ("triangles", TRIANGLE, 708, 1000), ("tetrahedra", TETRAHEDRON, 56, 100):
        source = rbfmap.Mesh(*make_grid(kind, side), cell_types=kind)
        time_on_gpu(f"shape-functions in {name}", source, rbfmap.Mesh(make_grid(kind, sites)[0]), "shape-functions")


def on_cpu() -> None:
    vtk, arrays = importlib.import_module("vtk"), importlib.import_module("vtk.util.numpy_support")
    vtk.vtkSMPTools.SetBackend("Sequential")
    (points, cells), sites = make_grid(TETRAHEDRON, 56), make_grid(TETRAHEDRON, 100)[0]
    field = wave(points)

    def ours() -> Any:
        source = rbfmap.Mesh(points, cells, cell_types=TETRAHEDRON)
        return rbfmap.Mapping(source, sites, method="shape-functions", executor="cpu", n_threads=1).map(field)

    def theirs(locator: str) -> Any:
        source, target, listed = vtk.vtkUnstructuredGrid(), vtk.vtkPolyData(), vtk.vtkCellArray()
        for mesh, own in (source, points), (target, sites):
            mesh.SetPoints(vtk.vtkPoints())
            mesh.GetPoints().SetData(arrays.numpy_to_vtk(own))
        listed.SetData(4, arrays.numpy_to_vtkIdTypeArray(cells.ravel()))
        source.SetCells(TETRAHEDRON, listed)
        values = arrays.numpy_to_vtk(field)
        values.SetName("wave")
        source.GetPointData().AddArray(values)
        probe = vtk.vtkProbeFilter()
        probe.SetSourceData(source)
        probe.SetInputData(target)
        probe.SetCellLocatorPrototype(getattr(vtk, locator)())
        probe.Update()
        return arrays.vtk_to_numpy(probe.GetOutput().GetPointData().GetArray("wave")).copy()

    works: dict[str, Callable[[], Any]] = {"shape-functions": ours}
    works |= {name: partial(theirs, name) for name in ("vtkStaticCellLocator", "vtkCellTreeLocator", "vtkCellLocator")}
    for name, work in works.items():
        print(f"{name:22} {median_ms(work):6.0f} ms, error {np.sqrt(np.mean((work() - wave(sites)) ** 2)):.2e}")


if __name__ == "__main__":
    on_cpu() if sys.argv[1:] == ["cpu"] else on_gpu()
