#!/usr/bin/env python3
"""Puts a CFD pressure on a curved panel of quadratic bricks, solves it with CalculiX, and compares the stresses."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rbfmap

Array = NDArray[Any]

QUAD, QUADRATIC_HEXAHEDRON = 9, 25  # VTK's numbers. CalculiX's C3D20R has the same order of nodes.
RADIUS, THICKNESS, SPAN, ANGLE = 0.3, 0.01, 0.6, 1.2  # in metres and radians
BRICKS = (7, 9, 1)  # around, along and through the panel
FACES = (83, 101)  # of the CFD wall
# A brick's nodes, in halves of its edges.
NODES = "000 200 220 020 002 202 222 022 100 210 120 010 102 212 122 012 001 201 221 021"
BRICK = np.array([[int(digit) for digit in node] for node in NODES.split()])
OUTER_FACE = BRICK[:, 2] == 2


def position(around: Array, along: Array, through: Array | float = 1.0) -> Array:
    """Each argument runs from 0 to 1. The fluid is outside, where the last is 1."""
    radius = RADIUS + THICKNESS * (through - 1)
    return np.stack([radius * np.sin(ANGLE * around), SPAN * along, radius * np.cos(ANGLE * around)], axis=-1)


def pressure(points: Array) -> Array:
    """In Pa: a stagnation line with suction behind it, and a jet."""
    around, along = np.arctan2(points[..., 0], points[..., 2]) / ANGLE, points[..., 1] / SPAN
    jet = np.exp(-((around - 0.6) ** 2 + (along - 0.7) ** 2) / 0.02)
    return np.asarray(1e4 * (np.cos(3 * around) * (1 + along) + 4 * jet))


def make_panel() -> tuple[Array, Array]:
    first = 2 * np.indices(BRICKS).reshape(3, -1).T
    halves, bricks = np.unique((first[:, None] + BRICK).reshape(-1, 3), axis=0, return_inverse=True)
    return position(*(halves / (2 * np.array(BRICKS))).T), bricks.reshape(-1, 20)


def make_wall() -> tuple[Array, Array]:
    around, along = np.meshgrid(*(np.linspace(0, 1, count + 1) for count in FACES))
    first = (np.arange(FACES[1])[:, None] * (FACES[0] + 1) + np.arange(FACES[0])).reshape(-1, 1)
    return position(around.ravel(), along.ravel()), first + np.array([0, 1, FACES[0] + 2, FACES[0] + 1])


def exact_loads(nodes: Array, bricks: Array) -> Array:
    """The pressure's formula, integrated with the shape functions of the outer faces. rbfmap has no part in this."""
    a, b = (BRICK[OUTER_FACE, :2] - 1).T

    def shapes(u: complex, v: complex) -> Array:
        corner = (1 + a * u) * (1 + b * v) * (a * u + b * v - 1) / 4
        middle = np.where(a == 0, (1 - u * u) * (1 + b * v), (1 + a * u) * (1 - v * v)) / 2
        return np.asarray(np.where(a * b == 0, middle, corner))

    faces = bricks[:, OUTER_FACE]
    loads = np.zeros_like(nodes)
    rule = list(zip(*np.polynomial.legendre.leggauss(8), strict=True))
    for u, weight_u in rule:
        for v, weight_v in rule:
            # The imaginary part of a step of i is the slope, since no function is more than quadratic in u or v.
            normals = np.cross(shapes(u + 1j, v).imag @ nodes[faces], shapes(u, v + 1j).imag @ nodes[faces])
            forces = -weight_u * weight_v * pressure(shapes(u, v) @ nodes[faces])[:, None] * normals
            np.add.at(loads, faces, shapes(u, v)[:, None] * forces[:, None])
    return loads


def solve(folder: Path, name: str, nodes: Array, bricks: Array, loads: Array) -> Array:
    """The stresses at the integration points, with the panel clamped at y = 0."""
    lines = ["*NODE", *(f"{i + 1}, {x:.12e}, {y:.12e}, {z:.12e}" for i, (x, y, z) in enumerate(nodes))]
    lines.append("*ELEMENT, TYPE=C3D20R, ELSET=PANEL")
    for i, brick in enumerate(bricks + 1):
        lines += [f"{i + 1}, {', '.join(map(str, brick[:10]))},", ", ".join(map(str, brick[10:]))]
    lines += ["*MATERIAL, NAME=STEEL", "*ELASTIC", "210e9, 0.3", "*SOLID SECTION, ELSET=PANEL, MATERIAL=STEEL"]
    lines += ["*BOUNDARY", *(f"{i + 1}, 1, 3" for i in np.flatnonzero(nodes[:, 1] == 0)), "*STEP", "*STATIC", "*CLOAD"]
    lines += [f"{i + 1}, {axis + 1}, {loads[i, axis]:.10e}" for i, axis in np.argwhere(loads)]
    lines += ["*EL PRINT, ELSET=PANEL", "S", "*END STEP"]
    (folder / f"{name}.inp").write_text("\n".join(lines) + "\n")
    subprocess.run(["ccx", name], cwd=folder, check=True, capture_output=True)
    rows = [line.split() for line in (folder / f"{name}.dat").read_text().splitlines()]
    return np.array([row[2:] for row in rows if len(row) == 8 and row[0].isdigit()], float)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/calculix"))
    folder = parser.parse_args().folder
    if shutil.which("ccx") is None:
        print("CalculiX is not installed. On Debian and Ubuntu: apt-get install calculix-ccx")
        return 77
    folder.mkdir(parents=True, exist_ok=True)

    nodes, bricks = make_panel()
    corners, faces = make_wall()
    centres = corners[faces].mean(axis=1)
    on_faces = pressure(centres)
    panel = rbfmap.Mesh(nodes, bricks, cell_types=QUADRATIC_HEXAHEDRON)
    wall = rbfmap.Mesh(corners, faces, cell_types=QUAD, on_cells=True)
    areas = np.cross(corners[faces[:, 2]] - corners[faces[:, 0]], corners[faces[:, 3]] - corners[faces[:, 1]]) / 2
    wetted = rbfmap.Mesh(nodes, subset=np.unique(bricks[:, OUTER_FACE]))
    loads = {
        "faces": rbfmap.Mapping(wall, panel, constraint="pressure-loads").map(on_faces),
        "points": rbfmap.Mapping(centres, panel, constraint="pressure-loads").map(on_faces),
        "forces": rbfmap.Mapping(centres, wetted, constraint="conservative").map(-on_faces[:, None] * areas),
    }

    exact = solve(folder, "exact", nodes, bricks, exact_loads(nodes, bricks))
    print(f"The peak stress is {abs(exact).max() / 1e6:.1f} MPa.")
    errors = {
        name: abs(solve(folder, name, nodes, bricks, load) - exact).max() / abs(exact).max()
        for name, load in loads.items()
    }
    for name, error in errors.items():
        print(f"From {name}, the largest error is {error:.3%} of that.")
    return 0 if max(errors["faces"], errors["points"]) < 0.002 else 1


if __name__ == "__main__":
    sys.exit(main())
