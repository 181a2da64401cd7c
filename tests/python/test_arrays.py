"""What may be passed as coordinates, as a field and as out."""

import tracemalloc

import numpy as np
from harness import NOISE, SOURCE, TARGET, Case, cloud, linear, main

import rbfmap


class Producer:
    """An array of some other library."""

    def __init__(self, array, device=(1, 0)):
        self.array, self.device = array, device

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.device


def layouts(array):
    """The same numbers, stored in other ways."""
    frozen = array.copy()
    frozen.flags.writeable = False
    unaligned = np.zeros(array.nbytes + 1, np.uint8)[1:].view(np.float64).reshape(array.shape)
    unaligned[...] = array
    return {
        "list": array.tolist(),
        "float32": array.astype(np.float32),
        "big-endian": array.astype(">f8"),
        "columns first": np.asfortranarray(array),
        "every other row": np.repeat(array, 2, axis=0)[::2],
        "backwards": array[::-1].copy()[::-1],
        "read-only": frozen,
        "unaligned": unaligned,
        "nothing masked": np.ma.array(array),
        "DLPack": Producer(array),
    }


class Arrays(Case):
    def setUp(self):
        super().setUp()
        self.mapping = rbfmap.Mapping(SOURCE, TARGET)

    def test_an_array_with_only_the_cuda_interface_is_told_what_to_do(self):
        array = type("DeviceArray", (), {"__cuda_array_interface__": {"shape": (500,), "typestr": "<f8"}})()
        self.assert_invalid("DeviceArray in device memory.*cupy.asarray", rbfmap.Mapping(SOURCE, TARGET).map, array)

    def test_every_layout_gives_the_same_result(self):
        source, values = (array.astype(np.float32).astype(np.float64) for array in (SOURCE, NOISE))
        expected = rbfmap.Mapping(source, TARGET).map(values)
        for name, points in layouts(source).items():
            with self.subTest(name):
                result = rbfmap.Mapping(points, TARGET).map(layouts(values)[name])
                self.assertIs(type(result), np.ndarray)
                self.assertEqual(result.dtype, np.float64)
                self.assert_close(result, expected, 1e-12)

    def test_integers_and_broadcast_values(self):
        for values in (np.full(500, 7), np.broadcast_to(7.0, 500), [7] * 500):
            self.assert_close(self.mapping.map(values), np.full(300, 7.0))

    def test_the_result_has_the_trailing_shape_of_the_field(self):
        for trailing in ((), (1,), (5,), (3, 3)):
            factors = 1.0 + np.arange(int(np.prod(trailing))).reshape(trailing)
            result = self.mapping.map(np.multiply.outer(linear(SOURCE)[:, 0], factors))
            self.assert_close(result, np.multiply.outer(linear(TARGET)[:, 0], factors), 1e-8)

    def test_out_is_filled_and_returned(self):
        out = np.empty((300, 3))
        self.assertIs(self.mapping.map(linear(SOURCE), out=out), out)
        self.assert_close(out, linear(TARGET))

    def test_out_may_be_the_input(self):
        target = 0.2 + 0.6 * cloud(500, 4)
        values = linear(SOURCE)
        rbfmap.Mapping(SOURCE, target).map(values, out=values)
        self.assert_close(values, linear(target))

    def test_packed_arrays_are_not_copied(self):
        values, out = np.ones((500, 64)), np.empty((300, 64))
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.mapping.map(values, out=out)
        self.assertLess(tracemalloc.get_traced_memory()[1], out.nbytes / 10)

    def test_an_out_that_would_need_a_copy_is_refused(self):
        for name, out in layouts(np.zeros((300, 3))).items():
            if name != "nothing masked":
                with self.subTest(name):
                    self.assert_invalid("writable, C-contiguous float64", self.mapping.map, NOISE, out=out)
        self.assert_invalid(r"\(3, 300\), and the result \(300, 3\)", self.mapping.map, NOISE, out=np.zeros((3, 300)))

    def test_bad_fields(self):
        for pattern, values in (
            (r"\(3, 500\), but there are 500", NOISE.T),
            (r"\(1500,\), but there are 500", NOISE.ravel()),
            (r"\(\), but there are 500", 1.0),
            ("0 components", NOISE[:, :0]),
            ("complex128", NOISE + 1j),
            ("real numbers", ["1"] * 500),
            ("real numbers", [None] * 500),
            ("equal length", [[1, 2]] * 499 + [[1]]),
            ("device memory", Producer(NOISE, device=(2, 0))),
        ):
            with self.subTest(pattern):
                self.assert_invalid(pattern, self.mapping.map, values)

    def test_a_value_that_is_not_finite_leaves_out_and_the_mapping_as_they_were(self):
        values, out = linear(SOURCE), np.full((300, 3), 5.0)
        values[17, 2] = np.nan
        self.assert_invalid(r"vertex 17 \(component 2\)", self.mapping.map, values, out=out)
        self.assertTrue((out == 5).all())
        self.assert_close(self.mapping.map(linear(SOURCE)), linear(TARGET))

    def test_bad_coordinates(self):
        for points in (SOURCE.T, SOURCE.ravel(), SOURCE[:, :1]):
            self.assert_invalid("source mesh has the shape", rbfmap.Mapping, points, TARGET)
        self.assert_invalid("3D and the target mesh 2D", rbfmap.Mapping, SOURCE, TARGET[:, :2])

    def test_an_empty_target(self):
        self.assertEqual(rbfmap.Mapping(SOURCE, np.empty((0, 3))).map(NOISE).shape, (0, 3))

    def test_the_coordinates_are_not_kept(self):
        source, target = SOURCE.copy(), TARGET.copy()
        mapping = rbfmap.Mapping(source, target, execution_mode="minimal-memory")
        source[...] = target[...] = 0
        self.assert_close(mapping.map(linear(SOURCE)), linear(TARGET))


if __name__ == "__main__":
    main()
