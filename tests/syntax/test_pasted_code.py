"""Pasted code and Python files: what each construct means, and what is refused. Expected values are worked by hand."""
import math
import struct

from harness import Case, main


def fp32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


class Reading(Case):
    def at(self, x, code, options="--fmt fp32", definition="x"):
        """The one result that the code gives at x."""
        words = ["--impl", code] if code else []
        (line,) = self.actprec(f"table --def {definition} --range {x}:{x} {options}", *words).stdout.splitlines()[1:]
        return float(line.split(",")[1])

    def check(self, cases, options="--fmt fp32", definition="x"):
        for code, x, want in cases:
            got = self.at(x, code, options, definition)
            self.assertTrue(got == want or (math.isnan(got) and math.isnan(want)), f"{code}\nat {x}: {got}, not {want}")

    def check_refused(self, cases, options="--fn relu"):
        for code, *words in cases:
            self.refused(f"table --fmt e2m1 {options} --impl", "^", *words, more=[code])


class Meaning(Reading):
    def test_a_name_means_what_its_library_says(self):
        self.check([("x.where(x > 0, 0.25 * x)", 2, 2), ("torch.where(x > 0, 5, x)", 2, 5),
                    ("torch.round(x)", 2.5, 2), ("roundf(x)", 2.5, 3), ("std::round(x)", 2.5, 3),
                    ("fmaxf(sqrt(x), 1)", -1, 1), ("tl.maximum(sqrt(x), 1)", -1, 1), ("torch.maximum(sqrt(x), 1)", -1, math.nan),
                    ("std::max(1.f, sqrt(x))", -1, 1), ("std::max(sqrt(x), 1.f)", -1, math.nan),
                    ("F.leaky_relu(x)", -1, fp32(-0.01)),
                    ("nn.Hardtanh(-2, max_val=3)(x)", 7, 3), ("softcap(x, cap=2)", 100, 2), ("x.clamp(3)", 1, 3),
                    ("ldexpf(x, 2.5f)", 1, 4), ("F.threshold(x, 1, 7)", 1, 7)])

    def test_gelu_s_form_depends_on_its_argument(self):
        erf, tanh = (1 + math.erf(math.sqrt(0.5))) / 2, (1 + math.tanh(math.sqrt(2 / math.pi) * 1.044715)) / 2
        for code, want in (("F.gelu(x)", erf), ("F.gelu(x, approximate='tanh')", tanh), ("nn.GELU('tanh')(x)", tanh)):
            self.assertClose(self.at(1, code), want, 1e-6)

    def test_c_has_its_own_types_only_in_a_whole_function(self):
        tiny = 2 ** -30
        self.check([("float f(float x) { return 1/2 + x; }", 1, 1), ("1/2 + x", 1, 1.5),
                    ("float f(float x) { return -7/2 * x; }", 1, -3),
                    ("float f(float x) { return (x + 1.0) - 1.0; }", tiny, tiny),
                    ("float f(float x) { return (x + 1.0f) - 1; }", tiny, 0), ("(x + 1.0) - 1.0", tiny, 0),
                    ("double d = x; return (d + 1) - 1;", tiny, tiny), ("double d = x; float t = d + 1; t - 1", tiny, 0),
                    ("double d = x; d * 0.1f - 0.1", 1, fp32(fp32(0.1) - 0.1)),
                    ("float f(float x) { return sqrt((double)x) - sqrtf(x); }", 2, fp32(math.sqrt(2) - fp32(math.sqrt(2)))),
                    ("__device__ float f(float x) { return sqrt(x) - sqrtf(x); }", 2, 0),
                    ("float f(float x) { { float x = 7; } return x; }", 1, 1)])

    def test_a_template_s_type_is_the_input_s(self):
        outer = "template <typename O, typename I> O f(const I v, const Tag &t) { return square<%s>(v); }"
        square = "struct Tag {};\ntemplate <class S> S square(S a) { return a * a; }\n"
        self.check([("template <typename T> T f(const T &v) { return v * v; }", 17, 288),
                    (square + outer % "I", 17, 288), (square + outer % "float", 17, 289)], "--in bf16 --fmt fp32")

    def test_a_macro_is_its_tokens(self):
        self.check([("#define K 1 + 2\nK * x", 5, 11), ("#include <math.h>\n#define A 2\n#define B (A + 1)\nB * x", 5, 15),
                    ("# if x is large, this is still a comment\nx", 5, 5)])

    def test_slashes(self):
        self.check([("def f(x, step=4):\n    return x // step", -1, -1), ("2 * x // twice the input", 3, 6),
                    ("t = 2 * x; // 2\nt", 3, 6), ("float f(float x) { return x // 2\n; }", 3, 3)])
        self.assertEqual(self.at(-2 ** -24, "def f(x): return x // 4", "--fmt fp16 --compute eager"), -1)

    def test_statements(self):
        self.check([("if (x < 0) x = 0; return x;", -3, 0), ("if (h < 0) h *= 2; return h;", 3, 3),
                    ("if x > 0:\n    r = 1\nelif x > -5:\n    r = 2\nelse:\n    r = 3", -3, 2),
                    ("out[i] = 2 * val[i];", 3, 6), ("t = x; t *= 2; t + x", 1, 3), ("lambda t: t + 1", 1, 2),
                    ("A, B = 2, 5\ndef f(t): return A * t + B", 1, 7),
                    ("def f(t):\n    if t > 1:\n        if t > 2: return 9\n        t += 1\n    return -t", 2, -3),
                    ("def f(t):\r\n\ta, b = t, 2\r\n\treturn a * \\\r\n b\r\n", 3, 6),
                    ("def f(t):\n    t.mul_(2).add_(1)\n    return t", 3, 7),
                    ("def f(t):\n    s = t.shape\n    return (t.reshape(-1) * 2).view(s)", 3, 6)])

    def test_long_names_are_told_apart(self):
        stem = "a" * 100
        self.check([(f"{stem}1 = x; {stem}2 = 7; {stem}1", 3, 3)])

    def test_a_branch_that_is_not_taken_gives_no_gradient(self):
        self.check([("float f(float x) { if (x > 20) return x; return log1pf(expf(x)); }", 100, 1),
                    ("where(x > 20, x, log1p(exp(x)))", 100, math.nan), ("x + (x.round() - x).detach()", 0.25, 1),
                    ("x + tanh(exp(x)).detach()", 100, 1)],
                   "--fmt fp32 --order grad")

    def test_a_definition_is_mathematics(self):
        for definition in ("const float k = 0.1f; k * x", "float f(float x) { return 0.1f * x; }", "(0.1 * x).half()"):
            table = self.actprec("table --fmt fp32 --range 9:9 --def", definition).stdout
            self.assertEqual(float(table.splitlines()[1].split(",")[2]), fp32(0.9), definition)


