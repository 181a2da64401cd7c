#!/usr/bin/env python3
"""Heat conduction in two plates whose meshes do not match where they touch, against the analytic solution."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rbfmap

Array = NDArray[Any]

END_TIME = 0.1
WAVE_NUMBER = 1.5


def line_matrices(cells: int) -> tuple[Array, Array]:
    """The mass and stiffness matrices of linear elements on an interval of length 1."""
    ends = np.eye(cells + 1)
    left, right = ends[:-1], ends[1:]
    mass = ((left + right).T @ (left + right) + left.T @ left + right.T @ right) / (6 * cells)
    return mass, cells * (right - left).T @ (right - left)


class Plate:
    """A unit square of bilinear elements, stepped with Crank-Nicolson. It knows nothing of the other plate.

    Its top and bottom are insulated, its far side follows the exact solution, and its side at x = 1 is the interface.
    """

    def __init__(self, left: float, cells: int, conductivity: float, steps: int, takes_temperature: bool) -> None:
        line = np.linspace(0, 1, cells + 1)
        self.x, self.y = (axis.ravel() for axis in np.meshgrid(left + line, line, indexing="ij"))
        self.cells, self.conductivity = cells, conductivity
        self.interface = self.x == 1
        self.interface_points = np.column_stack([self.x, self.y])[self.interface]
        self.free = (abs(self.x - 1) < 1) & ~(self.interface & takes_temperature)
        self.temperature = self.exact(0)

        mass, stiffness = line_matrices(cells)
        storage = conductivity * np.kron(mass, mass) * steps / END_TIME
        conduction = conductivity * (np.kron(stiffness, mass) + np.kron(mass, stiffness))
        self.implicit, self.explicit = storage + conduction / 2, storage - conduction / 2
        self.inverse = np.linalg.inv(self.implicit[np.ix_(self.free, self.free)])

    def exact(self, time: float) -> Array:
        phase = WAVE_NUMBER * (self.x - 1)
        across = np.cos(phase) + np.sin(phase) / self.conductivity
        return np.asarray(np.exp(-(WAVE_NUMBER**2 + np.pi**2) * time) * across * np.cos(np.pi * self.y))

    def inflow(self, new: Array) -> Array:
        """The heat per time that must enter at each node, for a step to end at the temperatures `new`."""
        return np.asarray(self.implicit @ new - self.explicit @ self.temperature)

    def try_step(self, time: float, temperature: Array | float = 0, inflow: Array | float = 0) -> Array:
        """The temperatures at `time`, given the interface's temperature or the heat that enters there."""
        new, load = np.where(self.free, 0, self.exact(time)), np.zeros_like(self.x)
        new[self.interface], load[self.interface] = temperature, inflow
        new[self.free] += self.inverse @ (load - self.inflow(new))[self.free]
        return new


def simulate(left_cells: int, right_cells: int, steps: int, method: str) -> tuple[Plate, Plate, float]:
    """Returns the plates at the end time, and the largest share of a step's heat flow that the transfer lost."""
    left = Plate(0, left_cells, 1, steps, takes_temperature=True)
    right = Plate(1, right_cells, 5, steps, takes_temperature=False)
    temperatures = rbfmap.Mapping(right.interface_points, left.interface_points, method=method)
    heat = rbfmap.Mapping(left.interface_points, right.interface_points, method=method, constraint="conservative")

    lost = 0.0
    for time in np.linspace(0, END_TIME, steps + 1)[1:]:
        guess = right.temperature[right.interface]
        for _ in range(100):
            new_left = left.try_step(time, temperature=temperatures.map(guess))
            sent = -left.inflow(new_left)[left.interface]
            received = heat.map(sent)
            new_right = right.try_step(time, inflow=received)
            change = new_right[right.interface] - guess
            if abs(change).max() < 1e-9:
                break
            guess = guess + 0.8 * change
        else:
            sys.exit(f"The coupling did not converge at t = {time:g}.")
        left.temperature, right.temperature = new_left, new_right
        lost = max(lost, abs(received.sum() - sent.sum()) / abs(sent).sum())
    return left, right, lost


def largest_error(*plates: Plate) -> float:
    return float(max(abs(plate.temperature - plate.exact(END_TIME)).max() for plate in plates))


def draw(plates: tuple[Plate, Plate], path: Path) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        print("Install matplotlib to get a picture.")
        return
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    temperatures = [plate.temperature for plate in plates]
    errors: list[Array] = [plate.temperature - plate.exact(END_TIME) for plate in plates]
    panels = {f"Temperature at t = {END_TIME}": temperatures, "Error against the analytic solution": errors}
    for axes, (title, fields) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        limit = max(abs(field).max() for field in fields)
        for plate, field in zip(plates, fields, strict=True):
            x, y, values = (array.reshape(plate.cells + 1, -1) for array in (plate.x, plate.y, field))
            colours = axes.contourf(x, y, values, np.linspace(-limit, limit, 22), cmap="RdBu_r")
            axes.plot(x, y, x.T, y.T, color="black", linewidth=0.2)
        axes.set(title=title, aspect="equal", xlabel="x", ylabel="y")
        figure.colorbar(colours, ticks=[-limit, 0, limit], format="%.2g", shrink=0.8)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)
    print(f"The picture is {path}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/heat"), help="where the picture goes")
    folder = parser.parse_args().folder

    print(f"{'method':18}{'cells':>9}{'largest error':>15}{'heat lost':>11}")
    errors, losses = {}, []
    for method in ("nearest-neighbor", "rbf"):
        for level in (1, 2):
            left, right, lost = simulate(15 * level, 11 * level, 10 * level, method)
            errors[method, level] = largest_error(left, right)
            losses.append(lost)
            print(f"{method:18}{left.cells:4} | {right.cells}{errors[method, level]:15.2e}{lost:11.0e}")
    order = np.log2(errors["rbf", 1] / errors["rbf", 2])
    print(f"With rbf, the error falls with order {order:.2f}.")
    draw((left, right), folder / "heat.png")
    if not (errors["rbf", 2] < 1e-3 and order > 1.8 and max(losses) < 1e-12):
        sys.exit("FAILED: the error must be below 1e-3, its order above 1.8, and the heat lost below 1e-12.")


if __name__ == "__main__":
    main()
