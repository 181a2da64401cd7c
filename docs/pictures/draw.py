"""Draws the manual's sketches into this folder: python3 docs/pictures/draw.py. Needs Matplotlib."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Circle

BLUE, RED, GREY = "#0072b2", "#d55e00", "#999999"


def constraints(left: Any, right: Any) -> None:
    fine, coarse = np.linspace(0, 4, 5), np.linspace(0, 4, 3)
    for axes, title, given, result in (
        (left, "consistent: values are kept", ["20°"] * 5, ["20°"] * 3),
        (right, "conservative: the total is kept", ["1 N"] * 5, ["1.5 N", "2 N", "1.5 N"]),
    ):
        for x, y, colour, labels, name in ((fine, 1, BLUE, given, "source"), (coarse, 0, RED, result, "target")):
            axes.plot(x, np.full_like(x, y), "o-", color=colour)
            axes.text(-0.4, y, name, ha="right", va="center", color=colour)
            for at, label in zip(x, labels, strict=True):
                axes.text(at, 1.2 if y else -0.4, label, ha="center")
        axes.annotate("", (2, 0.15), (2, 0.85), arrowprops={"arrowstyle": "->"})
        axes.set(title=title, xlim=(-1.5, 4.5), ylim=(-0.6, 1.6))


def clusters(left: Any, right: Any) -> None:
    random = np.random.default_rng(2)
    x, y = np.mgrid[0:17, 0:10].reshape(2, -1) + random.uniform(-0.25, 0.25, (2, 170))
    left.plot(x, y, ".", color=GREY, markersize=4)
    for middle in ((5.5, 3.5), (10.5, 3.5), (8, 6.3)):
        left.add_patch(Circle(middle, 3.3, color=BLUE, alpha=0.2))
    left.plot(8, 4, "x", color=RED, markeredgewidth=2)
    left.set_title("A site blends the clusters around it")
    x, y = np.mgrid[0:16:0.2, 0.5:10:2].reshape(2, -1)
    right.plot(x, y, ".", color=GREY, markersize=2)
    for site, chosen, label in (
        (4, (abs(x - 4) < 2.5) & (y == 4.5), "the nearest"),
        (12, abs(x - 12) < 0.5, "a few of each row"),
    ):
        right.plot(x[chosen], y[chosen], ".", color=BLUE, markersize=5)
        right.plot(site, 5.2, "x", color=RED, markeredgewidth=2)
        right.text(site, -0.8, label, ha="center", color=BLUE)
    right.set(title="On stretched cells, it needs several rows", ylim=(-1.2, 9.5))


def gap(left: Any, right: Any) -> None:
    def arc(angles: Any, radius: float) -> tuple[Any, Any]:
        return radius * np.sin(angles), radius * np.cos(angles)

    for axes in (left, right):
        axes.plot(*arc(np.linspace(-0.8, 0.8, 60), 1), color=GREY)
        axes.plot(*arc(np.linspace(-0.8, 0.8, 5), 1), "o", color=BLUE)
        axes.set(xlim=(-1, 1), ylim=(0.55, 1.35))
    corners = np.array(arc(np.linspace(-0.8, 0.8, 3), 1))
    left.plot(*corners, ":", color=RED)
    left.plot(*(corners[:, 1:] + corners[:, :-1]) / 2, "x", color=RED, markeredgewidth=2)
    left.set_title("Face centres lie below a curved wall")
    site, foot = arc(0.2, 1.25), arc(0.2, 1)
    right.plot(*site, "x", color=RED, markeredgewidth=2)
    right.annotate("", foot, site, arrowprops={"arrowstyle": "->"})
    for point, shift, label, colour in (
        (site, (0.05, 0), "site", RED),
        (foot, (-0.1, -0.1), "foot", "k"),
        (arc(0.2, 1.1), (0.06, 0), "gap", "k"),
        (arc(-0.4, 1), (-0.2, 0.06), "centre", BLUE),
    ):
        right.text(point[0] + shift[0], point[1] + shift[1], label, color=colour)
    right.set_title("A site takes the value at its foot")


def overlaps(left: Any, right: Any) -> None:
    angles = np.linspace(-0.75, 0.75, 4)
    left.plot(np.sin(angles), np.cos(angles), "o-", color=RED)
    fine = np.linspace(-0.75, 0.75, 8)
    left.plot(1.15 * np.sin(fine), 1.15 * np.cos(fine), "o-", color=BLUE, markersize=4)
    for angle in angles[1:-1]:
        left.plot(np.sin(angle) * np.array([0.9, 1.27]), np.cos(angle) * np.array([0.9, 1.27]), ":", color=GREY)
    left.text(0, 1.2, "source", ha="center", color=BLUE)
    left.text(0, 0.85, "target", ha="center", color=RED)
    left.set(title="Cuts halve the angles between the target's cells", xlim=(-1, 1), ylim=(0.6, 1.4))
    right.plot(np.linspace(-0.9, 0.9, 8), np.full(8, 1.1), "o-", color=BLUE, markersize=4)
    right.plot(np.linspace(-0.9, 0.3, 4), np.full(4, 0.95), "o-", color=RED)
    right.plot([0.3, 0.3], [0.85, 1.25], ":", color=GREY)
    right.text(0.6, 1.17, "lost", ha="center", color=BLUE)
    right.set(title="What lies beyond a rim is reported", xlim=(-1, 1), ylim=(0.6, 1.4))


def halo(left: Any, right: Any) -> None:
    x, y = np.mgrid[0:17, 0:8].reshape(2, -1)
    own = x + 0.4 * y < 9.3
    for axes, mine, colour, title in ((left, own, BLUE, "Rank 0"), (right, ~own, RED, "Rank 1")):
        near = ~mine & (abs(x + 0.4 * y - 9.3) < 2)
        axes.plot(x[mine], y[mine], "o", color=colour, markersize=4)
        axes.plot(x[near], y[near], "o", color=RED if colour == BLUE else BLUE, markersize=4, fillstyle="none")
        axes.set(title=f"{title}: its own centres, and its halo (hollow)", xlim=(-1, 17), ylim=(-1, 8))


def save(draw: Callable[[Any, Any], None]) -> None:
    figure, pair = plt.subplots(1, 2, figsize=(8, 2.4), layout="constrained")
    for axes in pair:
        axes.set_axis_off()
        axes.set_aspect("equal")
    draw(*pair)
    figure.savefig(Path(__file__).with_name(f"{draw.__name__}.svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rbfmap", "axes.titlesize": 10})
    for sketch in (constraints, clusters, gap, overlaps, halo):
        save(sketch)
