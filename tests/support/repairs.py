"""Faulty formulas for the tests of `fix`, and a check of real code's results against the budget."""
from harness import Case

FAULTY = ["log(cosh(x))", "x*tanh(log(1+exp(x)))", "0.5*x*(1+erf(x/sqrt(2)))", "(x+sqrt(x*x+4))/2", "x-tanh(x)",
          "1.0507*(max(x,0)+min(0,1.67326*(exp(x)-1)))"]
# Real libraries are not correctly rounded, for which the contract allows 0.05 ULP.
BUDGET = "--fail-on spurious_zero,wrong_sign --max-ulp"


class RepairCase(Case):
    def repaired(self, formula, fmt, language, options=""):
        return self.actprec(f"fix --fmt {fmt} --emit {language} {options} --def", formula).stdout

    def assert_meets_budget(self, formula, fmt, order, results, max_ulp=1.05):
        """`results` has a number for each bit pattern of the format."""
        (self.folder / "y.txt").write_text("".join(f"{y!r}\n" for y in results))
        self.actprec(f"--fmt {fmt} --order {order} --outputs y.txt {BUDGET} {max_ulp} --def", formula)
