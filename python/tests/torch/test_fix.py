"""`fix` takes PyTorch code, and gives back code that passes where the original fails."""

import unittest

import torch

import actprec


def log_cosh(x):
    return torch.log(torch.cosh(x))


class Fix(unittest.TestCase):
    def test_a_callable_is_repaired(self):
        report = actprec.fix(impl=log_cosh, fmt=torch.float16, emit="torch")
        self.assertTrue(report)
        module = {}
        exec(report.code, module)
        for row in report.rows:
            sweep = {"def_": "log(cosh(x))", "fmt": "fp16", "order": row["order"], "max_ulp": 1.05}
            original = actprec.sweep(impl=log_cosh, **sweep)
            self.assertFalse(original)
            faults = original.rows[0]["classes"]["spurious_nonfinite"]["count"]
            self.assertEqual(row["before"]["classes"]["spurious_nonfinite"]["count"], faults)
            self.assertTrue(actprec.sweep(impl=module["actprec_f"], fail_on="spurious_zero,wrong_sign", **sweep))

    def test_text_and_one_order(self):
        (row,) = actprec.fix("tanh", "fp16", "(exp(2*x)-1)/(exp(2*x)+1)", order="value").rows
        self.assertEqual(row["formula"], "tanh(x)")
