"""PyTorch's callables, modules, tensors and models."""

import contextlib
import io
import math
import tempfile
import unittest

import torch
import torch.nn.functional as F

import actprec


def every(dtype):
    values = torch.arange(1 << 16).to(torch.int16).view(dtype)
    return values[values.isfinite()]


def misrounded(*arguments, **options):
    return [row["ulp"]["misrounded"] for row in actprec.sweep(*arguments, threads=1, **options).rows]


class HalvedGradient(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x.relu()

    @staticmethod
    def backward(context, incoming):
        return incoming * (context.saved_tensors[0] > 0) / 2


class Callables(unittest.TestCase):
    def test_each_format_arrives_in_its_own_type(self):
        seen = set()
        self.assertEqual(
            misrounded("relu", [torch.float16, torch.bfloat16], lambda x: seen.add(x.dtype) or x.relu_()), [0, 0]
        )
        self.assertEqual(seen, {torch.float16, torch.bfloat16})

    def test_the_gradient_is_the_one_that_autograd_gives(self):
        positive = int((every(torch.float16) > 0).sum())
        self.assertEqual(misrounded("relu", "fp16", HalvedGradient.apply), [0])
        self.assertEqual(misrounded("relu", "fp16", HalvedGradient.apply, order="grad"), [positive])
        with torch.inference_mode():
            self.assertEqual(misrounded("relu", "fp16", torch.nn.ReLU(inplace=True), order="grad"), [0])

    def test_other_derivatives(self):
        self.assertEqual(misrounded("sqrelu", "bf16", lambda x: x.relu() ** 2, order="grad2", range=(1, 9)), [0])
        self.assertEqual(misrounded("relu", "bf16", torch.relu, order="grad", incoming=3), [0])
        for order in "grad", "grad_up":
            self.assertEqual(misrounded("reglu", "fp16", lambda x, u: x.relu() * u, in_="e3m2", order=order), [0])

    def test_a_module_is_converted_in_a_copy(self):
        module = torch.nn.PReLU()
        self.assertEqual(misrounded("prelu", "bf16", module), [0])
        self.assertEqual(module.weight.dtype, torch.float32)

    def test_fp8_is_widened_only_if_the_code_cannot_take_it(self):
        with contextlib.redirect_stderr(io.StringIO()) as notes:
            self.assertEqual(misrounded("relu", "e5m2", lambda x: x.view(torch.float8_e5m2).float().relu()), [0])
            self.assertEqual(notes.getvalue(), "")
            self.assertEqual(misrounded("tanh", "e4m3", torch.tanh), [0])
        self.assertIn("e4m3 as float32", notes.getvalue())

    def test_mistakes_are_bad_input(self):
        for impl, options, cause in [
            (lambda x: x.detach(), {"order": "grad"}, "no gradient"),
            (torch.nn.ReLU, {}, "instance"),
            (torch.sum, {}, "shape"),
            (torch.relu, {"device": "cuda:99"}, "cuda:99"),
        ]:
            self.assertRaisesRegex(
                actprec.InputError, cause, actprec.assert_precise, impl, "relu", "fp16", 1, **options
            )

    def test_a_report_converts_to_pandas(self):
        table = actprec.sweep("silu", "fp16,bf16", F.silu).to_pandas()
        self.assertEqual(list(table["inputs"]), [len(every(torch.float16)), len(every(torch.bfloat16))])
        self.assertEqual(table["ulp.max"].dtype, float)
        table = actprec.tensor({"inf": torch.ones(2)}, fmt="fp16", scaling="none").to_pandas()
        self.assertEqual(list(table["tensor"]), ["inf"])
        self.assertEqual(actprec.explain("sqrelu", "fp16", at=300).to_pandas()["computed"][0], math.inf)


class Tensors(unittest.TestCase):
    def test_any_type_and_layout(self):
        x = torch.tensor([[-8.0, 0.5], [2.0, 0.0]])
        types = torch.float64, torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2fnuz
        tensors = {str(dtype): x.to(dtype).t() for dtype in types}
        tensors |= {"sparse": x.to_sparse(), "parameter": torch.nn.Parameter(x), "expanded": x[0].expand(2, 2)}
        rows = actprec.tensor(tensors, fmt="e2m1", scaling="none").rows
        self.assertEqual([(row["tensor"], row["elements"], row["amax"]) for row in rows], [(n, 4, 8) for n in tensors])
        self.assertEqual(actprec.tensor(torch.tensor(3), fmt="fp16", scaling="none").rows[0]["amax"], 3)


class Models(unittest.TestCase):
    def test_a_module_is_read_like_its_checkpoint(self):
        import transformers

        torch.manual_seed(0)
        module = transformers.GPT2Model(transformers.GPT2Config(n_embd=16, n_layer=2, n_head=2, vocab_size=9))
        rows = actprec.model(module, "fp16").rows
        with tempfile.TemporaryDirectory() as folder:
            module.save_pretrained(folder)
            self.assertEqual(actprec.model(folder, "fp16").rows, rows)
        # A new LayerNorm has the gain 1 and no bias, so one channel reaches sqrt(d - 1).
        self.assertAlmostEqual(next(row["bound"] for row in rows if row["stage"] == "norm"), math.sqrt(15), places=3)
        self.assertRaisesRegex(actprec.InputError, "watch", actprec.model, torch.nn.Linear(2, 2))
