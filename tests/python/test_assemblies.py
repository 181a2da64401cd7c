"""The default on models as they are built: of several parts, with rough fields and loose nodes."""

import itertools
import warnings

import numpy as np
from assemblies import HEXAHEDRON, QUADRILATERAL, Assembly, lattice
from harness import Case, cloud, linear, main

import rbfmap


def mesh_twice(seed):
    assembly = Assembly(seed)
    density = assembly.random.uniform(12, 18)
    return assembly, assembly.mesh(density), assembly.mesh(density * assembly.random.uniform(0.6, 1.7))


def plate(count, **keywords):
    points, cells, kind = lattice([count, count])
    return points, rbfmap.Mesh(points, cells, cell_types=kind, **keywords)


def join(parts, kind, **keywords):
    """One mesh of several (points, cells), which share no node."""
    firsts = np.cumsum([0] + [len(points) for points, _ in parts])
    points = np.vstack([points for points, _ in parts])
    cells = np.vstack([cells + first for (_, cells), first in zip(parts, firsts, strict=False)])
    return points, rbfmap.Mesh(points, cells, cell_types=kind, **keywords)


def wave(points):
    return np.sin(3 * points[:, 0] + 1) * np.cos(2 * points[:, 1])


class QuietCase(Case):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("error", rbfmap.MappingWarning)


class RandomAssemblies(QuietCase):
    def test_the_default_is_never_much_worse_than_shape_functions_and_far_better_on_smooth_fields(self):
        for seed in range(18):
            assembly, source, target = mesh_twice(seed)
            mappings = [rbfmap.Mapping(source.mesh, target.mesh, method=name) for name in ("rbf", "shape-functions")]
            for name, field in assembly.fields().items():
                with self.subTest(name, seed=seed, kind=assembly.kind):
                    default, floor = (np.abs(each.map(field(source)) - field(target)).max() for each in mappings)
                    self.assertLess(default, {"smooth": 0.1, "each body its own": 0.3}.get(name, 1.5) * floor)

    def test_loads_are_the_transpose_and_stay_on_their_body(self):
        for seed in range(len(Assembly.KINDS)):
            with self.subTest(seed):
                _, structure, wall = mesh_twice(seed)
                loads = cloud(len(wall.own), seed)
                arrived = rbfmap.Mapping(wall.mesh, structure.mesh, constraint="conservative").map(loads)
                motion = rbfmap.Mapping(structure.mesh, wall.mesh, max_amplification=8)  # the default for loads
                self.assert_close(arrived, motion.map_transposed(loads))
                self.assert_close(structure.own @ arrived / (wall.own @ loads), np.ones(3), 1e-4)


class Bodies(QuietCase):
    def test_a_seam_within_one_body_changes_nothing(self):
        whole, cells, _ = lattice([20, 20])
        half, half_cells, _ = lattice([10, 20])
        points, seamed = join([((half + np.array([k, 0])) * [0.5, 1], half_cells) for k in (0, 1)], QUADRILATERAL)
        sites = cloud(2000, 1, 2)
        errors = [
            np.abs(rbfmap.Mapping(mesh, sites).map(wave(nodes)) - wave(sites)).max()
            for nodes, mesh in ((points, seamed), (whole, rbfmap.Mesh(whole, cells, cell_types=QUADRILATERAL)))
        ]
        self.assertLess(errors[0], 1.5 * errors[1])

    def test_values_on_the_cells_of_touching_blocks_stay_apart(self):
        def blocks(counts):
            parts = [lattice([count] * 3)[:2] for count in counts]
            parts[1] = (parts[1][0] + [1, 0, 0], parts[1][1])
            values = np.repeat([300.0, 1300.0], np.power(counts, 3))
            return join(parts, HEXAHEDRON, on_cells=True)[1], values

        (source, field), (target, wanted) = blocks([5, 6]), blocks([9, 7])
        self.assert_close(rbfmap.Mapping(source, target, bounds="none").map(field), wanted, 1e-8)

    def test_a_thin_beam_of_quadratic_cells_is_as_accurate_as_its_shape_functions(self):
        corners, cells, _ = lattice([8, 1, 1])
        ends = cells[:, [[0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3], [1, 2, 3, 0, 5, 6, 7, 4, 4, 5, 6, 7]]]
        nodes = np.hstack([corners[cells], corners[ends].mean(axis=1)]).reshape(-1, 3) * [1, 0.2, 0.2]
        nodes, cells = np.unique(nodes, axis=0, return_inverse=True)
        beam, sites = rbfmap.Mesh(nodes, cells.reshape(-1, 20), cell_types=25), cloud(500, 1) * [1, 0.2, 0.2]
        default, floor = (
            np.abs(rbfmap.Mapping(beam, sites, method=name).map(wave(nodes)) - wave(sites)).max()
            for name in ("rbf", "shape-functions")
        )
        self.assertLess(default, 1.5 * floor)

    def test_a_loose_node_gives_no_value_and_takes_no_load_but_gets_a_value(self):
        points, cells, kind = lattice([8, 8])
        points = np.vstack([points, [0.44, 0.56]])
        structure, (nodes, wall) = rbfmap.Mesh(points, cells, cell_types=kind), plate(19)
        for method in ("rbf", "shape-functions"):
            with self.subTest(method):
                field = linear(points)
                field[-1] = 1e6
                self.assert_close(rbfmap.Mapping(structure, wall, method=method).map(field), linear(nodes))
                loads = rbfmap.Mapping(wall, structure, method=method, constraint="conservative").map(np.ones(400))
                self.assertEqual(loads[-1], 0)
                self.assertAlmostEqual(loads.sum(), 400)
                self.assert_close(rbfmap.Mapping(wall, structure, method=method).map(linear(nodes)), linear(points))


