"""Keywords, callables and reports, with NumPy alone. Expected values come from the formats and from NumPy's casts."""

import contextlib
import io
import math
import tempfile
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np

import actprec

EVERY_HALF = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
FINITE_HALVES = EVERY_HALF[np.isfinite(EVERY_HALF)]


def square_of_relu(x):
    return np.maximum(x, 0) * np.maximum(x, 0)


def sweep(impl, fn="sqrelu", fmt="fp16", **options):
    return actprec.sweep(fn, fmt, impl, threads=1, **options)


class Keywords(unittest.TestCase):
    def test_they_are_the_long_options(self):
        report = actprec.sweep(
            def_="k*x", param={"k": 2}, fmt=np.float16, in_="e4m3", order=["value", "grad"], compute="fp32",
            range=(np.float32(1), math.inf), dist=None, by_range=False,
        )  # fmt: skip
        self.assertEqual([(row["order"], row["format"], row["input"]) for row in report.rows],
                         [("value", "fp16", "e4m3"), ("grad", "fp16", "e4m3")])  # fmt: skip
        self.assertEqual(report.rows[0]["inputs"], 8 * 8 + 7)  # eight binades from 1, and 256 to 448

    def test_bad_input_names_its_cause(self):
        for options, cause in [
            ({"fn": "gelo"}, "gelu"),
            ({"fn": "relu", "max_upl": 1}, "max-ulp"),
            ({"fn": np.tanh}, "impl="),
            ({"fn": "relu", "csv": True}, "csv="),
            ({"fn": "relu", "device": "cuda"}, "callable"),
            ({"fn": "relu\0"}, "NUL"),
            ({"fn": "relu", "impl": np.abs, "framework": "tf"}, "tf"),
            ({"fn": "relu", "impl": np.abs, "order": "grad"}, "grad_impl="),
            ({"fn": "relu", "impl": lambda x: x[1:], "framework": "numpy"}, "shape"),
            ({"fn": "relu", "impl": lambda x: None, "framework": "numpy"}, "NoneType"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(ValueError, cause) as caught:
                actprec.sweep(fmt="fp16", **options)
            self.assertIsInstance(caught.exception, actprec.InputError)


class Callables(unittest.TestCase):
    def test_every_input_arrives_once_in_its_own_type(self):
        seen = []
        (row,) = sweep(lambda x: seen.append(x.copy()) or square_of_relu(x), framework="numpy").rows
        inputs = np.concatenate(seen)
        self.assertEqual(inputs.dtype, np.float16)
        self.assertCountEqual(
            inputs[np.isfinite(inputs)].view(np.uint16).tolist(), FINITE_HALVES.view(np.uint16).tolist()
        )
        self.assertEqual(row["classes"]["overflow"]["count"], (FINITE_HALVES >= 256).sum())
        self.assertEqual(row["ulp"]["misrounded"], 0)

    def test_fp32_streams_in_blocks(self):
        sizes = []
        (row,) = sweep(lambda x: sizes.append(x.size) or x * x, fmt="fp32", range=(1, 1.5), framework="numpy").rows
        self.assertEqual((row["inputs"], row["ulp"]["misrounded"]), (2**22 + 1, 0))
        self.assertLessEqual(max(sizes), 2**20)

    def test_a_double_is_rounded_once(self):
        # Just above a tie of fp16, which float32 would make exact, and which would then go down to even.
        options = {"def_": "x+2^-11+2^-40", "range": (1, 1), "framework": "numpy"}
        (row,) = sweep(lambda x: x.astype(float) + 2**-11 + 2**-40, fn=None, **options).rows
        self.assertEqual(row["ulp"]["misrounded"], 0)

    def test_a_derivative_may_be_a_callable_of_its_own(self):
        (row,) = sweep(None, grad_impl=lambda x: 2 * np.maximum(x, 0), order="grad", framework="numpy").rows
        self.assertEqual((row["order"], row["ulp"]["misrounded"]), ("grad", 0))

    def test_a_format_without_a_type_arrives_as_float32_with_a_note(self):
        with contextlib.redirect_stderr(io.StringIO()) as notes:
            rows = sweep(square_of_relu, fmt="e2m1,e3m2", framework="numpy").rows
        self.assertEqual([(row["inputs"], row["ulp"]["misrounded"]) for row in rows], [(16, 0), (64, 0)])
        self.assertIn("e2m1 as float32", notes.getvalue())

    def test_a_gated_unit_gets_two_inputs(self):
        with contextlib.redirect_stderr(io.StringIO()):
            (row,) = sweep(lambda x, u: np.maximum(x, 0) * u, "reglu", "e3m2", framework="numpy").rows
        self.assertEqual((row["inputs"], row["ulp"]["misrounded"]), (64 * 64, 0))

    def test_the_callable_s_own_exception_comes_through(self):
        def broken(x):
            raise BrokenPipeError("mine")

        with self.assertRaisesRegex(BrokenPipeError, "mine"):
            sweep(broken, framework="numpy")


class Gates(unittest.TestCase):
    def check(self, impl, **gate):
        return actprec.assert_precise(impl, "sqrelu", "fp16", range=(1, 2), framework="numpy", **gate)

    def test_a_failure_raises_the_gate_s_message(self):
        self.assertTrue(self.check(square_of_relu, max_ulp=0.5).passed)
        with self.assertRaisesRegex(AssertionError, "--max-ulp 1"):
            self.check(lambda x: x * x * 1.01, max_ulp=1)
        with self.assertRaisesRegex(AssertionError, "--max-ulp 0"):
            self.check(square_of_relu, max_ulp=0)

    def test_a_baseline_is_written_and_then_held(self):
        with tempfile.TemporaryDirectory() as folder:
            baseline = Path(folder, "baseline.json")
            self.check(square_of_relu, baseline=baseline, update=True)
            self.check(lambda x: np.maximum(x, 0) ** 2, baseline=baseline)
            self.assertRaises(AssertionError, self.check, lambda x: x * x * 1.01, baseline=baseline)

    def test_no_gate_is_no_pass(self):
        self.assertRaisesRegex(actprec.InputError, "max_ulp", self.check, square_of_relu)


class Reports(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.report = actprec.sweep(def_="where(x<1,x*x,x)", fmt="e4m3", order="value", compute="fp32")

    def test_it_prints_as_the_text_report(self):
        self.assertIn("In short", str(self.report))
        self.assertIn("".join(self.report.summary.split()), "".join(repr(self.report).split()))
        self.assertTrue(self.report.passed)

    def test_html_has_plots_and_keeps_text_as_text(self):
        page = self.report._repr_html_()
        self.assertIn("data:image/svg+xml", page)
        self.assertNotIn("x<1", page)

    def test_a_plot_is_saved_in_the_kind_that_its_name_says(self):
        with tempfile.TemporaryDirectory() as folder:
            for name, start in ("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"):
                self.report.plot(Path(folder, name))
                self.assertEqual(Path(folder, name).read_bytes()[:4], start)
            self.assertRaisesRegex(actprec.InputError, "jpg", self.report.plot, Path(folder, "a.jpg"))
            self.assertEqual(len(list(Path(folder).iterdir())), 2)
        self.assertTrue(ElementTree.fromstring(self.report.plot(kind="saturation")._repr_svg_()).tag.endswith("svg"))

    def test_explain_takes_a_formula(self):
        (row,) = actprec.explain("sqrelu", "fp16", at=300, impl="relu(x)*x").rows
        self.assertEqual((row["computed"], row["culprit"]["cause"]), ("inf", "overflow"))
