"""Set-ups with sides, hexahedra and thin cells: loads.py [cuda | cpu]"""

import sys
import time
from typing import Any

import numpy as np
from on_cells import HEXAHEDRON, QUADRILATERAL, TRIANGLE, make_grid, wave

import rbfmap

KEEP = {"constraint": "integral-preserving"}


def report(name: str, source: rbfmap.Mesh, target: rbfmap.Mesh, **options: Any) -> None:
    """The fastest of three set-ups, and the error of a wave."""

    def places(mesh: rbfmap.Mesh) -> Any:
        points = np.asarray(mesh.coordinates)
        return points[np.asarray(mesh.cells)].mean(axis=1) if mesh.on_cells else points

    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        mapping = rbfmap.Mapping(source, target, executor=sys.argv[1], n_threads=THREADS, **options)
        seconds.append(time.perf_counter() - start)
        error = np.sqrt(np.mean((mapping.map(wave(places(source))) - wave(places(target))) ** 2))
        peak = mapping.report["peak_memory_bytes"]
        del mapping
        if seconds[-1] > 10:  # a repetition would change nothing that matters
            break
    print(f"{name:44} set-up {min(seconds):7.3f} s, peak {peak / 1e9:6.3f} GB, error {error:.1e}", flush=True)


def hexahedra(side: int, on_cells: bool) -> None:
    source, target = (
        rbfmap.Mesh(*make_grid(HEXAHEDRON, n), cell_types=HEXAHEDRON, on_cells=on_cells) for n in (side, side + 1)
    )
    report(f"Hexahedra of {side**3} nodes, on {'cells' if on_cells else 'nodes'}", source, target, **KEEP)


def bent_hexahedra(side: int) -> None:
    """Their faces are almost flat, so their pieces get the finest rules."""

    def bent(count: int) -> rbfmap.Mesh:
        points, cells = make_grid(HEXAHEDRON, count)
        points = np.round(points * (count - 1)) / (count - 1)
        points += 0.01 * np.sin(np.pi * points).prod(axis=1, keepdims=True) * np.array([1, -1, 0.5])
        return rbfmap.Mesh(points, cells, cell_types=HEXAHEDRON)

    report(f"Slightly bent hexahedra of {side**3} nodes", bent(side), bent(side + 1), **KEEP)


def thin_cells(count: int) -> None:
    def strips(cells: int) -> rbfmap.Mesh:
        across, along = np.repeat(np.linspace(0, 1, cells + 1), 2), np.tile([0, 1], cells + 1)
        points = np.column_stack([across + along, across - along, 0.5 * along])
        corners = 2 * np.arange(cells)[:, None] + np.array([0, 2, 3, 1])
        return rbfmap.Mesh(points, corners, cell_types=QUADRILATERAL, on_cells=True)

    def fan(cells: int) -> rbfmap.Mesh:
        angles, rim = 2 * np.pi * np.arange(cells) / cells, 1 + np.arange(cells)
        points = np.vstack([[0, 0, 0], np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])])
        return rbfmap.Mesh(
            points, np.column_stack([0 * rim, rim, np.roll(rim, -1)]), cell_types=TRIANGLE, on_cells=True
        )

    report(f"{count} strips off the axes", strips(count), strips(count - 1001), **KEEP)
    report(f"Fans of {count} triangles", fan(count), fan(count - 1001), **KEEP)


def sides() -> None:
    def blade(side: int) -> rbfmap.Mesh:
        points, cells = make_grid(QUADRILATERAL, side)
        half = 0.02 * np.sqrt(points[:, :1] + 1e-4) * (1.001 - points[:, :1]) * np.array([0, 0, 1])
        both = np.vstack([cells, cells[:, ::-1] + len(points)])
        return rbfmap.Mesh(np.vstack([points + half, points - half]), both, cell_types=QUADRILATERAL)

    source, target = blade(663), blade(474)
    report("A blade of 880,000 to 450,000 vertices", source, target)
    report("  two-sided", source, target, two_sided=True)
    report("  their bare points", rbfmap.Mesh(source.coordinates), rbfmap.Mesh(target.coordinates))


if __name__ == "__main__":
    THREADS = 1 if sys.argv[1] == "cpu" else None
    thin_cells(30_000)
    if THREADS:
        hexahedra(16, on_cells=False)
        hexahedra(25, on_cells=False)
        bent_hexahedra(16)
    else:
        sides()
        hexahedra(101, on_cells=True)
        hexahedra(40, on_cells=False)
        hexahedra(100, on_cells=False)
        bent_hexahedra(100)
