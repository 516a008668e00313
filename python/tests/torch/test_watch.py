"""watch, against PyTorch's own casts of the same tensors."""

import copy
import gc
import math
import unittest

import torch
from small_models import Apply
from torch import nn
from torch.utils.checkpoint import checkpoint

import actprec


def rows_by_name(watch, fmt="fp16"):
    return {row["tensor"]: row for row in watch.report(fmt).rows}


def watched(module, *inputs, fmt="fp16"):
    with actprec.watch(module) as watch:
        module(*inputs)
    return watch.report(fmt)


def outputs(report):
    return [row for row in report.rows if row["role"] == "output"]


def hook_count():
    hooks = nn.modules.module
    return (
        len(hooks._global_forward_hooks) + len(hooks._global_forward_pre_hooks) + torch._C._len_torch_dispatch_stack()
    )


class Figures(unittest.TestCase):
    def test_counts_are_those_of_a_real_cast(self):
        torch.manual_seed(0)
        edges = torch.tensor([65504, 65519, 65520, 65535, 2.0**-25, 464, 2.0**-10, 61440, 2.0**-17, 0])
        near = torch.cat([edges, edges.nextafter(torch.tensor(math.inf)), edges.nextafter(torch.tensor(0.0))])
        x = torch.cat([near, -near, torch.randn(300_000) * torch.exp2(torch.randn(300_000) * 12)])
        for dtype in torch.float32, torch.bfloat16, torch.float16, torch.float64:
            values = torch.cat([x, torch.tensor([math.inf, -math.inf, math.nan])]).to(dtype)
            finite = values[values.isfinite()].float()
            # e4m3's cast saturates in newer versions of PyTorch, so its overflow is stated: above 464.
            casts = {"fp16": torch.float16, "e5m2": torch.float8_e5m2, "e4m3": torch.float8_e4m3fn}
            for row in watched(nn.Identity(), values, fmt=list(casts)).rows:
                with self.subTest(dtype=dtype, format=row["format"]):
                    stored = finite.to(casts[row["format"]]).float()
                    over = finite.abs() > 464 if row["format"] == "e4m3" else stored.isinf()
                    self.assertEqual(
                        [row[field] for field in ("elements", "nonfinite", "amax", "saturated", "lost", "true_zero")],
                        [len(values), len(values) - len(finite), finite.abs().max(), over.sum()]
                        + [((stored == 0) & (finite != 0)).sum(), (finite == 0).sum()],
                    )

    def test_the_last_value_that_fits_does_not_overflow(self):
        self.assertIsNone(watched(nn.Identity(), torch.tensor([65519.0])).first_overflow)
        report = watched(nn.Identity(), torch.tensor([65520.0]))
        self.assertEqual((report.first_overflow, report.rows[0]["headroom"]), ("Identity", 65504 / 65520))


class Outputs(unittest.TestCase):
    def test_rows_are_in_order_of_finishing_and_include_the_residual_stream(self):
        def block():
            return Apply(lambda x, branch: x + branch(x), nn.Identity())

        report = watched(nn.Sequential(block(), block(), block()), torch.tensor([20000.0]))
        self.assertEqual(
            [row["tensor"] for row in outputs(report)], ["0.parts.0", "0", "1.parts.0", "1", "2.parts.0", "2"]
        )
        self.assertEqual(report.first_overflow, "1/add")
        self.assertEqual(watched(block(), torch.tensor([40000.0])).first_overflow, "Apply/add")

    def test_an_output_is_seen_before_it_is_changed_in_place(self):
        rows = outputs(watched(nn.Sequential(Apply(lambda x: x * 2), nn.ReLU(inplace=True)), torch.tensor([-8.0, 1])))
        self.assertEqual([row["amax"] for row in rows], [16, 2])

    def test_a_module_that_is_called_twice_has_one_row(self):
        twice = Apply(lambda x, part: part(part(x.half()).float() * 1e5), nn.Identity())
        (row,) = outputs(watched(twice, torch.tensor([1.0, 0])))
        self.assertEqual((row["elements"], row["amax"], row["saturated"], row["true_zero"]), (4, 1e5, 1, 2))

    def test_all_of_a_tuple_counts_but_an_attention_mask(self):
        mask = torch.tensor([0, torch.finfo(torch.float32).min])
        module = Apply(lambda x: (x, None, {"more": [3 * x, x]}, torch.tensor([10**6]), mask))
        (row,) = outputs(watched(module, torch.ones(2)))
        self.assertEqual((row["elements"], row["amax"], row["saturated"]), (5, 3, 0))

    def test_an_output_can_still_be_resized(self):
        x = torch.ones(2)
        watched(nn.Identity(), x)
        self.assertEqual(len(x.resize_(1000)), 1000)

    def test_modes_may_be_mixed(self):
        module = nn.Sequential(nn.Linear(2, 2))
        with actprec.watch(module, gradients=True) as watch:
            for mode in torch.inference_mode(), torch.no_grad(), torch.autocast("cpu"), torch.enable_grad():
                with mode:
                    module(torch.ones(2))
        self.assertEqual(rows_by_name(watch)["0"]["elements"], 8)


