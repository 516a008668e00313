"""actprec fix. Each repair is checked by a sweep of its own, and its code by compiling it."""
import json
import math
import re
import shlex

from harness import main
from repairs import BUDGET, FAULTY, RepairCase


class Repairs(RepairCase):
    def resweep(self, options, row, max_ulp=1):
        option = "--impl" if row["order"] == "value" else "--grad-impl"
        return self.row(f"{options} --order {row['order']} {BUDGET} {max_ulp}", option, row["formula"])

    def test_rows_are_the_sweeps_of_their_formulas(self):
        options = "--def x*tanh(exp(x)) --fmt bf16 --compute fp32"
        for row in self.rows(f"fix {options}"):
            again = self.resweep(options, row)
            self.assertEqual((row["ulp"], row["classes"]), (again["ulp"], again["classes"]))
            self.assertEqual(row["before"]["ulp"], self.row(f"{options} --order {row['order']}")["ulp"])
            limits = {"inf": "inf" if row["order"] == "value" else 1, "-inf": 0, "nan": "nan"}
            self.assertEqual({special["x"]: special["computed"] for special in row["special"]}, limits)

    def test_no_step_overflows_and_no_tail_is_flushed(self):
        """x*sigmoid(x) is right in the emulation, but a real sigmoid is zero from -88.72."""
        options = "--def x*exp(x)/(1+exp(x)) --fmt bf16 --compute fp32 --order value"
        formula = self.row(f"fix {options}")["formula"]
        flushing = re.sub(r"sigmoid\(([^()]*)\)", r"(1/(1+exp(-(\1))))", formula)
        self.resweep(options, {"order": "value", "formula": flushing})
        for x in "-3e38", "-100", "-90", "90", "3e38":
            self.assertNotEqual((self.row(f"explain {options} --at {x} --impl", formula)["culprit"] or {}).get("cause"), "overflow")

    def test_every_step_in_fp16(self):
        options = "--def log(1+exp(5*x))/5 --fmt fp16 --compute native"
        row = self.row(f"fix {options} --order value --max-ulp 4")
        self.resweep(options, row, 4)
        (self.folder / "f.c").write_text(self.repaired("log(1+exp(5*x))/5", "fp16", "c", "--compute native --order value --max-ulp 4"))
        self.actprec(f"--def log(1+exp(5*x))/5 --fmt fp16 --source f.c:actprec_f {BUDGET} 4.05")

    def test_code_that_meets_the_budget_is_kept_and_can_be_given_back(self):
        options = "--def max(x,0)^2 --fmt fp16 --compute fp32"
        report = json.loads(self.actprec(f"fix {options} --json").stdout)
        self.assertRegex(report["summary"], "^Nothing to repair.*overflows fp16 from x = 256")
        for row in report["results"]:
            self.assertEqual(row["formula"], row["before"]["formula"])
            self.resweep(options, row)
        self.assertEqual(report["results"][0]["operations"], 2)

    def test_a_nan_at_infinity_is_a_fault(self):
        row = self.row("fix --def x*sigmoid(x) --fmt fp16 --order value")
        self.assertLessEqual(row["before"]["ulp"]["max"], 1)
        self.assertIn({"x": "-inf", "computed": 0}, [{"x": s["x"], "computed": s["computed"]} for s in row["special"]])

    def test_a_wrong_function_gets_the_definition_s_formula(self):
        self.assertEqual(self.row("fix --fn tanh --impl x --fmt e4m3 --order value")["formula"], "tanh(x)")

    def test_range_and_atol_narrow_the_task(self):
        for option in "--range 0:5", "--range -20:5 --atol 1e-3":
            self.assertEqual(self.row(f"fix --def log(1+exp(x)) --fmt bf16 --order value {option}")["regimes"], [])

    def test_what_cannot_be_repaired_fails_and_says_what_would_do(self):
        line = "fix --def x-tanh(x) --fmt e5m2 --compute e2m1 --order value"
        report = json.loads(self.actprec(f"{line} --json", status=1).stdout)
        self.assertRegex(report["summary"], "^Not repaired.*With --compute fp32 the budget is met")
        self.assertFalse(report["gate"]["passed"])

    def test_the_same_bytes_whatever_the_threads(self):
        line = "fix --def log(cosh(x)) --fmt e5m2 --threads"
        self.assertEqual(self.actprec(line, "1").stdout, self.actprec(line, "3", env={"ACTPREC_SIMD": "portable"}).stdout)

    def test_refusals(self):
        self.refused("fix --fn gelu", "--fmt")
        self.refused("fix --fn gelu --fmt fp32", "16 bits")
        self.refused("fix --fn gelu --fmt fp16,bf16", "one function")
        self.refused("fix --fn swiglu --fmt fp16", "--up")
        self.refused("fix --fn gelu --fmt fp16 --order grad2", "grad2")
        self.refused("fix --fn gelu --fmt fp16 --compute exact", "exact")
        self.refused("fix --fn gelu --fmt fp16 --source k.c:f", "--impl")
        self.refused("fix --fmt e4m3 --def", "limit is 95", more=["log(cosh(" + "sin(1+" * 60 + "x" + ")" * 62 + "-log(cosh(100*x))"])

    def test_a_finding_ends_with_a_fix_that_works(self):
        findings = json.loads(self.actprec("--impl torch.log(torch.cosh(x)) --fmt bf16 --order value --json").stdout)["findings"]
        command = findings[0]["text"].splitlines()[-1]
        self.assertRegex(command, r"^\$ actprec fix ")
        self.assertRegex(self.actprec("", *shlex.split(command)[2:]).stdout, r"^In short +Repaired")

    def test_c_code_meets_the_budget_with_the_real_maths_library(self):
        for formula, fmt in zip(FAULTY[:4], ["bf16", "fp16"] * 2):
            (self.folder / "f.c").write_text(self.repaired(formula, fmt, "c"))
            rows = self.rows(f"--fmt {fmt} --source f.c:actprec_f --grad-source f.c:actprec_f_grad {BUDGET} 1.05 --def", formula)
            self.assertEqual([row["order"] for row in rows], ["value", "grad"])

    def test_list_emits_a_definition(self):
        for language, name in ("c", "f.c"), ("cuda", "f.cu"), ("triton", "f.py"):
            (self.folder / name).write_text(self.actprec(f"list --def x/(1+exp(-x)) --emit {language}").stdout)
            line = self.actprec(f"table --fn silu --fmt fp32 --range 2:2 --source {name}:actprec_f").stdout.splitlines()[1]
            self.assertClose(float(line.split(",")[1]), 2 / (1 + math.exp(-2)))


main()
