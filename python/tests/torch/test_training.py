"""watch in the ways that models are really trained."""

import copy
import math
import sys
import tempfile
import unittest
import unittest.mock
import warnings

import torch
import torch.distributed as dist
from small_models import FeedForward, row_of
from torch import nn

import actprec


def train_in_two_processes(rank, folder):
    from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard

    dist.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
    torch.manual_seed(0)
    plain, x = nn.Sequential(FeedForward(), FeedForward(1e6)), torch.randn(2, 32, 16)[rank]
    hidden = plain[1].up(plain[0](x)).relu().square()
    ddp, sharded, mixed = (
        nn.parallel.DistributedDataParallel(copy.deepcopy(plain)),
        *(copy.deepcopy(plain) for _ in "12"),
    )
    for model, dtype in (sharded, None), (mixed, torch.bfloat16):
        for part in *model, model:
            fully_shard(part, mp_policy=MixedPrecisionPolicy(dtype))
    for model, prefix, tolerance in (ddp, "module.", 0), (sharded, "", 0), (mixed, "", 0.1):
        with actprec.watch(model, gradients=True, fmt="fp16") as watch:
            for _ in range(2):
                model(x).sum().backward()
                scalars = watch.step()
        assert math.isclose(scalars[f"{prefix}1.down.input/amax"], hidden.max().item(), rel_tol=tolerance)
        report = watch.report()
        assert report.first_overflow.startswith(f"{prefix}1"), report
        assert not any(row["nonfinite"] for row in report.rows), report
        assert row_of(report, f"{prefix}0.up.grad")["elements"] == 2 * 32 * 64
    rows = actprec.tensor(sharded.state_dict(), fmt="e4m3", scaling="row:pow2").rows
    assert rows == actprec.tensor(ddp.module.state_dict(), fmt="e4m3", scaling="row:pow2").rows
    dist.destroy_process_group()


class Training(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.x = torch.randn(32, 16)

    def test_scalars_and_history(self):
        model, logged = FeedForward(20), []
        with actprec.watch(model, fmt="e4m3", include="down,*/pow", every=2) as watch:
            for step in range(5):
                model(self.x * (1 + step))
                logged.append(watch.step())
        hidden = model.up(self.x * 5).relu().square()
        self.assertEqual([bool(scalars) for scalars in logged], [True, False, True, False, True])
        for name in "down.input", "FeedForward/pow":
            self.assertEqual(logged[4][f"{name}/amax"], hidden.max().item())
            self.assertEqual(logged[4][f"{name}/headroom"], 448 / hidden.max().item())
            self.assertEqual(logged[4][f"{name}/saturated_share"], int((hidden > 464).sum()) / int((hidden > 0).sum()))
        history = [entry for entry in watch.history() if entry["tensor"] == "down"]
        self.assertEqual([(e["step"], e["amax"]) for e in history], [(n, logged[n]["down/amax"]) for n in (0, 2, 4)])
        self.assertIn("that 'down, */pow' picks", watch.report().summary)
        self.assertIn("step", watch.report().plot().script)

    def test_the_scalars_of_a_broken_step_are_not_calm(self):
        model = FeedForward(1000).half()
        with actprec.watch(model, fmt="fp16") as watch:
            model(self.x.half())
        scalars = watch.step()
        self.assertEqual(
            (scalars["down/amax"], scalars["down/headroom"], scalars["down/saturated_share"]), (math.inf, 0, 1)
        )

    def test_a_glob_that_picks_nothing_is_bad_input(self):
        with actprec.watch(model := FeedForward(), include="dwn") as watch:
            model(self.x)
            self.assertRaisesRegex(actprec.InputError, "dwn.*up.input", watch.step)

    def test_a_grad_scaler_and_the_advice_on_its_scale(self):
        model = nn.Sequential(FeedForward(), FeedForward())

        def report_at(scale):
            scaler = torch.amp.GradScaler("cpu", scale)
            with actprec.watch(model, gradients=True) as watch:
                with torch.autocast("cpu", torch.float16):
                    loss = model(self.x * 20).float().sum() * 1e-3
                scaler.scale(loss).backward()
            return watch.report("fp16", fail_on="saturated")

        lowest, highest = report_at(2.0**16).document["formats"][0]["scale_window"]
        self.assertTrue(report_at(2.0**16) and report_at(2.0**16 * highest))
        self.assertRegex(report_at(2.0**17 * highest).first_overflow, r"\.grad$")

    def test_a_compiled_model_is_compiled_again_between_recorded_steps(self):
        runs = []

        def backend(graph, inputs):
            return lambda *arguments: runs.append(1) or graph(*arguments)

        model = torch.compile(nn.Sequential(FeedForward(1000)), backend=backend, fullgraph=True)
        model(self.x)
        with warnings.catch_warnings(record=True) as caught, actprec.watch(model, every=2) as watch:
            for _ in range(4):
                model(self.x)
                watch.step()
        self.assertEqual((len(runs), watch.report("fp16").first_overflow, caught), (3, "0/pow", []))

    @unittest.skipUnless(dist.is_available() and sys.platform == "linux", "needs gloo")
    def test_ddp_and_fsdp2(self):
        with tempfile.TemporaryDirectory() as folder, unittest.mock.patch.dict("os.environ", GLOO_SOCKET_IFNAME="lo"):
            torch.multiprocessing.spawn(train_in_two_processes, (folder,), nprocs=2)