class Inputs(Reading):
    def test_the_second_parameter_or_load_is_u(self):
        kernel = ("@triton.jit\ndef k(a, b, out, n, WIDE: tl.constexpr):\n    i = tl.program_id(0)\n    if i >= n:\n        return\n"
                  "    if WIDE:\n        i = i.to(tl.int64)\n    g = tl.load(a + i)\n"
                  "    tl.store(out + i, (g - tl.load(b + i)).to(out.dtype.element_ty))")
        self.check([("def f(gate, up): return gate - up", 5, 2), ("float f(float a, float b) { return a - b; }", 5, 2),
                    ("def forward(self, a, b): return a - b", 5, 2), (kernel, 5, 2)], "--fmt fp32 --up 3", "x-u")

    def test_the_report_says_which_name_it_took(self):
        done = self.actprec("--fn relu --fmt e2m1 --impl 'relu(hidden)'")
        self.assertIn("'hidden' is taken as the input x", " ".join((done.stdout + done.stderr).split()))

    def test_param(self):
        for param, code, want in (("k=3", "k * h", 6), ("k=3", "def f(t, k=1): return k * t", 6),
                                  ("g=1/2", "def f(g, t): return g * t", 1), ("self.k=3", "self.k * x", 6),
                                  ("mode=twice,on=True", "def f(t, mode, on): return 2 * t if on and mode == 'twice' else t", 4),
                                  ("act=relu", "from mine import act\ndef f(t): return act(t - 3)", 0),
                                  ("k=1", "float f(float t, float k) { return t * (k / 2); }", 1)):
            self.assertEqual(self.at(2, code, f"--fmt fp32 --param {param}"), want, code)
        for param, word in (("kk=3", "'kk'"), ("k", "NAME=VALUE"), ("k=1,k=2", "twice"), ("u=1", "--up"), ("k=1/0", "no real")):
            self.refused(f"--fn relu --fmt e2m1 --impl 'def f(t, k=1): return k * t' --param {param}", "--param", word)