class Training(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(inplace=True), nn.Dropout(), nn.Linear(8, 1))
        self.x = torch.randn(2, 3, 4)

    def step(self, model):
        torch.manual_seed(1)
        y = model(self.x)
        y.square().sum().backward()
        return [y, *(parameter.grad for parameter in model.parameters())]

    def test_results_and_gradients_are_unchanged_and_hooks_are_removed(self):
        plain = self.step(copy.deepcopy(self.model))
        with self.assertRaises(KeyError), actprec.watch(self.model, gradients=True) as watch:
            self.assertTrue(all(map(torch.equal, self.step(self.model), plain)))
            unfinished = self.model(self.x)
            before = watch.report("fp16").rows
            raise KeyError
        self.assertEqual((hook_count(), len(unfinished._backward_hooks)), (0, 0))
        unfinished.sum().backward()
        self.assertEqual(watch.report("fp16").rows, before)

    def test_gradients_are_those_of_the_outputs_even_under_an_in_place_operation(self):
        with actprec.watch(self.model, gradients=True) as watch:
            self.step(self.model)
        torch.manual_seed(1)
        outputs = [self.x]
        for layer in self.model:
            outputs.append(layer(outputs[-1].clone()))
        gradients = torch.autograd.grad(outputs[-1].square().sum(), outputs[1:])
        rows = rows_by_name(watch)
        self.assertEqual(
            [[rows[f"{index}.grad"][field] for field in ("elements", "amax", "true_zero")] for index in range(4)],
            [[gradient.numel(), gradient.abs().max(), (gradient == 0).sum()] for gradient in gradients],
        )

    def test_checkpointing_counts_nothing_twice(self):
        for reentrant in True, False:
            with actprec.watch(self.model, gradients=True) as watch:
                checkpoint(self.model, self.x.requires_grad_(), use_reentrant=reentrant).sum().backward()
            rows = rows_by_name(watch)
            self.assertEqual([rows["0"]["elements"], rows["0.grad"]["elements"]], [48, 48])

    def test_one_step_in_n(self):
        module = nn.Identity()
        weight = torch.ones(1, requires_grad=True)
        with actprec.watch(module, gradients=True, every=3) as watch:
            for step in range(8):
                (module(weight) * 10**step).backward()
                watch.step()
        row = rows_by_name(watch)["Identity.grad"]
        self.assertEqual((row["elements"], row["amax"], row["saturated"]), (3, 10**6, 1))
        self.assertFalse(weight._backward_hooks)

    def test_nothing_gathers_over_the_steps(self):
        def objects_after(steps):
            for _ in range(steps):
                self.step(self.model)
                watch.step()
            gc.collect()
            return len(gc.get_objects())

        with actprec.watch(self.model, gradients=True) as watch:
            early = objects_after(5)
            self.assertLess(objects_after(100) - early, 20)

    def test_mistakes_are_bad_input(self):
        self.assertRaisesRegex(actprec.InputError, "Module", actprec.watch, torch.relu)
        self.assertRaisesRegex(actprec.InputError, "every", actprec.watch, self.model, every=0)
        self.assertRaisesRegex(actprec.InputError, "nothing was recorded", actprec.watch(self.model).report, "fp16")
