#!/usr/bin/env python3
"""A wing's displacements go to the fluid's mesh and its forces come back, with force, moment and work kept."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rbfmap

Array = NDArray[Any]

SPAN = 3.0


def wing(along: int, around: int) -> Array:
    """The skin of a swept, tapered wing as a grid of points. x runs downstream, y to the tip and z up."""
    y, angle = np.meshgrid(np.linspace(0, SPAN, along), np.arange(around) * 2 * np.pi / around, indexing="ij")
    chord = 1 - 0.15 * y
    return np.stack([0.25 * y + chord * (1 - np.cos(angle)) / 2, y, 0.09 * chord * np.sin(angle)], axis=-1)


def bend_and_twist(points: Array) -> Array:
    """Stands in for the structural solver. Known everywhere, it also gives the exact answer on the fluid's mesh."""
    x, y, z = points.T
    s = y / SPAN
    rise, slope = 0.15 * s**2 * (6 - 4 * s + s**2), 0.6 * s * (3 - 3 * s + s**2) / SPAN
    twist = 0.15 * np.sin(np.pi / 2 * s)
    return np.column_stack([twist * z, -slope * z, rise - twist * (x - 0.25 * y - 0.3)])


def pressure_forces(grid: Array) -> Array:
    """Stands in for the flow solver: suction above and pressure below, strongest near the nose, as nodal forces."""
    around = (np.roll(grid, -1, axis=1) - np.roll(grid, 1, axis=1)) / 2
    outward_area = np.cross(around, np.gradient(grid, axis=0))
    outward_area[[0, -1]] /= 2
    angle = np.arange(grid.shape[1]) * 2 * np.pi / grid.shape[1]
    pressure = -1000 * np.sin(angle) * np.exp(np.cos(angle)) * np.sqrt(1 - (grid[..., 1] / SPAN) ** 2)
    return np.reshape(-pressure[..., None] * outward_area, (-1, 3))


def totals(points: Array, displacements: Array, forces: Array) -> dict[str, Array]:
    return {
        "force": forces.sum(axis=0),
        "moment": np.cross(points, forces).sum(axis=0),
        "work": np.atleast_1d(np.sum(forces * displacements)),
    }


def transfer(structure: Array, fluid: Array, forces: Array, method: str) -> tuple[Array, Array, dict[str, float]]:
    """Returns the fluid's displacements, the structure's loads, and the relative errors."""
    displacements = bend_and_twist(structure)

    mapping = rbfmap.Mapping(fluid, structure, constraint="conservative", method=method)
    loads = mapping.map(forces)
    moved = mapping.map_transposed(displacements)

    exact = bend_and_twist(fluid)
    errors = {"displacement": float(abs(moved - exact).max() / abs(exact).max())}
    received = totals(structure, displacements, loads)
    for name, sent in totals(fluid, moved, forces).items():
        errors[name] = float(np.linalg.norm(received[name] - sent) / np.linalg.norm(sent))
    return moved, loads, errors


def draw(panels: dict[str, tuple[Array, Array]], path: Path) -> None:
    """Shows each displaced grid, coloured by its upward nodal forces."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        print("Install matplotlib to get a picture.")
        return
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    for column, (title, (grid, forces)) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(1, 2, column, projection="3d")
        points = axes.scatter(*grid.T, c=forces[:, 2], s=14000 / len(grid), linewidths=0, depthshade=False)
        axes.set_box_aspect(np.ptp(grid, axis=0), zoom=2.2)
        axes.view_init(elev=28, azim=-160)
        axes.set_axis_off()
        axes.set_title(f"{title}: {len(grid):,} vertices, lift {forces[:, 2].sum():.6f} N")
        points.set_clip_on(False)
        figure.colorbar(points, label="upward force per vertex (N)", location="bottom", shrink=0.7)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)
    print(f"The picture is {path}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/fsi"), help="where the picture goes")
    folder = parser.parse_args().folder

    structure = wing(37, 26).reshape(-1, 3)
    fluid_grid = wing(110, 72)
    fluid, forces = fluid_grid.reshape(-1, 3), pressure_forces(fluid_grid)

    print(f"{'relative error':18}{'displacement':>14}{'force':>14}{'moment':>14}{'work':>14}")
    for method in ("nearest-neighbor", "rbf"):
        moved, loads, errors = transfer(structure, fluid, forces, method)
        print(f"{method:18}" + "".join(f"{error:14.1e}" for error in errors.values()))
    panels = {"Fluid": (fluid + moved, forces), "Structure": (structure + bend_and_twist(structure), loads)}
    draw(panels, folder / "fsi.png")
    if not (errors["displacement"] < 1e-4 and all(errors[name] < 1e-10 for name in ("force", "moment", "work"))):
        sys.exit("FAILED: with rbf, the displacement must be right to 1e-4, and force, moment and work to 1e-10.")


if __name__ == "__main__":
    main()
