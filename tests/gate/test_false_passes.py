"""Broken things that a gate must not pass, and gates that have nothing to judge."""

import json
import math
import struct

from harness import ROOT, Case, main

ARRAY = """#include <stddef.h>
#include <stdint.h>
static float square(float x) { return x > 0 ? x * x : 0; }
void f(const float *in, float *out, size_t n) { %s }
"""
SATURATING = "--fn sqrelu --fmt e4m3:sat --order value --compute fp32 --impl"


class Overflows(Case):
    def test_a_wrong_finite_result_fails_the_budget(self):
        self.actprec(f"{SATURATING} 'relu(x)^2' --max-ulp 0.5")
        # In the last binade the values are 32 apart, so 1 falls 447/32 short of 448, and -448 lies 28 away.
        for result, shortfall in ("1", 447 / 32), ("-448", 28), ("416", 1):
            document = json.loads(self.actprec(f"{SATURATING} 'where(x>21,{result},relu(x)^2)' --max-ulp 0.5 --json", status=1).stdout)
            self.assertEqual([(f["figure"], f["value"], f["at"]["x"]) for f in document["gate"]["failures"]], [("shortfall", shortfall, 22)])
            self.assertEqual(document["results"][0]["classes"]["overflow"]["wrong"], 36 * (shortfall > 1))

    def test_garbage_is_no_better_than_infinity(self):
        sweep = "--fn sqrelu --fmt fp16 --compute fp32 --order value --baseline b.json"
        self.actprec(f"{sweep} --update")
        text = self.actprec(f"{sweep} --impl 'where((x>=256)&(x<inf),1,relu(x)^2)'", status=1).stdout
        self.assertNotIn("Better", text)

    def test_parts_keep_the_wrong_overflows(self):
        for part in 1, 2:
            self.actprec(f"{SATURATING} 'where(x>21,1,relu(x)^2)' --shard {part}/2 -o {part}.json")
        self.actprec("merge 1.json 2.json --max-ulp 1", status=1)

    def test_an_older_baseline_asks_for_an_update(self):
        done = self.actprec("check", str(ROOT / "tests/gate/schema1/actprec.json"))
        self.assertIn("older than the count of wrong overflows", done.stdout)

    def test_the_chance_of_overflow_includes_the_inputs(self):
        line = "--fn gelu --fmt e4m3 --compute fp32 --order value --dist normal:0,1000 --fail-on overflow:1e-6"
        (failure,) = json.loads(self.actprec(line, "--json", status=1).stdout)["gate"]["failures"]
        self.assertClose(failure["value"], math.erfc(0.464 / math.sqrt(2)))
        self.actprec(f"{line} --range -8:8")
        # Squared ReLU's positive inputs from 21 up overflow in their results already.
        (failure,) = json.loads(self.actprec(line.replace("gelu", "sqrelu"), "--json", status=1).stdout)["gate"]["failures"]
        self.assertClose(failure["value"], (math.erfc(0.464 / math.sqrt(2)) + math.erfc(0.021 / math.sqrt(2))) / 2)

    def test_data_that_has_overflowed_already_fails(self):
        (self.folder / "d.txt").write_text("1.5\nnan\n2.5\ninf\n")
        line = "--fn relu --fmt fp16 --data d.txt --fail-on"
        self.actprec(f"{line} overflow", status=1)
        self.actprec(f"{line} overflow:0.49", status=1)
        self.assertIn("2 of 4 elements are infinite or NaN", " ".join(self.actprec(f"{line} overflow:0.5").stdout.split()))


