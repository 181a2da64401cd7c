"""PyTorch tensors in host memory."""

from harness import NOISE, SOURCE, TARGET, Case, linear, main, require

import rbfmap

torch = require("torch")


class Tensors(Case):
    def setUp(self):
        super().setUp()
        self.mapping = rbfmap.Mapping(torch.tensor(SOURCE), torch.tensor(TARGET))

    def test_tensor_in_tensor_out(self):
        values = torch.tensor(linear(SOURCE))
        for given, tolerance in ((values, 1e-9), (values.T.contiguous().T, 1e-9), (values.float(), 1e-4)):
            result = self.mapping.map(given)
            self.assertEqual((result.dtype, result.device.type), (torch.float64, "cpu"))
            self.assert_close(result.numpy(), linear(TARGET), tolerance)

    def test_out(self):
        out = torch.empty(300, 3, dtype=torch.float64)
        self.assertIs(self.mapping.map(linear(SOURCE), out=out), out)
        self.assert_close(out.numpy(), linear(TARGET))
        self.assert_invalid("float64", self.mapping.map, NOISE, out=out.float())

    def test_autograd_notices_an_overwritten_out(self):
        weights, out = torch.ones(300, 3, requires_grad=True), torch.ones(300, 3, dtype=torch.float64)
        loss = (weights * out).sum()
        self.mapping.map(NOISE, out=out)
        self.assertRaisesRegex(RuntimeError, "modified by an inplace operation", loss.backward)
        with torch.inference_mode():
            self.assert_close(self.mapping.map(linear(SOURCE), out=out.clone()).numpy(), linear(TARGET))

    def test_tensors_that_are_refused(self):
        self.assert_invalid("detach", self.mapping.map, torch.ones(500, requires_grad=True))
        self.assert_invalid("complex", self.mapping.map, torch.ones(500, dtype=torch.complex64))
        self.assert_invalid("dense", self.mapping.map, torch.ones(500).to_sparse())

    def test_the_transpose_is_the_gradient(self):
        mapping = self.mapping

        class Map(torch.autograd.Function):
            @staticmethod
            def forward(context, values):
                return mapping.map(values)

            @staticmethod
            def backward(context, gradient):
                return mapping.map_transposed(gradient)

        values = torch.tensor(NOISE[:, 0], requires_grad=True)
        self.assertTrue(torch.autograd.gradcheck(Map.apply, values, eps=1e-3, nondet_tol=1e-10, fast_mode=True))


if __name__ == "__main__":
    main()
