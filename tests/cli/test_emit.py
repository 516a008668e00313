"""Emitted C, compiled and measured. tests/torch/check_emit.py runs the emitted PyTorch."""
import ast
import shlex

from harness import Case, main

COMPILE = "cc -O2 -ffp-contract=off -Wall -Wextra -Werror -shared -fPIC k.c -o k.so -lm"


class Emit(Case):
    def assert_same_table(self, formula, order, inputs="--in bf16 --range -40:40"):
        """For formulas whose operations C's library rounds correctly."""
        impl = f"--impl={shlex.quote(formula)}"
        self.shell(f"actprec list --fn relu {impl} --emit c > k.c; {COMPILE}")
        row = f"table --fn relu {inputs} --fmt fp32 --order {order}"
        symbol = "actprec_relu_grad" if order == "grad" else "actprec_relu"
        emulated, compiled = (self.actprec(f"{row} {how}").stdout.replace(",-0,", ",0,").splitlines()
                              for how in (impl, f"--kernel ./k.so:{symbol}"))
        self.assertEqual([pair for pair in zip(emulated, compiled) if pair[0] != pair[1]][:3], [], formula)
        self.assertEqual(len(emulated), len(compiled))

    def test_stable_variants_are_sound_as_kernels(self):
        self.shell(f"actprec list --fn every --impl stable --emit c > k.c; {COMPILE}")
        for function in self.rows("list --fn every"):
            name = function["name"]
            for order, suffix in (("value", ""), ("grad", "_grad")):
                row = self.row(f"--fn {name} --fmt bf16 --order {order} --threads 1 --kernel ./k.so:actprec_{name}{suffix}")
                self.assertLess(row["ulp"]["max"], 1, (name, order))
                self.assertEqual(row["classes"]["spurious_nonfinite"]["count"], 0, (name, order))

    def test_autograd_is_the_emulated_one(self):
        self.assert_same_table("(x*(x>0)+abs(x-1)/(2+x*x))/-3", "grad")

    def test_types_and_casts(self):
        for formula in ("h = x.half(); h*h/3 + x.bfloat16()*0.1", "d = x.double(); (d*d + 0.1 - d*d).float() + e4m3(x*20)",
                        "max(x.double()/3, 0.1) * (x.half() > 1)", "F.hardswish(x.half()) * x"):
            for order in "value", "grad":
                self.assert_same_table(formula, order)

    def test_every_exact_operation(self):
        self.assert_same_table("ceil(x)+trunc(x)*2+roundf(x)*4+rint(x)*8+floor(x)*16+copysign(3,x-1)+ldexp(x,floor(x))"
                               "+fmax(sqrt(x),1)+fmin(sqrt(-x),2)+fma(x,x,1)+clamp(x,-inf,3)+relu(x)", "value")

    def test_a_gated_unit_has_both_gradients(self):
        self.shell(f"actprec list --fn reglu --emit c > k.c; {COMPILE}")
        self.assertIn("float actprec_reglu_grad_up(float x, float u)", (self.folder / "k.c").read_text())

    def test_a_python_file_with_a_parameter(self):
        (self.folder / "m.py").write_text("def act(t):\n    return t * gain\n")
        self.assertIn("return x * 3.0f;", self.actprec("list --fn relu --source m.py:act --param gain=3 --emit c").stdout)
        self.refused("list --fn relu --source m.py:act --param gain=3", "--emit")

    def test_a_rounding_that_the_language_lacks_is_refused(self):
        self.refused("list --fn relu --impl 'e2m1(x)' --emit torch", "e2m1", "PyTorch")

    def test_torch_is_python(self):
        module = ast.parse(self.actprec("list --fn gelu,swiglu --impl stable --emit torch").stdout)
        public = [(f.name, len(f.args.args)) for f in module.body[1:] if not f.name.startswith("_")]
        self.assertEqual(public, [("actprec_gelu", 1), ("actprec_gelu_grad", 1), ("actprec_swiglu", 2),
                                  ("actprec_swiglu_grad", 2)])


main()