class Unjudged(Case):
    def test_too_few_samples_rule_nothing_out(self):
        line = "--fn reglu --fmt fp32 --order value --samples 1000 --fail-on overflow"
        self.refused(f"{line}:0.0029", "too few", "--samples 1035")
        self.assertIn("judged on 1,000 samples", self.actprec(f"{line}:0.003").stdout)

    def test_a_limit_must_be_known_and_reached(self):
        self.refused("--def 'x*sigmoid(x)' --impl 'relu(x)' --fmt e5m2 --order value --fail-on limit", "not known")
        self.refused("--fn relu --fmt e5m2 --range 0:1 --fail-on limit", "by accident")
        self.refused("--fn relu --fmt e2m1 --fail-on limit", "by accident")

    def test_a_failure_outweighs_a_row_that_cannot_be_judged(self):
        self.assertIn("Not judged", self.actprec("--fn silu --fmt e5m2,e2m1 --order value --fail-on limit", status=1).stdout)

    def test_one_parser_serves_every_command(self):
        (self.folder / "x.txt").write_text("1\n100\n")
        for line in "--fn relu --fmt e4m3 --fail-on zero:1", "tensor x.txt --fmt e4m3 --fail-on lost:1":
            self.refused(line, "0 <= P < 1")
        self.refused("tensor x.txt --fmt e4m3 --fail-on headroom", "headroom:2")

    def test_headroom_stops_a_run_before_it_saturates(self):
        (self.folder / "x.txt").write_text("1\n-112\n")
        self.actprec("tensor x.txt --fmt e4m3 --scaling none --fail-on headroom:4")
        (self.folder / "actprec.json").write_text('{"checks": [{"files": ["x.txt"], "fmt": "e4m3", "scaling": "none", "fail-on": "headroom:4.1"}]}')
        (failure,) = json.loads(self.actprec("check --json", status=1).stdout)["gate"]["failures"]
        self.assertEqual((failure["figure"], failure["limit"], failure["value"]), ("headroom", 4.1, 4))


class Baselines(Case):
    def test_update_replaces_only_a_baseline(self):
        for name, text in ("k.c", "float f(float x) { return x; }\n"), ("config.json", '{"hidden_size": 8}'), ("r.json", '{"schema": 1, "results": []}'):
            (self.folder / name).write_text(text)
            self.refused(f"--fn relu --fmt e2m1 --baseline {name} --update", "not a baseline")
            self.assertEqual((self.folder / name).read_text(), text)

    def test_update_names_the_rows_that_it_drops(self):
        self.actprec("--fn gelu --fmt e2m1 --baseline b.json --update")
        self.assertIn("Dropped from the baseline: gelu e2m1 value", self.actprec("--fn silu --fmt e2m1 --baseline b.json --update").stdout)


class ArrayKernels(Case):
    def gate(self, body, status, fmt="bf16"):
        (self.folder / "k.c").write_text(ARRAY % body)
        return self.actprec(f"--fn sqrelu --fmt {fmt} --source k.c:f --fail-on misrounded", status=status)

    def test_each_way_through_a_kernel_is_measured(self):
        self.gate("for (size_t i = 0; i < n; i++) out[i] = square(in[i]);", 0)
        for wrong in "i >= n / 8 * 8", "n == 1", "n == 67 && i == 66", "(uintptr_t)in % 32 != 0":
            with self.subTest(wrong):
                self.gate(f"for (size_t i = 0; i < n; i++) out[i] = {wrong} ? in[i] : square(in[i]);", 1)
        self.gate("for (size_t i = 0; i < n; i++) out[i] = n == 1 ? in[i] : square(in[i]);", 1, "fp32 --range 2:4")

    def test_the_result_furthest_from_the_exact_one_counts(self):
        (self.folder / "k.c").write_text(ARRAY % "for (size_t i = 0; i < n; i++) out[i] = n == 1 ? 3 : n == 5 ? 4.5f : 4;")
        self.assertIn("\n2,3,4,", self.actprec("table --fn sqrelu --fmt fp16 --source k.c:f --range 2:2").stdout)

    def test_a_kernel_that_writes_past_n_is_stopped(self):
        done = self.gate("for (size_t i = 0; i < (n + 3) / 4 * 4; i++) out[i] = square(in[i]);", 3)
        self.assertIn("wrote past the end", done.stderr)

    def test_hints(self):
        self.assertIn("signature", self.gate("", 3).stderr)
        self.assertIn("same result everywhere", " ".join(self.gate("for (size_t i = 0; i < n; i++) out[i] = 0;", 1).stdout.split()))


