"""A component's result does not depend on the others that are mapped with it, nor on the kernel that maps them."""

import numpy as np
from harness import Case, main
from structures import block, steps

import rbfmap

RANDOM = np.random.default_rng(5)


def dome(count, height=0.0):
    x, y = RANDOM.random((2, count))
    return np.column_stack([x, y, 0.3 * np.sin(2 * x + y) + height])


def fields(points, count):
    """Waves, jumps and noise in turn, so that some components are limited and others are not."""
    waves = np.sin(points @ RANDOM.uniform(-3, 3, (3, count)) + RANDOM.random(count))
    return np.choose(np.arange(count) % 3, [waves, np.sign(waves), RANDOM.random(waves.shape)])


def cases():
    surface, volume = (dome(900), dome(700, 0.003)), (RANDOM.random((900, 3)), RANDOM.uniform(0.1, 0.9, (500, 3)))
    for precision in "mixed", "double":
        yield surface, {"precision": precision}
        yield volume, {"precision": precision}
        yield (dome(60), dome(3000)), {"precision": precision}  # a cluster has several patches
    for size in 13, 61, 90:  # rows that fill no quad; the longest for tensor cores; one beyond
        yield surface, {"vertices_per_cluster": size}
    yield surface, {"execution_mode": "minimal-memory"}
    yield surface, {"method": "rbf-local"}
    cells = block(steps(23), steps(19)).mesh(), block(steps(17), steps(29)).mesh()
    for options in {}, {"method": "shape-functions"}, {"constraint": "integral-preserving"}:
        yield cells, options


def points_of(mesh):
    return np.asarray(getattr(mesh, "coordinates", mesh))


class ComponentsTest(Case):
    def test_the_bits_do_not_depend_on_the_grouping(self):
        for (source, target), options in cases():
            mapping = rbfmap.Mapping(source, target, **options)
            for apply, mesh in (mapping.map, source), (mapping.map_transposed, target):
                with self.subTest(apply.__name__, **options):
                    field = fields(points_of(mesh), 37)
                    together = apply(field)
                    np.testing.assert_array_equal(apply(field[:, 20]), together[:, 20])
                    for first, count in (1, 2), (4, 3), (7, 4), (3, 8), (10, 9), (2, 16), (5, 32):
                        own = slice(first, first + count)
                        np.testing.assert_array_equal(apply(field[:, own]), together[:, own])

    def test_each_form_gives_the_product_with_the_matrix(self):
        for (source, target), options in cases():
            with self.subTest(**options):
                mapping = rbfmap.Mapping(source, target, bounds="none", **options)
                left, right = mapping.matrix_factors()
                matrix = mapping.matrix().toarray() + (left @ right).toarray()
                field, loads = fields(points_of(source), 19), fields(points_of(target), 19)
                self.assert_close(mapping.map(field), matrix @ field, 1e-11)
                self.assert_close(mapping.map_transposed(loads), matrix.T @ loads, 1e-10)

    def test_each_executor_limits_alike(self):
        for (source, target), options in cases():
            with self.subTest(**options):
                field = fields(points_of(source), 19)
                on_cpu = rbfmap.Mapping(source, target, executor="cpu", n_threads=1, **options)
                self.assert_close(rbfmap.Mapping(source, target, **options).map(field), on_cpu.map(field), 1e-3)


if __name__ == "__main__":
    main()
