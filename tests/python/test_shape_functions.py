"""`method: shape-functions` in every type of cell."""

import itertools

import numpy as np
from assemblies import lattice
from harness import Case, cloud, linear, main

import rbfmap

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
CUBE = SQUARE + [[x, y, 1] for x, y, _ in SQUARE]
CUBE_EDGES = "01 12 23 30 45 56 67 74 04 15 26 37"

# By VTK's number of the linear cell: its corners, the quadratic cell's number, and the corners between which each
# further node of that lies.
CELLS = [
    (3, [[0, 0, 0], [1, 0, 0]], 21, "01"),
    (5, TRIANGLE, 22, "01 12 20"),
    (9, SQUARE, 23, "01 12 23 30"),
    (9, SQUARE, 28, "01 12 23 30 0123"),
    (10, [*TRIANGLE, [0, 0, 1]], 24, "01 12 20 03 13 23"),
    (12, CUBE, 25, CUBE_EDGES),
    (12, CUBE, 29, CUBE_EDGES + " 0374 1265 0154 3267 0123 4567 01234567"),
    (13, TRIANGLE + [[x, y, 1] for x, y, _ in TRIANGLE], 26, "01 12 20 34 45 53 03 14 25"),
    (14, [*SQUARE, [0.5, 0.5, 1]], 27, "01 12 23 30 04 14 24 34"),
]
SKEW = np.array([[2.0, 0.3, -0.2], [0.1, 1, 0.4], [-0.3, 0.2, 0.7]])


def map_from_cell(number, nodes, sites, values):
    cell = rbfmap.Mesh(nodes, [np.arange(len(nodes))], cell_types=number)
    return rbfmap.Mapping(cell, sites, method="shape-functions").map(values)


def points_within(corners):
    return np.random.default_rng(1).dirichlet(np.full(len(corners), 0.5), 50) @ corners


class ShapeFunctions(Case):
    def test_each_cell_reproduces_its_degree_and_meets_its_nodes(self):
        def quadratic(points):
            return linear(points).prod(axis=1, where=[True, True, False])

        for linear_number, reference, quadratic_number, further in CELLS:
            corners = np.array(reference) @ SKEW
            nodes = np.vstack([corners, *(corners[list(map(int, own))].mean(axis=0) for own in further.split())])
            sites = points_within(corners)
            for number, own, field in (linear_number, corners, linear), (quadratic_number, nodes, quadratic):
                with self.subTest(number):
                    self.assert_close(map_from_cell(number, own, sites, field(own)), field(sites), 1e-8)
                    self.assert_close(map_from_cell(number, own, own, np.eye(len(own))), np.eye(len(own)), 1e-6)

    def test_a_warped_hexahedron_is_inverted(self):
        corners, places = CUBE + 0.3 * (cloud(8, 1) - 0.5), cloud(50, 2)
        weights = np.where(np.array(CUBE, bool), places[:, None], 1 - places[:, None]).prod(axis=2)
        self.assert_close(map_from_cell(12, corners, weights @ corners, np.eye(8)), weights)

    def test_a_site_outside_gets_the_value_at_the_nearest_point(self):
        sites = 1.6 * cloud(2000, 3) - 0.3
        for counts, simplices in itertools.product(([5, 7], [3, 4, 5]), (False, True)):
            with self.subTest(counts=counts, simplices=simplices):
                points, cells, kind = lattice(counts, simplices)
                points = points @ np.eye(len(counts), 3)
                mapping = rbfmap.Mapping(rbfmap.Mesh(points, cells, cell_types=kind), sites, method="shape-functions")
                self.assert_close(mapping.map(points), sites.clip(0, points.max(axis=0)))
                self.assertGreaterEqual(mapping.map(np.eye(len(points))).min(), -1e-12)

    def test_bare_points_are_refused(self):
        with self.assertRaisesRegex(ValueError, "shape-functions.*cells"):
            rbfmap.Mapping(cloud(9, 1), cloud(5, 2), method="shape-functions")


if __name__ == "__main__":
    main()
