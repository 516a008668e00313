"""What watch sees inside forward, and what it takes for an overflow. A real run in fp16 is the judge."""

import copy
import io
import math
import unittest

import torch
import transformers
from small_models import IDS, Apply, FeedForward, language_model, row_of
from torch import nn

import actprec

GATE = "saturated,nonfinite"


def report_on(module, *inputs, fmt="fp16", gradients=False, **options):
    with actprec.watch(module, gradients) as watch:
        module(*inputs)
    return watch.report(fmt, **options)


def kinds(report):
    return {finding["kind"] for finding in report.findings}


def gelu(x):
    return 0.5 * x * (1 + torch.tanh(0.79788 * (x + 0.044715 * x**3)))


class Case(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)


class Operations(Case):
    def test_names_are_counted_afresh_at_each_call(self):
        twice = Apply(lambda x, part: part(part(x)), Apply(lambda x: (x * 2 * 3).t()))
        for mode in torch.no_grad, torch.inference_mode:
            with mode():
                rows = report_on(twice, torch.ones(2, 2)).rows
            self.assertEqual(
                [(row["tensor"], row["amax"]) for row in rows],
                [("parts.0/mul", 12), ("parts.0/mul#2", 36), ("parts.0", 36)],
            )

    def test_inference_mode_sees_the_same_operations(self):
        model = language_model("llama")
        with torch.no_grad():
            expected = {row["tensor"]: row["amax"] for row in report_on(model, IDS).rows}
        with torch.inference_mode():
            self.assertEqual({row["tensor"]: row["amax"] for row in report_on(model, IDS).rows}, expected)

    def test_the_first_overflow_is_the_first_in_time(self):
        model = nn.Sequential(Apply(lambda x: x * 100), Apply(lambda x: x * 100))
        with actprec.watch(model) as watch:
            model(torch.tensor([10.0]))
            model(torch.tensor([1000.0]))
        self.assertEqual(watch.report("fp16").first_overflow, "1/mul")

    def test_a_cause_is_named_once_and_its_heirs_are_counted(self):
        model = nn.Sequential(*(Apply(lambda x: ((x * 1e5 + 1) - 1) / 1e5) for _ in range(12)))
        report = report_on(model, torch.ones(3))
        self.assertIn("12 of */mul (up to 100,000); 24 more only inherit it", report.summary)
        self.assertLess(len(str(report).splitlines()), 24)
        self.assertIn("0/mul", report.plot().script)

    def test_a_weight_or_an_argument_that_does_not_fit(self):
        layer = nn.Linear(2, 2)
        layer.weight.data[0, 0] = -1e5
        x = torch.full((2,), 1e-3)
        self.assertFalse(copy.deepcopy(layer).half()(x.half()).isfinite().all())
        self.assertEqual(report_on(nn.Sequential(layer), x).first_overflow, "0.weight")
        self.assertFalse(report_on(nn.Sequential(nn.LayerNorm(2)), torch.tensor([1e5, 0]), fail_on=GATE))

    def test_weights_that_share_memory_are_judged_one_by_one(self):
        model, flat = nn.Sequential(nn.Linear(2, 2, bias=False), nn.Linear(2, 2, bias=False)), torch.ones(3, 2, 2)
        flat[2] = 1e5
        model[0].weight.data, model[1].weight.data = flat[0], flat[1]
        self.assertTrue(report_on(model, torch.full((2,), 1e-3), fail_on=GATE))
        flat[0] = 1e5
        self.assertEqual(report_on(model, torch.full((2,), 1e-3)).first_overflow, "0.weight")

    def test_each_part_of_an_argument_that_is_used_is_judged(self):
        model = Apply(lambda x: x[0].tanh() + x[1].tanh())
        self.assertEqual(report_on(model, torch.tensor([[1], [1e5]])).first_overflow, "Apply/tanh#2.operand")

    def test_an_expert(self):
        model = language_model("mixtral", num_local_experts=2)
        model.model.layers[1].mlp.experts.gate_up_proj.data *= 1e4
        self.assertFalse(copy.deepcopy(model).half()(IDS).logits.isfinite().all())
        self.assertRegex(report_on(model, IDS).first_overflow, r"^model.layers.1.mlp.experts")
        self.assertRegex(report_on(model, IDS, fmt="e4m3").first_overflow, r"^model.layers.1.mlp.experts.input")

    def test_pytorchs_own_transformer_is_seen_into(self):
        layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
        layer.linear1.weight.data *= 1e5
        with torch.no_grad():
            self.assertRegex(report_on(layer, torch.randn(1, 4, 8)).first_overflow, "^linear1")
        self.assertTrue(torch.backends.mha.get_fastpath_enabled())

    def test_uninitialised_memory_is_not_read(self):
        def fill_in_halves(x):
            result = torch.empty(4096)
            result[torch.arange(2048)] = x
            result[2048:] = x
            return result

        self.addCleanup(torch.use_deterministic_algorithms, False)
        torch.use_deterministic_algorithms(True)  # which fills new memory with NaN
        self.assertTrue(report_on(Apply(fill_in_halves), torch.ones(2048), fail_on=GATE))

    def test_nothing_is_left_on_the_model_or_its_copies(self):
        model = FeedForward()
        with actprec.watch(model) as watch:
            model(torch.ones(16))
            copy.deepcopy(model)(torch.full((16,), 1e6))
            torch.save(model, io.BytesIO())
        self.assertIsNone(watch.report("fp16").first_overflow)

    def test_two_watches_see_what_one_does(self):
        model, x = FeedForward(), torch.randn(4, 16)
        with actprec.watch(model) as outer, actprec.watch(model) as inner:
            model(x)
        self.assertEqual([outer.report("fp16").rows, inner.report("fp16").rows], [report_on(model, x).rows] * 2)


