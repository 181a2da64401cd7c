"""The tables of docs/reference/scipy.md: these options give the values of SciPy's RBFInterpolator."""

from harness import Case, cloud, main, require

import rbfmap

RBFInterpolator = require("scipy.interpolate").RBFInterpolator

SOURCE, TARGET, FIELD = cloud(150, 1), 0.2 + 0.6 * cloud(60, 2), cloud(150, 3)
EPSILON = 4.0

# SciPy's kernel: our function, its shape parameter, SciPy's default degree, and the factor on the smoothing.
KERNELS = {
    "linear": ("volume-splines", None, 0, 1 / EPSILON),
    "thin_plate_spline": ("thin-plate-splines", None, 1, 1 / EPSILON**2),
    "cubic": ("cubic", None, 1, 1 / EPSILON**3),
    "quintic": ("quintic", None, 2, 1 / EPSILON**5),
    "multiquadric": ("multiquadrics", 1 / EPSILON, 0, 1 / EPSILON),
    "inverse_multiquadric": ("inverse-multiquadrics", 1 / EPSILON, 0, EPSILON),
    "gaussian": ("gaussian", EPSILON, 0, 1),
}


class FromScipyTest(Case):
    def compare(self, kernel, theirs, **ours):
        function, shape, degree, factor = KERNELS[kernel]
        for smoothing in (0, 0.1):
            with self.subTest(kernel=kernel, smoothing=smoothing):
                options = {"method": "rbf-global-direct", "polynomial": "on", "degree": degree} | ours
                options |= {"basis_function": function, "shape_parameter": shape, "smoothing": smoothing * factor}
                expected = RBFInterpolator(SOURCE, FIELD, kernel=kernel, epsilon=EPSILON, smoothing=smoothing, **theirs)
                self.assert_close(rbfmap.Mapping(SOURCE, TARGET, **options).map(FIELD), expected(TARGET), 1e-6)

    def test_default_degree(self):
        for kernel in KERNELS:
            self.compare(kernel, {})

    def test_higher_degree(self):
        for kernel in KERNELS:
            self.compare(kernel, {"degree": 3}, degree=3)

    def test_no_polynomial(self):
        for kernel in ("gaussian", "inverse_multiquadric"):
            self.compare(kernel, {"degree": -1}, polynomial="off", degree=None)

    def test_neighbors(self):
        for kernel in KERNELS:
            self.compare(kernel, {"neighbors": 30}, method="rbf-local", neighbors=30)

    def test_evaluating_without_a_target(self):
        options = {"method": "rbf-global-direct", "basis_function": "thin-plate-splines", "polynomial": "on"}
        mapping = rbfmap.Mapping(SOURCE, None, **options)
        self.assert_close(mapping.evaluate(FIELD, TARGET), RBFInterpolator(SOURCE, FIELD)(TARGET))


if __name__ == "__main__":
    main()
