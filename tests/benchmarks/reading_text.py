"""Times the readers of text formats at two sizes: python3 reading_text.py RBFMAP. Needs NumPy."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def rows(pattern: str, *columns: NDArray[Any]) -> str:
    return "".join(pattern % tuple(row) + "\n" for row in np.column_stack(columns).tolist())


def files(side: int) -> Iterator[tuple[str, str]]:
    """A sheet of quads between random points, with the digits that each format usually has."""
    points = np.random.default_rng(1).random((side**2, 3))
    quads = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1) + np.array([0, 1, side + 1, side])
    n, m = len(points), len(quads)
    nodes, cells = (np.arange(n) + 1, points), (np.arange(m) + 1, quads + 1)
    yield "csv", "x,y,z,u,v,w\n" + rows(",".join(["%.9e"] * 6), points, points)
    yield "dat", "x y z u v w\n" + rows(" %16.9e" * 6, points, points)
    yield "inp", "*NODE\n" + rows("%d" + ", %.9e" * 3, *nodes) + "*ELEMENT, TYPE=S4\n" + rows("%d" + ", %d" * 4, *cells)
    yield "bdf", rows("GRID    %8d        " + "%8.6f" * 3, *nodes) + rows("CQUAD4  %8d       1" + "%8d" * 4, *cells)
    yield (
        "msh",
        f"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 {n} 1 {n}\n2 1 0 {n}\n{rows('%d', nodes[0])}"
        f"{rows('%.16g %.16g %.16g', points)}$EndNodes\n$Elements\n1 {m} 1 {m}\n2 1 3 {m}\n"
        f"{rows('%d ' * 5, *cells)}$EndElements\n",
    )
    yield "su2", f"NDIME= 2\nNELEM= {m}\n{rows('9' + ' %d' * 4, quads)}NPOIN= {n}\n{rows('%.15e %.15e', points[:, :2])}"
    facet = " facet normal 0 0 1\n  outer loop\n" + "   vertex %e %e %e\n" * 3 + "  endloop\n endfacet"
    yield "stl", f"solid a\n{rows(facet, points[quads[:, :3]].reshape(-1, 9))}endsolid a\n"
    yield (
        "frd",
        f"    1C\n    2C{n:30}{1:38}\n{rows(' -1%10d' + '%12.5E' * 3, *nodes)} -3\n    3C{m:30}{1:38}\n"
        + rows(" -1%10d    9    0    1\n -2" + "%10d" * 4, *cells)
        + " -3\n 9999\n",
    )


def seconds_to_read(path: Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.argv[1], "info", path], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


if __name__ == "__main__":
    for side in 500, 1000:
        for extension, text in files(side):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / f"mesh.{extension}"
                path.write_text(text)
                seconds = min(seconds_to_read(path) for _ in range(5))
                print(f"{extension}, {side**2} points: {len(text) / 1e6:.0f} MB, {len(text) / 1e6 / seconds:.0f} MB/s")
