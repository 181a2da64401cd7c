#!/usr/bin/env python3
"""Maps a field between two meshes that are partitioned independently, and looks for the seams in the error."""

import argparse
import sys
from pathlib import Path

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import rbfmap

Array = NDArray[np.float64]


def grid(n: int) -> Array:
    return np.stack(np.meshgrid(*2 * [np.linspace(0, 1, n)]), axis=-1).reshape(-1, 2)


def field(points: Array) -> Array:
    return np.asarray(np.sin(9 * points[:, 0]) * np.cos(7 * points[:, 1]))


def draw(sources: list[Array], targets: list[Array], errors: list[Array], path: Path) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        print("Install matplotlib to get a picture.")
        return
    figure = Figure(figsize=(10, 3.1), layout="constrained")
    panels = figure.subplots(1, 3)
    for axes, parts in zip(panels[:2], (sources, targets), strict=True):
        for points in parts:
            axes.plot(*points.T, ".", markersize=2)
    x, y = np.concatenate(targets).T
    digits = np.log10(np.concatenate(errors) + 1e-16)
    figure.colorbar(panels[2].scatter(x, y, 4, digits, marker="s", vmin=digits.max() - 4))
    for axes, title in zip(panels, ("Source by rank", "Target by rank", "log10 of the error"), strict=True):
        axes.set(title=title, aspect="equal", xticks=[], yticks=[])
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=70)
    print(f"The picture is {path}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/mpi"), help="where the picture goes")
    folder = parser.parse_args().folder
    comm = MPI.COMM_WORLD

    # A solver would read only its own part. Here the source is cut into strips, and the target into sectors.
    whole_source, whole_target = grid(60), 0.05 + 0.9 * grid(97)
    by_angle = np.argsort(np.arctan2(*(whole_target - 0.5).T))
    source = np.array_split(whole_source, comm.size)[comm.rank]
    target = np.array_split(whole_target[by_angle], comm.size)[comm.rank]

    mapping = rbfmap.Mapping(source, target, comm=comm)
    error = abs(mapping.map(field(source)) - field(target))

    sources, targets, errors = (comm.gather(part) or [] for part in (source, target, error))
    if comm.rank == 0:
        largest = np.concatenate(errors).max()
        alone = abs(rbfmap.Mapping(whole_source, whole_target).map(field(whole_source)) - field(whole_target)).max()
        print(f"The largest error is {largest:.1e} on {comm.size} ranks, and {alone:.1e} without MPI.")
        draw(sources, targets, errors, folder / "seams.png")
        if not largest < min(2 * alone, 1e-5):
            sys.exit("FAILED: the error must be below 1e-5, and below twice that without MPI.")


if __name__ == "__main__":
    main()