class WhatIsNoOverflow(Case):
    def test_masks_however_they_are_made(self):
        hidden = torch.ones(4, 4, dtype=torch.bool).triu(1)
        for dtype in torch.float32, torch.bfloat16, torch.float16:
            lowest = torch.finfo(dtype).min
            given = torch.zeros(4, 4, dtype=dtype).masked_fill(hidden, lowest)
            for number, mask in enumerate(
                [
                    lambda s: s.masked_fill(hidden, -math.inf),
                    lambda s, lowest=lowest: s.masked_fill_(hidden, lowest),
                    lambda s, lowest=lowest: torch.where(hidden, lowest, s),
                    lambda s, lowest=lowest: s + hidden.to(s.dtype) * lowest,
                    lambda s, given=given: s + given[None],
                    lambda s: s + torch.full_like(s, -math.inf).triu(1),
                    lambda s: s + (~hidden).to(s.dtype).log(),
                ]
            ):
                with self.subTest(dtype=dtype, mask=number):
                    model = Apply(lambda x, mask=mask: mask(x @ x.T - 100).softmax(-1))
                    self.assertTrue(report_on(model, torch.randn(4, 8, dtype=dtype), fail_on=GATE))
                    self.assertEqual(report_on(model, torch.full((4, 8), 100, dtype=dtype)).first_overflow, "Apply/mm")

    def test_a_mask_does_not_hide_an_overflow_beside_it(self):
        mask = torch.tensor([[0, -math.inf]]).half()
        model = Apply(lambda x: torch.addmm(mask, x, -x.T.expand(8, 2)))
        self.assertEqual(report_on(model, torch.full((1, 8), 100.0).half()).first_overflow, "Apply/addmm")

    def test_an_infinity_is_exact_only_at_a_pole(self):
        model = Apply(lambda x: 1000 / x)
        self.assertTrue(report_on(model, torch.tensor([0.0, 1]).half(), fail_on=GATE))
        self.assertFalse(report_on(model, torch.tensor([0.0, 0.01]).half(), fail_on=GATE))
        self.assertFalse(report_on(Apply(lambda x: x.log() * 0), torch.zeros(1), fail_on=GATE))

    def test_the_square_in_a_norm(self):
        def norm(x):
            return x * (x.pow(2).mean(-1, keepdim=True) + 1e-6).rsqrt()

        x = torch.full((2, 4), 300.0)
        for model, given in (Apply(norm), x), (Apply(lambda x: norm(x.float()).half()), x.half()):
            report = report_on(model, given, fail_on=GATE)
            self.assertTrue(report.passed and "norm_square" in kinds(report))
        self.assertEqual(report_on(Apply(norm), x.half()).first_overflow, "Apply/pow")
        self.assertEqual(report_on(Apply(lambda x: x.pow(2).mean(-1) / 9), x).first_overflow, "Apply/pow")

    def test_an_overflow_is_absorbed_only_if_the_result_is_right(self):
        x = torch.tensor([-60.0, 0.5, 60])
        for function in gelu, lambda x: x / (1 + (-x).exp()), lambda x: x.exp().tanh_():
            torch.testing.assert_close(function(x.half()).float(), function(x), rtol=2e-3, atol=1e-3)
            for given in x, x.half():
                report = report_on(Apply(function), given, fail_on=GATE)
                self.assertTrue(report.passed and "absorbed" in kinds(report))
                self.assertFalse(report_on(Apply(function), given, gradients=True, fail_on=GATE))
        for function in lambda x: x.exp().log1p(), lambda x: x**2 / x**3 * 1000, lambda x: (x**3).sum().tanh() + 1:
            for given in x, x.half():
                self.assertFalse(report_on(Apply(function), given, fail_on=GATE))

    def test_an_overflow_that_is_stored_or_compared_is_not_absorbed(self):
        total, stored = torch.ones(2), []
        for function in lambda x: total.add_(x, alpha=100), lambda x: stored.append(x * x), lambda x: x * x > 1e5:
            model = Apply(lambda x, function=function: (function(x), x)[1] + 1)
            with actprec.watch(model) as watch:
                model(torch.full((2,), 1000.0))
            self.assertFalse(watch.report("fp16", fail_on=GATE))

    def test_what_a_narrow_model_holds_in_fp32(self):
        model = Apply(lambda x, layer: (layer(x).float() * 1e6).softmax(-1), nn.Linear(4, 4))
        x = torch.randn(2, 4)
        self.assertFalse(report_on(model, x, fail_on=GATE))
        with torch.autocast("cpu", torch.float16):
            self.assertTrue(report_on(model, x, fail_on=GATE))
        self.assertTrue(report_on(model.bfloat16(), x.bfloat16(), fail_on=GATE))

    def test_sound_models_are_clear_in_every_precision(self):
        padding = torch.ones_like(IDS)
        padding[:, -5:] = 0
        sizes = {"d_model": 32, "d_ff": 64, "d_kv": 16, "num_layers": 2, "num_heads": 2, "vocab_size": 64}
        t5 = transformers.T5ForConditionalGeneration(transformers.T5Config(**sizes)).eval()
        for model in t5, *map(language_model, ("gpt2", "llama", "gpt_neox", "gemma2")):
            more = {"decoder_input_ids": IDS} if model is t5 else {}
            for dtype in torch.float32, torch.bfloat16, torch.float16:
                with self.subTest(model=type(model).__name__, dtype=dtype), actprec.watch(model.to(dtype)) as watch:
                    model(IDS, attention_mask=padding, **more)
                    report = watch.report("fp16", fail_on=f"{GATE},headroom:2")
                    self.assertTrue(report, report.summary)