class AutomaticBounds(QuietCase):
    def test_a_jump_between_bare_points_does_not_overshoot(self):
        for dimensions in (2, 3):
            source, target = lattice([14] * dimensions)[0], cloud(4000, 2, dimensions)
            step = 1.0 * (source[:, 0] + 0.3 * source[:, 1] > 0.6)
            limited, unlimited = (rbfmap.Mapping(source, target, bounds=name).map(step) for name in ("auto", "none"))
            self.assertLess(np.abs(limited - 0.5).max(), 0.501)
            self.assertGreater(np.abs(unlimited - 0.5).max(), 0.55)

    def test_a_resolved_peak_between_vertices_is_not_cut(self):
        def peak(points):
            return np.exp(-((points - 0.5125) ** 2).sum(axis=1) / 0.1)

        points, mesh = plate(40)
        sites = np.vstack([cloud(1000, 3, 2), [0.5125, 0.5125]])
        for source in (points, mesh):
            result = rbfmap.Mapping(source, sites).map(peak(points))
            self.assert_close(result, rbfmap.Mapping(source, sites, bounds="none").map(peak(points)), 1e-12)
            self.assertAlmostEqual(result[-1], 1, delta=1e-5)


class BarePoints(Case):
    def test_the_order_of_the_vertices_does_not_decide_the_method(self):
        points = lattice([120, 14])[0]
        is_wall = (np.abs(points - 0.5) == 0.5).any(axis=1)
        points *= [6, 1]
        orders = [np.arange(len(points)), *(np.random.default_rng(seed).permutation(len(points)) for seed in range(4))]
        for order, walls in itertools.product(orders, (points[is_wall], points[is_wall][::-1])):
            self.assertEqual(rbfmap.Mapping(walls, points[order]).report["method"], "rbf-global-direct")

    def test_a_long_thin_pipe_keeps_its_order_along_its_axis(self):
        angle, z = (axis.ravel() for axis in np.meshgrid(np.arange(64) * np.pi / 32, np.linspace(0, 500, 50)))
        wall, heights = np.column_stack([np.cos(angle) / 2, np.sin(angle) / 2, z]), np.linspace(0, 500, 777)
        result = rbfmap.Mapping(wall, np.outer(heights, [0, 0, 1])).map(np.sin(0.012 * z))
        # Linear interpolation between the rings leaves 2e-3.
        self.assert_close(result, np.sin(0.012 * heights), 2e-4)

    def test_a_few_dense_fibres_are_a_volume(self):
        def field(points):
            return np.sin(2 * points[:, 0] + 1) * np.cos(1.5 * points[:, 1]) * np.sin(3 * points[:, 2] + 0.3)

        fibres, sites = lattice([3, 3, 150])[0], cloud(3000, 0)
        errors = rbfmap.Mapping(fibres, sites, method="rbf-pum-direct").map(field(fibres)) - field(sites)
        # Linear interpolation across the fibres leaves 0.03.
        self.assertLess(np.sqrt(np.mean(errors**2)), 0.01)


if __name__ == "__main__":
    main()
