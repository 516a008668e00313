"""JAX and NumPy code is refused, and the lines that the refusal shows do measure it."""
import contextlib
import io
import textwrap

import jax
import numpy as np
from harness import Case, main

import actprec


class WayOut(Case):
    def follow(self, code, f):
        lines = self.refused("--fn gelu_tanh --impl", "not imitated", more=[code]).split("Python package:\n")[1]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(textwrap.dedent(lines), {"f": f})
        return printed.getvalue()

    def test_jax(self):
        self.assertIn("JAX on cpu", self.follow("jax.nn.gelu(x)", jax.nn.gelu))

    def test_numpy(self):
        self.assertIn("NumPy", self.follow("np.maximum(x, 0)", lambda x: np.maximum(x, 0)))

    def test_the_package_finds_the_nans_of_jax(self):
        x = np.arange(2**16, dtype=np.uint16).view(np.float16)
        x = x[np.isfinite(x)]
        nans = int(np.isnan(jax.vmap(jax.grad(jax.nn.gelu))(x)).sum())
        (row,) = actprec.sweep("gelu_tanh", "fp16", jax.nn.gelu, order="grad", framework="jax").rows
        self.assertGreater(nans, 10000)
        self.assertEqual(row["classes"]["spurious_nonfinite"]["count"], nans)


main()
