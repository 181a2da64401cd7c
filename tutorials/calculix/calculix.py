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

QUAD = 9  # VTK's number
RADIUS, THICKNESS, SPAN, ANGLE = 0.3, 0.01, 0.6, 1.2  # in metres and radians
BRICKS = (7, 9, 1)  # around, along and through the panel
FACES = (83, 101)  # of the CFD wall
# A brick's nodes, in halves of its edges.
NODES = "000 200 220 020 002 202 222 022 100 210 120 010 102 212 122 012 001 201 221 021"
BRICK = np.array([[int(digit) for digit in node] for node in NODES.split()])
OUTER_FACE = BRICK[:, 2] == 2
TRANSFERS = {
    "faces": ("wall.vtu", "p", "pressure-loads"),
    "points": ("wall.csv", "p", "pressure-loads"),
    "forces": ("wall.csv", "force", "conservative"),
}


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


def write_panel(path: Path, nodes: Array, bricks: Array) -> None:
    """The structural model, clamped at y = 0, with its outside as the surface WETTED."""
    lines = ["*NODE", *(f"{i + 1}, {x:.12e}, {y:.12e}, {z:.12e}" for i, (x, y, z) in enumerate(nodes))]
    lines.append("*ELEMENT, TYPE=C3D20R, ELSET=PANEL")
    for i, brick in enumerate(bricks + 1):
        lines += [f"{i + 1}, {', '.join(map(str, brick[:10]))},", ", ".join(map(str, brick[10:]))]
    lines += ["*SURFACE, NAME=WETTED", "PANEL, S2"]
    lines += ["*MATERIAL, NAME=STEEL", "*ELASTIC", "210e9, 0.3", "*SOLID SECTION, ELSET=PANEL, MATERIAL=STEEL"]
    lines += ["*BOUNDARY", *(f"{i + 1}, 1, 3" for i in np.flatnonzero(nodes[:, 1] == 0))]
    path.write_text("\n".join(lines) + "\n")


def write_flow(folder: Path) -> None:
    """The CFD result: as faces with pressures, and as a table of their centres with pressures and forces."""
    corners, faces = make_wall()
    centres = corners[faces].mean(axis=1)
    p = pressure(centres)
    areas = np.cross(corners[faces[:, 2]] - corners[faces[:, 0]], corners[faces[:, 3]] - corners[faces[:, 1]]) / 2
    rbfmap.write(folder / "wall.vtu", rbfmap.MeshFile(corners, faces, cell_types=QUAD, cell_fields={"p": p}))
    rbfmap.write(folder / "wall.csv", rbfmap.MeshFile(centres, point_fields={"p": p, "force": -p[:, None] * areas}))


def solve(folder: Path, name: str) -> Array:
    """The stresses at the integration points, under the cards of NAME.inp."""
    lines = ["*INCLUDE, INPUT=panel.inp", "*STEP", "*STATIC", f"*INCLUDE, INPUT={name}.inp"]
    (folder / "job.inp").write_text("\n".join([*lines, "*EL PRINT, ELSET=PANEL", "S", "*END STEP", ""]))
    subprocess.run(["ccx", "job"], cwd=folder, check=True, capture_output=True)
    rows = [line.split() for line in (folder / "job.dat").read_text().splitlines()]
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
    write_panel(folder / "panel.inp", nodes, bricks)
    write_flow(folder)
    rbfmap.write_cards(folder / "exact.inp", rbfmap.read(folder / "panel.inp"), forces=exact_loads(nodes, bricks))
    exact = solve(folder, "exact")
    print(f"The peak stress is {abs(exact).max() / 1e6:.1f} MPa.")

    errors = {}
    for name, (source, field, constraint) in TRANSFERS.items():
        command = f"rbfmap map {source} panel.inp -o {name}.inp --field {field} --constraint {constraint}"
        subprocess.run([sys.executable, "-m", *command.split(), "--target-part", "WETTED"], cwd=folder, check=True)
        errors[name] = abs(solve(folder, name) - exact).max() / abs(exact).max()
    for name, error in errors.items():
        print(f"From {name}, the largest error is {error:.3%} of that.")
    return 0 if max(errors["faces"], errors["points"]) < 0.002 else 1


if __name__ == "__main__":
    sys.exit(main())