class EightBits(Case):
    def test_the_quadratic_branch_however_it_is_written(self):
        x = torch.randn(64, 16)
        for square in (
            lambda h: h.relu().square(),
            lambda h: h.relu_() ** 2,
            lambda h: h * h.clamp(min=0),
            lambda h: torch.where(h > 0, h * h, 0),
            nn.Sequential(nn.ReLU(), Apply(lambda r: r * r)),
        ):
            model = FeedForward(40, square)
            hidden = model.up(x).relu().square()
            report = report_on(model, x, fmt="e4m3")
            share = 100 * (hidden > 464).sum() / (hidden > 0).sum()
            self.assertIn(f"{share:.3g}% of squared ReLU's quadratic branch", report.summary)
        for other in torch.square, torch.relu, nn.GELU():
            self.assertNotIn("quadratic", report_on(FeedForward(40, other), x, fmt="e4m3").summary)

    def test_only_the_inputs_of_linear_layers_are_judged(self):
        model = nn.Sequential(nn.Linear(4, 4), Apply(lambda x: (x * 1e4).tanh()), nn.Conv1d(2, 2, 1))
        report = report_on(model, torch.randn(2, 4), fmt="e4m3", fail_on="saturated")
        self.assertTrue(report.passed and report.first_overflow is None)
        self.assertEqual([row["tensor"] for row in report.rows if not row["excuse"]], ["0.input", "2.input"])

    def test_recipes_count_what_they_do_to_the_tensors_themselves(self):
        model = nn.Sequential(nn.Linear(64, 1))
        steps = [torch.randn(64, 64) * torch.exp2(4 * torch.randn(64, 64)) * gain for gain in (1, 0.1, 30, 1)]
        with actprec.watch(model) as watch:
            for x in steps:
                model(x)
                watch.step()
        for fmt in "e4m3", "e5m2":
            for scaling in "tensor", "delayed", "static:0.25":
                with self.subTest(fmt=fmt, scaling=scaling):
                    row = row_of(watch.report(fmt, scaling=scaling), "0.input")
                    real = actprec.tensor(steps, fmt=fmt, scaling=scaling).rows
                    for count in "saturated", "lost":
                        self.assertEqual(row[count], sum(step[count] for step in real))
                    first = next((number for number, step in enumerate(real) if step["saturated"]), None)
                    self.assertEqual(row["first_saturated_step"], first)

    def test_the_advice_to_scale_works(self):
        with actprec.watch(model := FeedForward(400)) as watch:
            model(torch.randn(8, 16))
        self.assertIn('report("e4m3", scaling="tensor")', " ".join(str(watch.report("e4m3")).split()))
        self.assertTrue(watch.report("e4m3", scaling="tensor", fail_on="saturated"))
