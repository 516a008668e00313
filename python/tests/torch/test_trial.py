"""trial, against the same runs made by hand. Every fix is used as a user would use it."""

import copy
import io
import math
import unittest

import torch
import transformers
from small_models import IDS, Apply, FeedForward, divergence, language_model
from torch import nn

import actprec


def follow_the_lines(report, model):
    names = {"model": copy.deepcopy(model)}
    exec(str(report)[str(report).index("from __future__") :], names)
    return names["model"]


def residual_fault():
    model = language_model("llama")
    model.model.layers[0].mlp.up_proj.weight.data *= 3e3
    model.model.layers[0].mlp.down_proj.weight.data *= 1e5
    return model


def scores_fault():
    model = language_model("qwen2")
    for projection in "q_proj", "k_proj":
        getattr(model.model.layers[1].self_attn, projection).weight.data *= 3000
    return model


def tied_head_fault():
    model = language_model("gpt2")
    model.transformer.ln_f.bias.data += 2000
    model.transformer.wte.weight.data += 1.5
    return model


class Trials(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.x = torch.randn(32, 16)

    def test_the_figures_are_those_of_the_real_run(self):
        model, batches = language_model("llama", initializer_range=0.2), [IDS, IDS[:, :8] + 9]
        narrow = copy.deepcopy(model).bfloat16()
        own, wide = (torch.cat([run(ids).logits for ids in batches], 1) for run in (narrow, model))
        (row,) = actprec.trial(model, torch.bfloat16, [batches[0], {"input_ids": batches[1]}]).rows
        self.assertAlmostEqual(row["error"] / divergence(own, wide), 1, 2)
        self.assertAlmostEqual(row["agreement"], (own.argmax(-1) == wide.argmax(-1)).float().mean().item())
        self.assertEqual((row["metric"], row["first_nonfinite"], model.dtype), ("kl", None, torch.float32))

    def test_other_outputs_and_metrics(self):
        model = FeedForward()
        with torch.autocast("cpu", torch.bfloat16):
            difference = model(self.x).float()
        difference = (difference - model(self.x)).detach()
        (row,) = actprec.trial(model, "bf16", (self.x,), autocast=True).rows
        self.assertAlmostEqual(row["error"], (difference.norm() / model(self.x).norm()).item())
        report = actprec.trial(model, "bf16", self.x, True, metric=lambda a, b: (a - b).abs().max(), max_error=0)
        self.assertEqual((report.rows[0]["error"], bool(report)), (difference.abs().max().item(), False))

    def test_a_single_logit_is_not_compared_as_a_distribution(self):
        model = Apply(lambda x: {"logits": ((x + 1000) - 1000).sum(-1, keepdim=True)})
        self.assertFalse(actprec.trial(model, "bf16", self.x))

    def test_an_overflow_fails_though_the_output_is_finite(self):
        model = Apply(lambda x: x + (x * 1e5).sum().tanh())
        report = actprec.trial(model, "fp16", self.x.abs())
        self.assertEqual((report.passed, report.rows[0]["first_nonfinite"]), (False, "Apply/mul"))

    def test_the_module_that_costs_the_accuracy_is_named_and_kept(self):
        model = nn.Sequential(FeedForward(10), Apply(lambda x: (x + 100) - 100), nn.Linear(16, 16, bias=False))
        self.assertIn("Keeping in fp32 1 (", actprec.trial(model, "bf16", self.x).summary)
        self.assertEqual(actprec.trial(model, "bf16", self.x, max_error=0.02, fix=True).kept, ["1"])

    def test_a_fixed_model_works_and_so_do_the_lines(self):
        prompts = torch.stack([IDS[0, :8], IDS[0, 8:16]])
        mask = torch.tensor([[0, 0, 1, 1, 1, 1, 1, 1], [1] * 8])
        for make in residual_fault, scores_fault, tied_head_fault:
            for autocast in False, True:
                with self.subTest(fault=make.__name__, autocast=autocast):
                    model = make()
                    before = copy.deepcopy(model.state_dict())
                    self.assertFalse(actprec.trial(model, "fp16", IDS, autocast))
                    report = actprec.trial(model, "fp16", IDS, autocast, fix=True)
                    self.assertTrue(
                        report.passed and report.kept and report.rows[0]["kept_share"] < 0.3, report.summary
                    )
                    logits = report.module(IDS).logits
                    self.assertLess(divergence(logits, model(IDS).logits), 0.01)
                    self.assertTrue(torch.equal(follow_the_lines(report, model)(IDS).logits, logits))
                    self.assertTrue(torch.equal(copy.deepcopy(report.module)(IDS).logits, logits))
                    torch.save(report.module, io.BytesIO())
                    texts = [
                        run.generate(prompts, attention_mask=mask, max_new_tokens=3, do_sample=False, pad_token_id=0)
                        for run in (model, report.module)
                    ]
                    self.assertTrue(torch.equal(*texts))
                    with actprec.watch(report.module) as watch:
                        report.module(IDS)
                    self.assertTrue(watch.report("fp16", fail_on="saturated"))
                    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)

    def test_an_encoder_and_decoder_generate(self):
        sizes = {"d_model": 32, "d_ff": 64, "d_kv": 16, "num_layers": 3, "num_heads": 2, "vocab_size": 64}
        model = transformers.T5ForConditionalGeneration(transformers.T5Config(decoder_start_token_id=0, **sizes)).eval()
        model.encoder.block[1].layer[1].DenseReluDense.wo.weight.data *= 1e5
        report = actprec.trial(model, "fp16", {"input_ids": IDS, "decoder_input_ids": IDS}, fix=True)
        self.assertTrue(report and "encoder.block.1.layer.1.DenseReluDense.wo" in report.kept)
        self.assertTrue(torch.equal(*(run.generate(IDS, max_new_tokens=4) for run in (model, report.module))))

    def test_a_model_that_cannot_run_as_it_is(self):
        model = Apply(lambda x, layer: layer(x + torch.arange(16.0)), nn.Linear(16, 4))
        self.assertIn("does not run", actprec.trial(model, "fp16", self.x).summary)
        report = actprec.trial(model, "fp16", self.x, fix=True)
        self.assertEqual((report.passed, report.kept), (True, []))

    def test_an_argument_that_does_not_fit(self):
        model = nn.Sequential(nn.LayerNorm(16), nn.Linear(16, 64))
        self.assertEqual(actprec.trial(model, "fp16", self.x * 1e5, fix=True).kept, ["0"])

    def test_eight_bits_round_as_the_program_does(self):
        from actprec._live.quantise import Rounder

        x = torch.randn(8, 80) * torch.exp2(3 * torch.randn(8, 80))
        for fmt, number_format in ("e4m3", (4, 2**-6, 448)), ("e5m2", (3, 2**-14, 57344)), ("e2m1", (2, 1, 6)):
            for scaling in "tensor", "row:pow2", "block:32", "mx", "static:3", "delayed":
                (row,) = actprec.tensor(x, fmt=fmt, scaling=scaling).rows
                error = (Rounder(*number_format, scaling).round(x) - x).norm() / x.norm()
                self.assertTrue(math.isclose(error, row["relative_error"], rel_tol=1e-4), (fmt, scaling))

    def test_eight_bits_against_pytorchs_cast(self):
        def stored(x):
            scale = 448 / x.abs().max()
            return (x * scale).to(torch.float8_e4m3fn).float() / scale

        model = FeedForward(100)
        hidden = (stored(self.x) @ stored(model.up.weight).T).relu().square()
        error = (stored(hidden) @ stored(model.down.weight).T - model(self.x)).norm() / model(self.x).norm()
        self.assertAlmostEqual(actprec.trial(model, "e4m3", self.x).rows[0]["error"], error.item(), 3)
        self.assertIn("down.input saturates", actprec.trial(model, "e4m3", self.x, scaling="none", max_error=9).summary)
        report = actprec.trial(model, "e4m3", self.x, scaling="none", max_error=0.1, fix=True)
        self.assertEqual((report.passed, report.kept), (True, ["down"]))
        self.assertTrue(torch.equal(follow_the_lines(report, model)(self.x), report.module(self.x)))

    def test_mistakes_are_bad_input(self):
        for words, arguments in {
            "one format": {"fmt": "fp16,bf16"},
            "unmodified": {"fmt": "tf32"},
            "8 bits or fewer": {"scaling": "tensor"},
            "block:N": {"fmt": "e4m3", "scaling": "nvfp4"},
            "empty": {"inputs": []},
            "not finite in fp32": {"inputs": self.x * math.nan},
            "max_error": {"max_error": math.nan},
        }.items():
            with self.assertRaisesRegex(actprec.InputError, words):
                actprec.trial(**{"model": FeedForward(), "fmt": "fp16", "inputs": self.x} | arguments)
