"""Each pair of features is refused as the manual says, or else it does all that each of the two does."""

import numpy as np
from harness import Case, main
from pairs import FEATURES, LACKS, REFUSED, Pair, all_pairs

import rbfmap

CLUSTERS_IGNORE_CELLS = {"a source without cells", "rbf-pum-direct", "z-dead"}


def noise(shape):
    return np.random.default_rng(1).standard_normal(shape)


class PairsTest(Case):
    def for_each_mapping(self, service, check):
        """Calls `check(pair, mapping, source, target)`, which must raise where the manual says so."""
        for pair in all_pairs():
            if not pair.is_refused:
                with self.subTest(sorted(pair.names)):
                    source, target = pair.part("source"), pair.part("target")
                    options = pair.linear_options if service in ("transpose", "matrix") else pair.options
                    mapping = rbfmap.Mapping(source.mesh, target.mesh, **options)
                    if pair.lacks(service, mapping.report):
                        self.assertRaises(rbfmap.InvalidOptionError, check, pair, mapping, source, target)
                    else:
                        check(pair, mapping, source, target)

    def test_the_manual_names_only_these_features(self):
        named = set().union(*REFUSED, *(features for features, _ in LACKS))
        self.assertEqual(named - set(FEATURES), {"overlaps"})

    def test_what_the_manual_refuses_is_refused(self):
        for pair in all_pairs():
            if pair.is_refused:
                with self.subTest(sorted(pair.names)), self.assertRaises(ValueError):
                    rbfmap.Mapping(pair.part("source").mesh, pair.part("target").mesh, **pair.options)

    def test_transpose(self):
        def check(pair, mapping, source, _):
            x = noise(pair.field(source).shape)
            image = mapping.map(x)
            y = noise(image.shape)
            back = mapping.map_transposed(y).reshape(x.shape)
            self.assertAlmostEqual(np.vdot(image, y), np.vdot(x, back), delta=1e-8 * np.linalg.norm(image))

        self.for_each_mapping("transpose", check)

    def test_matrix(self):
        def check(pair, mapping, source, _):
            x = noise(pair.field(source).shape)
            image, method = mapping.map(x), mapping.report["method"]
            left, right = mapping.matrix_factors()
            matrix = mapping.matrix()
            flat = x.reshape(matrix.shape[1], -1)
            self.assert_close((matrix @ flat + left @ (right @ flat)).reshape(image.shape), image, 1e-7)
            self.assertEqual(mapping.report["method"], method)

        self.for_each_mapping("matrix", check)

    def test_update(self):
        def check(pair, mapping, source, _):
            moved = {role: pair.part(role, bend=0.002).mesh for role in ("source", "target")}
            field = pair.field(source)
            expected = rbfmap.Mapping(**moved, **pair.options).map(field)
            for role, mesh in moved.items():
                mapping.update(**{role: mesh})
            has_clusters = mapping.report["method"] == "rbf-pum-direct"
            if "keep-clusters" in pair.names and pair.names & CLUSTERS_IGNORE_CELLS and has_clusters:
                self.assertGreater(mapping.report["kept_clusters"], 0)
                # Other clusters share single loads out otherwise, and agree in what those do to a smooth motion.
                places = pair.part("target").places
                self.assert_close(np.cos(places.T) @ mapping.map(field), np.cos(places.T) @ expected, 1e-2)
            else:
                self.assert_close(mapping.map(field), expected, 1e-12)

        self.for_each_mapping("update", check)

    def test_gradient(self):
        def check(pair, mapping, source, target):
            turn = np.array([0, 0.5, 0] if "mirror" in pair.names else [0, 0, 0.5])  # it must be symmetric
            scale = pair.options.get("source_scale", 1)
            motion = np.cross(turn, source.places)
            if "offsets: rigid-with-rotations" in pair.names:  # a model's displacements are in its own unit
                motion = np.hstack([motion, np.tile(scale * turn, (len(motion), 1))])
            slopes = mapping.gradient(motion[:, : pair.field(source).shape[1]])
            x, y, _ = target.places.T
            inner = target.takes_part & (x > 0.3) & (x < 0.9) & (y > 0.2) & (y < 0.8)
            tangents = np.column_stack([0 * x, 1 + 0 * y, -0.15 * np.sin(2 * x) * np.sin(y)])
            along = np.einsum("nca,na->nc", slopes, tangents)
            self.assert_close(along[inner], np.cross(turn, tangents)[inner], 5e-3)

        self.for_each_mapping("gradient", check)

    def test_error_estimate(self):
        def check(pair, mapping, source, _):
            self.assertEqual("no_error_estimate" in mapping.report, pair.lacks("error estimate", mapping.report))
            field = pair.field(source)
            errors = np.abs(mapping.cross_validate(field))
            self.assertTrue(0 < np.median(errors) < 1e-3, np.median(errors))
            vertex = np.argmin(np.linalg.norm(source.places[:, :2] - 0.5, axis=1))
            field[vertex] += 1
            self.assert_close(mapping.cross_validate(field)[vertex], -np.ones(field.shape[1]), 0.02)

        self.for_each_mapping("error estimate", check)


class IdleOptionsTest(Case):
    IDLE = ({"max_distance": 100}, {"bounds": (-1e6, 1e6)}, {"target_scale": 1}, {"two_sided": False})

    def assert_idle(self, source, target, field, options, idle):
        plain = rbfmap.Mapping(source, target, **options)
        mapping = rbfmap.Mapping(source, target, **options | idle)
        self.assertEqual(mapping.report["method"], plain.report["method"])
        np.testing.assert_array_equal(mapping.map(field), plain.map(field))

    def test_they_change_no_bit_of_any_feature(self):
        for name, options in FEATURES.items():
            pair = Pair(frozenset([name]))
            source, target = pair.part("source"), pair.part("target")
            for idle in self.IDLE:
                if not idle.keys() & options.keys():
                    with self.subTest(name, **idle):
                        self.assert_idle(source.mesh, target.mesh, pair.field(source), options, idle)

    def test_they_leave_a_volume_its_global_method(self):
        grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 33)] * 2), axis=-1).reshape(-1, 2)
        rim = grid[(np.abs(grid - 0.5) == 0.5).any(axis=1)]
        self.assertEqual(rbfmap.Mapping(rim, grid).report["method"], "rbf-global-direct")
        defaults = {"max_amplification": 100}, {"relative_overlap": 0.12}, {"project_to_input": True}
        for idle in *self.IDLE, *defaults:
            with self.subTest(**idle):
                self.assert_idle(rim, grid, np.sin(3 * rim), {}, idle)


if __name__ == "__main__":
    main()