class Files(Case):
    def amax(self, text):
        (self.folder / "t.csv").write_text(text, encoding="utf-8")
        return self.row("tensor t.csv --fmt e4m3 --scaling none")["amax"]

    def test_a_row_that_begins_with_a_hash_may_be_data(self):
        for rows in "play,0.5,1\n##ing,900.5,2\n", "##ing,900.5,2\nplay,0.5,1\nnow,1.5,1\n", "play,0.5,1\n#,900.5,2\n":
            self.assertEqual(self.amax(f",a,b\n{rows}"), 900.5)
        self.assertEqual(self.amax(",a,b\nplay,0.5,1\n# old,900.5,2\n"), 1)

    def test_what_may_be_a_number_is_not_skipped(self):
        for text in ('a,b\n"1,250.25",0.5\n1.5,2.5\n3.5,4.5\n', "a,b\ntensor(0.5),1.25\ntensor(900.5),2.5\n",
                     "a,b\nnp.float32(900),1.25\nnp.float32(3),2.5\n", "a,b\nloss=900.5,1.25\nloss=0.5,2.5\n", "np.float32(900.5)\n1.5\n2.5\n",
                     "a,b\n\uff19\uff10\uff10,1.25\n\uff13,2.5\n", "t,a\n1000,0.5\n2000,0.25\n"):
            (self.folder / "t.csv").write_text(text, encoding="utf-8")
            with self.subTest(text):
                self.refused("tensor t.csv --fmt e4m3")

    def test_labels_and_titles_are_still_skipped(self):
        self.assertEqual(self.amax("Step,a,b\n1000,0.5,1.25\n2000,0.25,3.5\n"), 3.5)
        self.assertEqual(self.amax("name,a\nblocks.0.mlp,0.5\n2024-01-02,3.5\nh.10,1\nv1.2.3,1\n"), 3.5)
        self.assertEqual(self.amax("Layer 3\n0.5 1.5\n2.5 3.5\n"), 3.5)

    def weights(self, tensors):
        header, data = {}, b""
        for name, (dtype, shape, content) in tensors.items():
            header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [len(data), len(data) + len(content)]}
            data += content
        text = json.dumps(header).encode()
        (self.folder / "w.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
        return "tensor w.safetensors --fmt bf16 --scaling none"

    def test_an_fp8_weight_is_never_read_without_its_scale(self):
        weight, quarter = ("F8_E4M3", [1, 32], b"\x7e" * 32), ("F32", [1, 1], struct.pack("<f", 0.25))
        for tensors in ({"w.weight": weight, "w.scale": quarter}, {"w._weight_qdata": weight, "w._weight_scale": quarter},
                        {"w.weight": weight, "w.weight_scale": ("U8", [1, 1], bytes([125]))}):
            self.assertEqual(self.row(self.weights(tensors))["amax"], 112)
            self.assertEqual(self.row(self.weights(tensors), "--tensor", next(iter(tensors)))["amax"], 112)
        self.refused(self.weights({"w.weight": weight, "w.scale_weight": quarter}), "w.scale_weight")

    def test_other_kinds_of_weights_are_named(self):
        for name, content, kind in ("m.onnx", b"\x08\x07\x12\x07pytorch\0", "ONNX"), ("m.gguf", b"GGUF\3\0\0\0", "GGUF"):
            (self.folder / kind).mkdir()
            (self.folder / kind / name).write_bytes(content)
            for line in f"tensor {kind}/{name} --fmt e4m3", f"model {kind}/{name}", f"model {kind}":
                self.refused(line, f"{kind} file")


class GitHub(Case):
    def test_annotations_have_a_path_from_the_repositorys_root(self):
        (self.folder / "ci").mkdir()
        (self.folder / "ci/actprec.json").write_text('{"checks": [{"fn": "sqrelu", "fmt": "e4m3", "fail-on": "overflow"}]}')
        done = self.shell("cd ci && actprec check", status=1, env={"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(self.folder)})
        self.assertIn("::error file=ci/actprec.json,", done.stdout)


main()
