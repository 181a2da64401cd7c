"""The sparse matrix and the LinearOperator."""

import numpy as np
from harness import NOISE, SOURCE, TARGET, Case, cloud, main, require

import rbfmap

linalg = require("scipy.sparse.linalg")


class Views(Case):
    def test_the_matrix_is_what_map_applies_and_outlives_the_mapping(self):
        for method in ("rbf", "rbf-local", "nearest-neighbor"):
            mapping = rbfmap.Mapping(SOURCE, TARGET, method=method, bounds="none")
            expected, matrix = mapping.map(NOISE), mapping.matrix()
            del mapping
            self.assertEqual((matrix.format, matrix.shape), ("csr", (300, 500)))
            self.assert_close(matrix @ NOISE, expected, 1e-7)

    def test_across_a_gap_the_factors_complete_the_matrix(self):
        source, target = (p / np.linalg.norm(p, axis=1, keepdims=True) for p in (SOURCE - 0.5, TARGET - 0.5))
        mapping = rbfmap.Mapping(source, 1.02 * target)
        left, right = mapping.matrix_factors()
        self.assertGreater(abs(left @ (right @ source)).max(), 0.01)
        self.assert_close(mapping.matrix() @ source + left @ (right @ source), 1.02 * target)
        with self.assertWarnsRegex(rbfmap.MappingWarning, "matrix_factors"):
            rbfmap.Mapping(source, 1.02 * target).matrix()

    def test_a_large_global_method_has_no_matrix(self):
        with self.assertRaisesRegex(rbfmap.InvalidOptionError, "dense"):
            rbfmap.Mapping(SOURCE, cloud(100001, 4), method="rbf-global-direct").matrix()

    def test_the_operator_equals_the_matrix(self):
        mapping = rbfmap.Mapping(SOURCE, TARGET, method="rbf-local")
        operator, matrix, back = mapping.as_linear_operator(), mapping.matrix(), cloud(300, 5)
        for columns in (0, slice(1), slice(3)):
            self.assert_close(operator @ NOISE[:, columns], matrix @ NOISE[:, columns])
            self.assert_close(operator.T @ back[:, columns], matrix.T @ back[:, columns])

    def test_least_squares_undoes_a_mapping(self):
        coarse, values = SOURCE[:30], NOISE[:30, 0]
        image = rbfmap.Mapping(coarse, SOURCE, bounds="none").map(values)
        operator = rbfmap.Mapping(coarse, SOURCE).as_linear_operator()
        found = linalg.lsqr(operator, image, atol=1e-13, btol=1e-13, iter_lim=500)[0]
        self.assert_close(found, values, 1e-6)

    def test_a_scaled_mapping_is_no_operator(self):
        mesh = rbfmap.Mesh(np.eye(2), [[0, 1]])
        with self.assertRaisesRegex(rbfmap.InvalidOptionError, "not linear"):
            rbfmap.Mapping(mesh, mesh, constraint="scaled-consistent-surface").as_linear_operator()


if __name__ == "__main__":
    main()
