"""The AVX-512 loops give the bytes that the portable ones do, in every command that has loops of its own."""
import random
import struct

from harness import Case, main

SWEEPS = ["--fn every --fmt e4m3,fp16:rtz,bf16:ftz", "--fn gelu,snake --fmt fp32 --range 0.9:1.1",
          "--fn mish --fmt fp32 --compute fp64 --range -5.01:-5", "--def x*erf(x*u+u) --fmt bf16 --range 1:1.01",
          "--fn tanh --fmt fp32 --range 0.5:0.51 --kernel libm.so.6:tanhf"]


class SameBytes(Case):
    def compare(self, line):
        wide, portable = (self.actprec(line, "--json", env={"ACTPREC_SIMD": name}).stdout for name in ("avx512", "portable"))
        self.assertEqual(wide, portable, line)

    def test_sweeps(self):
        for line in SWEEPS:
            self.compare(line)

    def test_tensors(self):
        draw = random.Random(1)
        values = [draw.gauss(0, 30 ** draw.random()) for _ in range(100_001)] + [float("inf"), float("nan")]
        (self.folder / "x.bin").write_bytes(struct.pack(f"<{len(values)}f", *values))
        self.compare("tensor x.bin --stored fp32 --fn gelu --fmt e4m3,e5m2:rtz,fp16 --scaling none,tensor,block:16,mx")
        (self.folder / "x.bin").write_bytes(struct.pack(f"<{len(values)}f", *values) * 42)
        self.compare("tensor x.bin --stored fp32 --fn geglu --up-file x.bin --fmt e4m3 --scaling tensor")


main()
