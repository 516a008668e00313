"""--baseline: what is matched, what is worse, and the file itself."""
import difflib
import json
import resource

from harness import ROOT, Case, main

IDENTITY = "--def x --fmt bf16 --order value --compute fp32 --baseline b.json"


class Baselines(Case):
    def record(self, line, *more, **how):
        self.actprec(line, *more, "--update", "--json", **how)
        return (self.folder / "b.json").read_text()

    def gate(self, line, *more, status):
        return json.loads(self.actprec(line, *more, "--json", status=status).stdout)["gate"]

    def test_the_file_holds_the_figures_of_each_binade(self):
        # One of the 128 inputs from 1 to 2 is 2 ULP off.
        (row,) = json.loads(self.record(f"{IDENTITY} --impl", "where(x==1.5, x+2^-6, x)"))["rows"]
        self.assertEqual(row["binades"], {"-2^127..+2^-1": {"max": 0, "mean": 0}, "+2^0": {"max": 2, "mean": 2 / 128},
                                          "+2^1..+2^127": {"max": 0, "mean": 0}})

    def test_the_same_bytes_however_it_is_run(self):
        line = "--fmt e5m2,bf16 --range -100:100 --baseline b.json"
        first = self.record(f"--fn gelu,silu {line} --threads 1")
        self.assertEqual(first, self.record(f"--fn silu,gelu {line} --threads 3 --by-range --dist laplace:1,2 --atol 1"))
        self.assertEqual(first, self.record(f"--fn gelu,silu {line}", env={"ACTPREC_SIMD": "portable"}))

    def test_an_unchanged_sweep_passes_with_no_tolerance(self):
        for line in ["--fn gelu,mish --fmt fp8,fp16 --range -20:20", "--fn gelu --fmt fp32 --range -5.001:-5",
                     "--fn swiglu --fmt e2m3", "--fn swiglu --fmt fp32 --samples 200"]:
            self.record(f"{line} --baseline b.json")
            for how in "", "--engine mpfr" if "fp16" not in line else "--by-range":
                gate = self.gate(f"{line} --baseline b.json --tolerance 0 {how}", status=0)
                self.assertEqual(gate["improvements"], [])

    def test_a_small_change_makes_a_small_diff(self):
        line = "--fn silu --fmt fp16 --order value --compute fp32 --baseline b.json --impl"
        before = self.record(line, "x/(1+exp(-x))").splitlines()
        after = self.record(line, "where(x==1.5, 1, x/(1+exp(-x)))").splitlines()
        self.assertEqual([d[0] for d in difflib.ndiff(before, after) if d[0] in "+-"], ["-", "+"])

    def test_the_tolerance_is_the_rise_that_passes(self):
        self.record(IDENTITY)
        self.actprec(f"{IDENTITY} --tolerance 2 --impl", "where(x==1.5, x+2^-6, x)")
        (failure,) = self.gate(f"{IDENTITY} --tolerance 1.999 --impl", "where(x==1.5, x+2^-6, x)", status=1)["failures"]
        self.assertEqual((failure["before"], failure["value"], failure["range"]), (0, 2, [1, 2 - 2 ** -7]))

    def test_the_mean_shows_what_the_maximum_hides(self):
        self.record(f"{IDENTITY} --impl", "where(x==1.5, x+2^-6, x)")
        (failure,) = self.gate(f"{IDENTITY} --impl", "x+2^-6*(x>=1.5)*(x<1.75)", status=1)["failures"]
        self.assertEqual((failure["figure"], failure["before"], failure["value"]), ("mean", 2 / 128, 64 / 128))

    def test_a_mended_nan_may_bring_one_ulp(self):
        self.record(f"{IDENTITY} --impl", "where(x==1.5, sqrt(-x), x)")
        done = self.actprec(f"{IDENTITY} --impl", "where(x==1.5, x+2^-7, x)")
        self.assertIn("spurious_nonfinite fell from 1 to 0", done.stdout)
        self.actprec(f"{IDENTITY} --impl", "where(x==1.5, x+2^-6, x)", status=1)

    def test_a_lost_limit_fails_and_a_found_one_is_mentioned(self):
        self.record(IDENTITY)
        (failure,) = self.gate(f"{IDENTITY} --impl", "x+0*max(x,0)", status=1)["failures"]
        self.assertEqual(failure["at"], {"x": "inf", "computed": "nan", "correct": "inf", "ulp": None})
        self.record(f"{IDENTITY} --impl", "x+0*max(x,0)")
        self.assertEqual([remark["figure"] for remark in self.gate(IDENTITY, status=0)["improvements"]], ["special"])

    def test_rows_of_several_inputs_go_by_binade_of_x(self):
        line = "--def x*u --fmt e2m3 --order value --compute fp32 --baseline b.json"
        self.record(line)
        failures = self.gate(f"{line} --impl", "where((x==1.5)*(u==2), 0, x*u)", status=1)["failures"]
        self.assertEqual([(f["at"]["x"], f["at"]["u"]) for f in failures], [(1.5, 2)] * 3)

    def test_data_that_leaves_binades_empty(self):
        (self.folder / "x.txt").write_text("-300 0 1.5 1.5 1.25 1e10")
        self.record(f"{IDENTITY} --data x.txt")
        failures = self.gate(f"{IDENTITY} --data x.txt --impl", "where(x==1.5, -x, x)", status=1)["failures"]
        self.assertEqual([(f["figure"], f["value"]) for f in failures], [("max", 384), ("mean", 256), ("count", 2)])

    def test_what_rows_are_matched_by(self):
        line = "--fmt e4m3 --order value --compute fp32 --baseline b.json"
        self.record(f"--fn elu {line}")
        self.actprec(f"--fn ELU:alpha=2/2 {line} --range -inf:inf --impl stable --dist normal:3,4")
        for other in "--fn elu:alpha=2", "--fn elu --range -1:1", "--fn elu --in e5m2", "--fn relu":
            self.assertEqual([f["figure"] for f in self.gate(f"{other} {line}", status=1)["failures"]],
                             ["new_row", "lost_row"])
        self.refused(f"--fn elu,elu:alpha=1.0 {line}", "two rows")
        self.record(f"--fn gelu {line} --order grad2 --impl all --grad-impl auto")

    def test_damage_is_an_error(self):
        good = self.record(f"{IDENTITY} --impl", "where(x==1.5, 0, x)")
        document = json.loads(good)
        for text, *words in [
            ("", "line"), (good[:len(good) // 2], "line"), ("[]", "not a baseline"),
            ('{"schema": 1, "rows": []}', "not a baseline"), ('{"schema": 1, "results": []}', "not a baseline"),
            (good.replace('"schema": 1', '"schema": 7'), "schema 7", "newer"),
            (good.replace('"spurious_zero"', '"spurious_zeros"'), "spurious_zeros"),
            (good.replace('"spurious_zero": 1', '"spurious_zero": -1'), "spurious_zero"),
            (good.replace('"max": 192', '"max": "inf"'), "max"), (good.replace('"max": 192, ', ""), "max"),
            (good.replace("+2^1..", "+2^2.."), "+2^1 is missing"), (good.replace("+2^1..", "+2^0.."), "twice"),
            (good.replace("..+2^127", "..+2^128"), "+2^128"), (good.replace('"limit_at"', '"limits"'), "limits"),
            (json.dumps(document | {"rows": document["rows"] * 2}), "two rows"),
        ]:
            with self.subTest(text[:60], words=words):
                (self.folder / "b.json").write_text(text)
                self.refused(IDENTITY, "b.json", *words)
        self.refused(IDENTITY.replace("b.json", "absent.json"), "absent.json", "--update")

    def test_a_reformatted_file_reads_alike(self):
        document = json.loads(self.record(f"{IDENTITY} --impl", "x*1.01"))
        (self.folder / "b.json").write_text("\ufeff" + json.dumps(document, indent=4, sort_keys=True), newline="\r\n")
        self.assertEqual(self.gate(f"{IDENTITY} --impl", "x*1.01", status=0)["improvements"], [])

    def test_an_update_that_fails_leaves_the_old_file(self):
        old = self.record(IDENTITY)
        self.actprec("--fn gelu --fmt bf16 --baseline b.json --update", status=3,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.actprec("--fn gelu --fmt bf16 --baseline b.json --update --exec false", status=3)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], [old])

    def test_an_update_spares_a_newer_baseline_and_a_suite(self):
        for text in '{"schema": 2}', '{"checks": []}':
            (self.folder / "b.json").write_text(text)
            self.refused(f"{IDENTITY} --update", "b.json")
            self.assertEqual((self.folder / "b.json").read_text(), text)

    def test_schema_1_is_still_read(self):
        """Users have committed files like these, so they must never be rewritten."""
        gate = self.gate("check", str(ROOT / "tests/gate/schema1/actprec.json"), status=0)
        self.assertEqual((gate["improvements"], [waiver["needed"] for waiver in gate["waivers"]]), ([], [True]))


main()