class Refusals(Reading):
    def test_c_that_needs_a_compiler(self):
        self.check_refused([(code, word, "--source") for code, word in (
            ("#ifdef FAST\nx\n#endif", "#ifdef"), ("# if 0\nx = 0;\n# endif\nx", "#if"), ("#define SQ(a) a*a\nSQ(x)", "macro"),
            ("while (x > 1) x /= 2; x", "loop"), ("int k = x; k", "integer"), ("(int)x", "integer"), ("x & 1", "bit"),
            ("x >> 1", "bit"), ("float f(float x) { return x ^ 2; }", "xor"), ("void f(float *a) { }", "pointers"),
            ("float f(float x) { return (x > 0) / 2; }", "integers"), ("float f(float x) { return ~(x > 0); }", "bit"),
            ("float f(float x) { static float s = 0; s += x; return s; }", "state"),
            ("ggml_fp16_t f(ggml_fp16_t x) { return x; }", "type"), ("float t[2] = {1, 2}; x", "arrays"))])

    def test_what_two_languages_read_differently(self):
        self.check_refused([("d = 2; x // d", "'//'"), ("(x // 2) + 1", "'//'"), ("x > 0 & x < 3", "group"),
                            ("t = 2\n-x", "';'"), ("float f(float x) { return --x; }", "'--'"), ("x * 010 * 1.f", "octal"),
                            ("float f(float x) { return abs(x); }", "fabsf"), ("float f(float x) { return max(x, 0); }", "fmaxf"),
                            ("def f(x): return x ^ 2", "xor"), ("x or 1", "operands"), ("torch.max(x, 0)", "axis"),
                            ("def f(x): return (x > 0) + (x > 1)", "conditions"),
                            ("softplus:beta=2", "--fn"), ("alpha=2", "constant"), ("(stabel);", "stabel"),
                             ("nn.gelu(x)", "gelu"), ("e * tl.sigmoid(e)", "Euler")])

    def test_nothing_is_passed_over(self):
        self.check_refused([("torch.add(x, x, alpha=2)", "'alpha'"), ("F.softplus(x, threshold=10)", "threshold"),
                            ("F.gelu(x, approximate='erf')", "approximate"), ("x.to(torch.int8)", "int8"),
                            ("x.view(torch.int16)", "bits"), ("x.unsqueeze(0) * x", "reshaping"), ("x[::2]", "indexing"),
                            ("a[i] - a[j]", "indexing"), ("@doubled\ndef f(x): return x", "doubled"),
                            ("def f(x):\n    y = x\n    y *= 2\n    return x + y", "in place"),
                            ("def f(x): return x * F.relu(x, inplace=True)", "in place"),
                            ("def f(x):\n    scramble(x)\n    return x", "scramble"),
                            ("def f(x):\n    x[x < 0] = 0\n    return x", "where"),
                            ("def f(x):\n    with torch.autocast('cpu'):\n        return x", "'with'"),
                            ("from mine import gelu\ndef f(x): return gelu(x)", "module"),
                            ("from mine import *\ndef f(x): return tanh(x)", "import *"),
                            ("K = 1\nK = 2\ndef f(x): return K * x", "more than once"),
                            ("def f(x):\n    if x > 0:\n        return x", "only some inputs"),
                            ("def f(x): return x\ndef g(x): return -x", "could be meant"),
                            ("def f(x, scale): return scale * x", "--param"), ("gate * up", "both unknown"),
                            ("def k(p, q):\n    a = tl.load(p)\n    tl.store(p, a)\n    tl.store(q, -a)", "more than one")])

    def test_suggestions_do_not_mislead(self):
        self.assertNotIn("log1p", self.refused("--fn relu --impl 'log10f(x)'", "'log10f'"))
        self.assertNotIn("erf", self.refused("--fn relu --impl 'x + if(x > 0, x, 0)'", "'if'"))

    def test_limits(self):
        doubling = "".join(f"def f{i + 1}(x): return f{i}(x) + f{i}(x)\n" for i in range(40))
        macros = "".join(f"#define M{i + 1} M{i} + M{i}\n" for i in range(30))
        self.check_refused([("def f0(x): return x\n" + doubling, "million"), ("def f(x): return f(x)", "recursion"),
                            ("#define M0 x\n" + macros + "M30", "macro"), ("#define A A\nA", "macro")])


