"""Random assemblies of blocks, sheets and split rings, each meshed twice."""

import itertools
from dataclasses import dataclass

import numpy as np

import rbfmap

TRIANGLE, QUADRILATERAL, TETRAHEDRON, HEXAHEDRON = 5, 9, 10, 12
TETRAHEDRA_OF_A_HEXAHEDRON = [[0, 1, 2, 6], [0, 2, 3, 6], [0, 3, 7, 6], [0, 7, 4, 6], [0, 4, 5, 6], [0, 5, 1, 6]]


def lattice(counts, simplices=False):
    """Points in the unit square or cube, their cells, and the cells' type."""
    points = np.array(list(itertools.product(*(np.linspace(0, 1, count + 1) for count in counts))))
    numbers = np.arange(len(points)).reshape([count + 1 for count in counts])
    ring = [(0, 0), (1, 0), (1, 1), (0, 1)]
    corners = ring if len(counts) == 2 else [(*corner, level) for level in (0, 1) for corner in ring]
    cells = np.column_stack(
        [numbers[tuple(slice(k, k + n) for k, n in zip(corner, counts, strict=True))].ravel() for corner in corners]
    )
    if not simplices:
        return points, cells, QUADRILATERAL if len(counts) == 2 else HEXAHEDRON
    parts = [[0, 1, 2], [0, 2, 3]] if len(counts) == 2 else TETRAHEDRA_OF_A_HEXAHEDRON
    return points, cells[:, parts].reshape(-1, len(parts[0])), TRIANGLE if len(counts) == 2 else TETRAHEDRON


@dataclass
class Meshed:
    mesh: rbfmap.Mesh
    places: np.ndarray  # before the assembly was turned
    own: np.ndarray  # a smooth function along each body, which jumps across every gap, slot and interface


class Assembly:
    """`shapes` has for each body its lengths, and the function that takes the unit square or cube to it."""

    KINDS = ("blocks", "plates", "sheets", "split ring", "split tube", "pipe in a pipe")

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.kind = self.KINDS[seed % len(self.KINDS)]
        self.turn = np.linalg.qr(random.standard_normal((3, 3)))[0]
        self.turn *= np.linalg.det(self.turn)
        gap = random.choice([0, 0.003, 0.02])
        bodies = range(random.integers(2, 4))

        def ring(u, inner, slot):
            angle, radius = slot / 2 + (2 * np.pi - slot) * u[:, 0], inner + 0.3 * u[:, 1]
            return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), 0.3 * u[:, 2:].sum(axis=1)])

        def sheet(u, k):
            return np.column_stack([u, 0.15 * np.sin(2 * u[:, 0]) * np.cos(u[:, 1]) + (0.01 + gap) * k])

        self.shapes = {
            "blocks": [((1, 0.7, 0.5), lambda u, k=k: u * [1, 0.7, 0.5] + [0, 0, (0.5 + gap) * k]) for k in bodies],
            "plates": [
                ((1, 0.6), lambda u, k=k: u @ np.eye(2, 3) * [1, 0.6, 0] + [0, (0.6 + gap) * k, 0]) for k in bodies
            ],
            "sheets": [((1, 1), lambda u, k=k: sheet(u, k)) for k in bodies],
            "split ring": [((4, 0.3), lambda u: ring(u, 0.5, 0.005 + gap))],
            "split tube": [((4, 0.3, 0.3), lambda u: ring(u, 0.5, 0.005 + gap))],
            "pipe in a pipe": [((2, 0.3, 0.3), lambda u, k=k: ring(u, 0.5 + (0.3 + gap) * k, np.pi)) for k in (0, 1)],
        }[self.kind]

    def mesh(self, cells_per_length):
        """Jittered, turned and shuffled. Neighbours differ in their numbers of cells, so that no faces match."""
        random = self.random
        simplices = random.random() < 0.5
        places, own, all_cells = [], [], []
        for body, (lengths, shape) in enumerate(self.shapes):
            counts = np.ceil(np.array(lengths) * cells_per_length).astype(int) + body
            u, cells, kind = lattice(counts, simplices)
            u = u + ((u > 0) & (u < 1)) * random.uniform(-0.15, 0.15, u.shape) / counts
            all_cells.append(cells + sum(map(len, places)))
            places.append(shape(u))
            own.append(body % 2 + (u[:, 0] if len(self.shapes) == 1 else 0 * u[:, 0]))
        places, own, cells = np.vstack(places), np.concatenate(own), np.vstack(all_cells)
        order = random.permutation(len(places))
        cells = random.permutation(np.argsort(order)[cells])
        return Meshed(rbfmap.Mesh(places[order] @ self.turn, cells, cell_types=kind), places[order], own[order])

    def fields(self):
        """By name, each a function of a `Meshed`."""
        wave, normal = (v / np.linalg.norm(v) for v in self.random.standard_normal((2, 3)))
        phase = self.random.uniform(0, 6)

        def smooth(meshed):
            return np.sin(3 * meshed.places @ wave + phase)

        def height(meshed):
            return (meshed.places - self.shapes[0][1](np.full((1, len(self.shapes[0][0])), 0.47))) @ normal

        return {
            "smooth": smooth,
            "each body its own": lambda meshed: 50 * meshed.own + smooth(meshed),
            "front": lambda meshed: np.tanh(height(meshed) / 0.03),
            "step": lambda meshed: (height(meshed) > 0) + 0.1 * smooth(meshed),
            "kink": lambda meshed: np.abs(height(meshed)),
            "cusp": lambda meshed: np.sqrt(np.abs(height(meshed))),
            "narrow peak": lambda meshed: np.exp(-((height(meshed) / 0.08) ** 2)),
        }
