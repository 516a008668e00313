"""watch as it runs on a GPU, where the host judges a step's values only when the step ends.

The CPU stands in for the GPU's arithmetic. The meta device, which has no values, shows that nothing else reads any.
"""

import math
import random
import unittest
from unittest import mock

import test_operations
import test_training
import test_watch
import torch
from small_models import Apply, FeedForward
from test_operations import gelu
from torch import nn

import actprec
from actprec._live import backlog, extents


def as_on_a_gpu(room=backlog.ROOM):
    return mock.patch.multiple(backlog, is_remote=lambda tensor: True, ROOM=room)


@as_on_a_gpu()
class Operations(test_operations.Operations, test_operations.WhatIsNoOverflow, test_operations.EightBits):
    pass


@as_on_a_gpu()
class Rows(test_watch.Figures, test_watch.Outputs, test_watch.Training):
    pass


@as_on_a_gpu()
class Training(test_training.Training):
    test_ddp_and_fsdp2 = None


def hidden(x):
    return torch.ones_like(x, dtype=torch.bool).triu(1)


def overwrite_a_part(x, y):
    x = x.clone()
    x[:2] = y[:2]
    return x


STEPS = [
    lambda x, y: x + y,
    lambda x, y: x * y,
    lambda x, y: x.clone().mul_(y),
    lambda x, y: x / y.relu(),
    lambda x, y: x @ y,
    lambda x, y: x * 40,
    lambda x, y: x.T,
    lambda x, y: x.exp(),
    lambda x, y: x.tanh(),
    lambda x, y: gelu(x * 30),
    lambda x, y: x.relu().square(),
    lambda x, y: x.relu().log(),
    lambda x, y: x * (x > y),
    lambda x, y: x.softmax(-1),
    lambda x, y: x.masked_fill(hidden(x), -math.inf),
    lambda x, y: x + hidden(x).to(x.dtype) * torch.finfo(x.dtype).min,
    lambda x, y: x * x.pow(2).mean(-1, keepdim=True).rsqrt(),
    overwrite_a_part,
]


def random_model(seed):
    choose = random.Random(seed)
    steps = [(choose.choice(STEPS), choose.randint(1, 2), choose.randint(1, 4)) for _ in range(8)]

    def forward(x, layer):
        values = [x, x, x, layer(x)]
        for step, first, second in steps:
            values.append(step(values[-first], values[-second]))
        return layer(values[-1])

    return Apply(forward, nn.Linear(8, 8))


def recorded(model, x, **options):
    with actprec.watch(model, **options) as watch:
        for step in 1, 2:
            output = model(x * step)
            if options.get("gradients"):
                output.sum().backward()
            watch.step()
    return watch


def block(x, norm, attend, feed):
    mask = torch.zeros_like(x).masked_fill(hidden(x), -math.inf)
    x = x + (attend(norm(x)) @ x.T + mask).softmax(-1) @ x
    return x + gelu(norm(x) * 100).tanh() + feed(norm(x)).tanh()


def transformer(depth):
    return nn.Sequential(*(Apply(block, nn.LayerNorm(16), nn.Linear(16, 16), FeedForward(1000)) for _ in range(depth)))


class Waiting(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)

    def test_late_judging_changes_no_figure(self):
        for seed in range(60):
            dtype = (torch.float32, torch.float16, torch.bfloat16)[seed % 3]
            model, x = random_model(seed).to(dtype), torch.randn(8, 8, dtype=dtype) * 5
            expected = recorded(model, x, gradients=seed % 4 == 0)._recorder.describe()
            for room in backlog.ROOM, 2000:
                with self.subTest(seed=seed, room=room), as_on_a_gpu(room):
                    self.assertEqual(recorded(model, x, gradients=seed % 4 == 0)._recorder.describe(), expected)

    def test_values_are_read_only_when_a_step_ends_however_deep_the_model(self):
        for depth, gradients in (1, False), (6, False), (6, True):
            model, answers, read = transformer(depth), [], backlog._read

            def read_and_remember(scalars, answers=answers, read=read):
                answers.append(read(scalars))
                return answers[-1]

            with as_on_a_gpu(), mock.patch.object(backlog, "_read", read_and_remember):
                expected = recorded(model, torch.randn(16, 16), fmt="fp16", gradients=gradients).history()
            self.assertEqual(len(answers), 2 * 3)  # each step's three rounds
            watch = actprec.watch(model.to("meta"), fmt="fp16", gradients=gradients)
            with mock.patch.object(backlog, "_read", side_effect=answers) as reads, watch:
                with mock.patch.object(torch.Tensor, "is_meta", False):  # a watch passes meta tensors by
                    for step in range(2):
                        output = model(torch.empty(16, 16, device="meta"))
                        if gradients:
                            output.sum().backward()
                        self.assertEqual(reads.call_count, 3 * step)
                        watch.step()
            self.assertEqual(watch.history(), expected)

    def test_a_change_that_pytorch_does_not_see_comes_too_late(self):
        def scale_then_clear(x):
            y = x * 1e5
            y.numpy()[:] = 0
            return y

        with as_on_a_gpu():
            rows = recorded(Apply(scale_then_clear), torch.ones(3)).report("fp16").rows
        self.assertEqual([(row["amax"], row["saturated"]) for row in rows], [(2e5, 6), (0, 0)])

    def test_copies_are_read_in_the_stream_that_made_them(self):
        first, second = (torch.Stream(stream_id=number, device_index=0, device_type=0) for number in (1, 2))
        cuda = mock.MagicMock(**{"current_stream.side_effect": [first, first, second]})
        tasks = backlog.Backlog()
        with as_on_a_gpu(), mock.patch.object(torch, "cuda", cuda), mock.patch.object(torch.Tensor, "is_cuda", True):
            for finished in [], [], [mock.call(first)]:
                tasks.add(extents.measure(tasks.keep(torch.ones(1))))
                self.assertEqual(cuda.stream.call_args_list, finished)
            tasks.finish()
        self.assertEqual(cuda.stream.call_args_list, [mock.call(first), mock.call(second)])

    def test_a_watch_that_lost_values_gives_no_report(self):
        with as_on_a_gpu(), actprec.watch(model := FeedForward(1000)) as watch:
            model(torch.randn(4, 16))
        with mock.patch.object(backlog, "_read", side_effect=KeyboardInterrupt):
            self.assertRaises(KeyboardInterrupt, watch.report, "fp16")
        self.assertRaisesRegex(actprec.InputError, "interrupted", watch.report, "fp16")