MODULE = '''\ufeff"""A file that must never be run."""
import torch.nn.functional as G
from torch import nn, relu as rectify

open("ran", "w")
SLOPE: float = 1 / 4  # of the negative side
TABLE = {name: len(name) for name in ("a", "b")}
COUNT = 0


def count():
    global COUNT
    COUNT += 1


def leaky(h):
    """Its docstring."""
    return G.leaky_relu(h, SLOPE)


def counted(h):
    return COUNT * h


class Scaled(nn.Module):
    def __init__(self, gain=2.0):
        super().__init__()
        self.gain = gain
        self.shift = nn.Parameter(torch.zeros(1))
        self.shift.requires_grad = False

    def forward(self, h):
        return self.gain * leaky(h)

    def shifted(self, h):
        return rectify(h + self.shift)


if __name__ == "__main__":
    SLOPE = 1
'''


class PythonFiles(Reading):
    def setUp(self):
        super().setUp()
        (self.folder / "m.py").write_text(MODULE, encoding="utf-8")

    def test_a_function_comes_with_what_it_uses(self):
        for source, want in (("leaky", -1), ("Scaled", -2), ("Scaled --param gain=3", -3), ("Scaled.shifted --param shift=5", 1)):
            self.assertEqual(self.at(-4, None, f"--fmt fp32 --source m.py:{source}"), want, source)
        self.assertFalse((self.folder / "ran").exists())

    def test_the_formula_stands_alone(self):
        formula = self.row("--fn leaky_relu --fmt e4m3 --order value --compute fp32 --source m.py:Scaled")["formula"]
        self.assertNotIn("TABLE", formula)
        self.assertNotIn("docstring", formula)
        self.assertEqual(self.at(-4, formula), -2)

    def test_bad_files_and_names(self):
        (self.folder / "large.py").write_text("#" * (2 ** 20 + 1))
        (self.folder / "wide.py").write_text("def f(x): return x", encoding="utf-16")
        for source, *words in (("m.py:leakey", "'leaky'"), ("m.py", "FILE:NAME"), ("none.py:f", "none.py"),
                               ("m.py:counted", "COUNT"), ("m.py:Scaled.shifted", "shift", "--param"),
                               ("large.py:f", "1 MiB"), ("wide.py:f", "UTF-8")):
            self.refused(f"--fn relu --fmt e2m1 --source {source}", *words)


main()
