#!/usr/bin/env python3
"""A wing section pitches and bends, and its boundary-layer grid follows."""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rbfmap

Array = NDArray[Any]

AROUND, LAYERS = 200, 70


def make_grid() -> Array:
    """Rings of points as complex numbers, from the wall outwards. Joukowski's map keeps their right angles."""
    heights = 4.3 * np.expm1(np.linspace(0, 9, LAYERS)) / np.expm1(9)
    circles = np.exp(heights[:, None] + 2j * np.pi * np.arange(AROUND) / AROUND) * 1.11 - 0.09
    return np.asarray((circles + 1 / circles) / 4)


def move_wall(wall: Array) -> Array:
    bent = wall * np.exp(-0.2j * np.maximum(wall.real, 0) ** 2)
    return np.asarray((bent + 0.25) * np.exp(-1j * np.radians(25)) - 0.25)


def deform(grid: Array, method: str) -> tuple[Array, dict[str, Any]]:
    points = np.column_stack([grid.real.ravel(), grid.imag.ravel()])
    ring = np.arange(len(points)) // AROUND
    is_wall, is_far = ring == 0, ring == LAYERS - 1
    wall = move_wall(grid[0])
    displacement = np.zeros_like(points)
    displacement[is_wall] = np.column_stack([wall.real, wall.imag]) - points[is_wall]

    boundary = is_wall | is_far
    mapping = rbfmap.Mapping(points[boundary], points, method=method)
    moved = points + mapping.map(displacement[boundary])
    return (moved @ [1, 1j]).reshape(grid.shape), dict(mapping.report)


def qualities(grid: Array) -> Array:
    """For each cell, the sine of its worst corner."""
    ahead = np.roll(grid, -1, axis=1)
    corners = np.stack([grid[:-1], grid[1:], ahead[1:], ahead[:-1]])
    turns = (np.roll(corners, 1, axis=0) - corners) / (np.roll(corners, -1, axis=0) - corners)
    return np.asarray(np.sin(np.angle(turns)).min(axis=0))


def draw(before: Array, after: Array, path: Path) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        print("Install matplotlib to get a picture.")
        return
    figure = Figure(figsize=(10, 3.5), layout="constrained")
    views = {"Before": (before, 0j, 0.9), "After": (after, 0j, 0.9), "Its trailing edge": (after, after[0, 0], 0.03)}
    for axes, (title, (grid, centre, reach)) in zip(figure.subplots(1, 3), views.items(), strict=True):
        closed = np.column_stack([grid, grid[:, 0]])
        axes.plot(closed.real, closed.imag, closed.real.T, closed.imag.T, color="tab:blue", linewidth=0.3)
        axes.fill(grid[0].real, grid[0].imag, color="lightgrey")
        axes.set(title=title, aspect="equal", xticks=[], yticks=[])
        axes.set(xlim=(centre.real - reach, centre.real + reach), ylim=(centre.imag - reach, centre.imag + reach))
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=80)
    print(f"The picture is {path}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("build/deformation"), help="where the picture goes"
    )
    folder = parser.parse_args().folder

    grid = make_grid()
    moved, report = deform(grid, "rbf")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rbfmap.MappingWarning)
        local, _ = deform(grid, "rbf-pum-direct")
    print(report["choice"])
    print(f"{'':24}{'worst quality':>14}{'folded cells':>14}")
    for name, result in {"before": grid, "the default": moved, "rbf-pum-direct": local}.items():
        print(f"{name:24}{qualities(result).min():14.2f}{(qualities(result) <= 0).sum():14}")
    draw(grid, moved, folder / "deformation.png")
    miss = max(abs(moved[0] - move_wall(grid[0])).max(), abs(moved[-1] - grid[-1]).max())
    if not (qualities(moved).min() > qualities(grid).min() - 0.1 and miss < 1e-9 and not report["warnings"]):
        sys.exit("FAILED: the quality must fall by less than 0.1 and the boundary be met to 1e-9, without a warning.")


if __name__ == "__main__":
    main()
