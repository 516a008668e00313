"""The recipes against a plain model of each, and --data."""

import collections
import json
import math

from harness import main
from recipes import FORMATS, TensorCase, gaussian, heavy_tailed, model, outcomes
from tensors import floats, fp32, npy, safetensors


class Recipes(TensorCase):
    def test_every_recipe_at_ordinary_and_extreme_scales(self):
        for scale in 1, 1e-42, 1e-36, 1e34:
            values = heavy_tailed(700, scale)
            values[100:200] = [0.0] * 100
            self.save(values, (7, 100))
            self.assertModelled(
                values,
                (7, 100),
                ["e4m3", "e5m2", "e2m1", "bf16"],
                "none,static:0.37,tensor,tensor:pow2,row,block:1,block:7:pow2,mx,mx:ceil,nvfp4",
            )

    def test_the_function_comes_first(self):
        values = heavy_tailed(2000)
        self.save(values)
        for options in "--fn sqrelu", "--def 'relu(x)*x'", "--fn reglu --up x", "--def 'relu(x)^n' --param n=2":
            self.assertModelled([fp32(max(v, 0) ** 2) for v in values], (2000,), ["e4m3"], "tensor,mx", options)

    def test_blocks_that_cross_chunks_and_threads(self):
        values = [0.0] * 280_002
        values[::41] = heavy_tailed(len(values[::41]))
        self.save(values, (2, 140_001))
        for recipes in "mx,block:50000", "block:140000":
            self.assertModelled(values, (2, 140_001), ["e2m1"], recipes)
        outputs = {self.actprec(f"tensor x.npy --fn gelu --json --threads {n}").stdout for n in (1, 3)}
        self.assertEqual(len(outputs), 1)

    def test_overflow_is_judged_after_rounding(self):
        self.save([464, 464.001, 479.99, 480, -448.001])
        rows = self.rows("tensor x.npy --fmt e4m3,e4m3:rna,e4m3:rtz,e4m3:up,e4m3:down --scaling none")
        self.assertEqual([row["saturated"] for row in rows], [3, 4, 1, 4, 2])
        self.assertEqual(rows[0]["relative_error"], "nan")

    def test_delayed_scaling_remembers_by_name(self):
        for step, amax in enumerate([1000, 0, 0, 900, 950]):
            entries = {"a": ("F32", [1], floats([amax])), "b": ("F32", [1], floats([1e6]))}
            (self.folder / str(step)).write_bytes(safetensors(entries))
        rows = [r for r in self.rows("tensor 0 1 2 3 4 --fmt e4m3 --scaling delayed,delayed:1") if r["tensor"] == "a"]
        self.assertEqual([row["saturated"] for row in rows[0::2]], [1, 0, 0, 0, 0])
        self.assertClose(rows[0]["relative_error"], 1 - 448 / 1000)
        # 900 is scaled by the old 448/1000 to 403.2 and rounds to 416; 950 then meets 448/900, and saturates.
        self.assertClose(rows[7]["relative_error"], 416 / 403.2 - 1, 1e-5)
        self.assertEqual([row["saturated"] for row in rows[1::2]], [1, 0, 0, 0, 1])

    def test_nonfinite_elements_are_in_no_other_figure(self):
        self.save([math.nan, -math.inf, 1e30, -1, 2])
        row = self.row("tensor x.npy --fn sqrelu --fmt e4m3 --scaling tensor")
        self.assertEqual(
            [row[key] for key in ("elements", "nonfinite", "amax", "true_zero", "relative_error")], [5, 3, 4, 1, 0]
        )
        self.save([math.nan])
        row = self.row("tensor x.npy --fmt e4m3 --scaling nvfp4")
        self.assertEqual((row["amax"], row["relative_error"]), (None, None))

    def test_rounding_modes_and_stochastic_expectations(self):
        values = heavy_tailed(301, 30)
        self.save(values, (7, 43))
        self.assertModelled(
            values, (7, 43), ["e4m3:rna", "e4m3:rtz", "e2m1:up", "e2m1:down", "e4m3:ftz"], "static:1,row"
        )
        self.assertModelled(values, (7, 43), ["e4m3:sr", "e2m1:sr3", "fp16:sr13"], "none,tensor,mx,nvfp4")
        self.assertEqual(self.row("tensor x.npy --fmt E2M1:SR3 --scaling row")["format"], "e2m1:sr3")

    def test_tiles_stay_within_their_matrix(self):
        values = heavy_tailed(3 * 10 * 21)
        self.save(values, (3, 10, 21))
        self.assertModelled(values, (3, 10, 21), ["e2m1"], "tile:1,tile:4,tile:16:pow2,tile:99,row:pow2")
        self.save(values)
        self.assertModelled(values, (630,), ["e2m1"], "tile:4,row")

    def test_tiles_and_rows_that_cross_chunks(self):
        values = [0.0] * (2 * 45 * 1601)
        values[::53] = heavy_tailed(len(values[::53]))
        self.save(values, (2, 45, 1601))
        self.assertModelled(values, (2, 45, 1601), ["e2m1"], "tile:7,tile:32,row")

    def test_tiles_that_cross_sections(self):
        columns, rows = 5000, 3400  # 2^24 elements end in row 3355, within the band from 3300 on
        with open(self.folder / "x.npy", "wb") as file:
            start = file.write(npy([], (rows, columns)))
            file.truncate(start + rows * columns * 4)
            for row, value in (3300, 1.0), (3399, 60.0), (0, 1.0):
                file.seek(start + row * columns * 4)
                file.write(floats([value]))
        self.assertEqual(self.row("tensor x.npy --fmt e2m1 --scaling tile:100")["lost"], 1)

    def test_every_instruction_set_gives_the_same_bytes(self):
        self.save(heavy_tailed(3001) + [math.inf, math.nan])
        line = "tensor x.npy --fmt e4m3,e2m1:sr3,fp16:up --scaling none,tensor,mx --json"
        self.assertEqual(
            len({self.actprec(line, env={"ACTPREC_SIMD": name}).stdout for name in ("portable", "avx2", "avx512")}), 1
        )

    def test_a_large_tensor_under_one_scale(self):
        values, copies = gaussian(50_001, 4) + [0.0] * 50, 85
        (self.folder / "x").write_bytes(floats([math.nan]) + floats(values) * copies + floats([-math.inf]))
        results = [fp32(x * math.erfc(-x / math.sqrt(2)) / 2) for x in values]
        for formats, recipes in ("e4m3,e5m2,e2m1", "tensor"), ("e4m3", "tensor:pow2,static:31"), ("e4m3", "static:99"):
            line = f"tensor x --stored fp32 --fn gelu --fmt {formats} --scaling {recipes} --json"
            ways = ("portable", "1"), ("avx2", "3"), ("avx512", "2")
            (output,) = {self.actprec(line, "--threads", n, env={"ACTPREC_SIMD": name}).stdout for name, n in ways}
            for row in json.loads(output)["results"]:
                want = model(results, (len(results),), row["format"] + ":sat", row["scaling"])
                self.assertEqual((row["nonfinite"], row["amax"]), (2, max(results)))
                for count in "saturated", "lost", "true_zero":
                    self.assertEqual(row[count], copies * want[count], count)
                for figure in "relative_error", "lost_mass", "bias":
                    self.assertClose(row[figure], want[figure], 1e-4)

    def test_no_verdict_hangs_on_an_estimate(self):
        values = gaussian(1000, 2)
        (self.folder / "x").write_bytes(floats(values) * 4200)
        results = [fp32(x * math.erfc(-x / math.sqrt(2)) / 2) for x in values]
        error = model(results, (1000,), "e4m3:sat", "tensor")["relative_error"]
        line = "tensor x --stored fp32 --fn gelu --fmt e4m3 --scaling tensor --max-relative-error"
        self.actprec(line, repr(error * (1 + 1e-11)))
        self.actprec(line, repr(error * (1 - 1e-11)), status=1)

    def test_a_large_product_under_one_scale(self):
        gate, up, copies = gaussian(1000, 4), heavy_tailed(1000), 4200
        for name, values in ("x", gate), ("u", up), ("both", gate + up):
            header = npy([], (copies, len(values)))
            (self.folder / name).write_bytes(header + floats(values) * copies)
        products = [fp32(fp32(x / (1 + math.exp(-x))) * u) for x, u in zip(gate, up)]
        want = model(products, (1000,), "e4m3:sat", "tensor")
        for line in "x --fn swiglu --up-file u", "both --fn swiglu --up halves":
            row = self.row(f"tensor {line} --fmt e4m3 --scaling tensor")
            self.assertEqual((row["amax"], row["lost"]), (max(map(abs, products)), copies * want["lost"]))
            self.assertClose(row["relative_error"], want["relative_error"], 1e-4)

    def test_a_block_whose_nvfp4_scale_is_zero_is_lost(self):
        self.save([1e6] * 16 + [0.1] * 16)
        row = self.row("tensor x.npy --fmt nvfp4")
        self.assertEqual((row["format"], row["saturated"], row["lost"]), ("e2m1", 0, 16))

    def test_presets(self):
        self.save([1])
        rows = self.rows("tensor x.npy --fmt mxfp8,MXFP4:sr,fp16 --scaling tensor")
        self.assertEqual(
            [(row["format"], row["scaling"]) for row in rows], [("e4m3", "mx"), ("e2m1:sr", "mx"), ("fp16", "tensor")]
        )
        self.refused("tensor x.npy --fmt mxfp8 --scaling mx:ceil", "--fmt e4m3")

    def test_scale_rules(self):
        values = heavy_tailed(640)
        self.save(values, (10, 64))
        for text, rule in (
            ("exp2(-rint(log2(amax/M)))", lambda amax: 2.0 ** -round(math.log2(amax / 448))),
            ("1/(max(amax,1e-4)/M)", lambda amax: fp32(1 / fp32(amax / 448))),
            ("3", lambda amax: 3),
        ):
            for row in self.rows("tensor x.npy --fmt e4m3 --scaling tensor,row,block:7,tile:4 --scale-rule", text):
                self.assertFigures(row, model(values, (10, 64), "e4m3", row["scaling"], rule))

    def test_an_unguarded_rule_breaks_a_block_of_zeros(self):
        self.save([0, 0, math.nan, 0, 1, 2, 3, 4.5])
        row = self.row("tensor x.npy --fmt e4m3 --scaling block:4 --scale-rule M/amax --fail-on broken", status=1)
        self.assertEqual((row["broken"], row["relative_error"], row["held"]), (3, "nan", False))
        self.assertClose(row["bias"], model([1, 2, 3, 4.5], (4,), "e4m3", "tensor")["bias"])

    def test_the_scale_window_is_every_power_that_works(self):
        for name, scale in ("e5m2:sat", 1e-7), ("e4m3:sr", 1), ("e5m2:ftz", 1), ("e5m2:rtz", 1e-38), ("e2m1:sat", 1):
            values = heavy_tailed(150, scale)
            self.save(values)
            works = []
            for power in (2.0**k / 2.0 ** round(math.log2(scale)) for k in range(-20, 20)):
                cast = [outcome for value in values for outcome in outcomes(value * power, name)]
                if not any(over for _, _, over in cast) and sum(chance for chance, q, _ in cast if q == 0) <= 1.5:
                    works.append(power)
            self.assertEqual(
                self.row(f"tensor x.npy --fmt {name} --scaling none")["scale_window"],
                [works[0], works[-1]] if works else None,
                name,
            )

    def test_default_recipes_suit_the_format(self):
        self.save([1])
        for name, want in ("e2m1", "none tensor mx mx:ceil nvfp4"), ("bf16", "none"):
            self.assertEqual([row["scaling"] for row in self.rows(f"tensor x.npy --fmt {name}")], want.split())
        self.assertIn("delayed", [row["scaling"] for row in self.rows("tensor x.npy x.npy --fmt e4m3")])

    def test_bad_options(self):
        self.save([1])
        bad = {
            "--scaling": "block block:0 tensr mx:up delayed:-1 static static:0 static:1e99 tile mx:pow2 row:4",
            "--fmt": "e4m3:sr0 e4m3:sr33 e4m3:sr:rtz e4m3:sr:sr2",
            "--fail-on": "overflow lost:2 unheld:0.1",
            "--max-relative-error": "-1",
            "--stored": "e9",
            "--fn": "relu,gelu",
            "--tensor": "fc1",
            "--threads": "0",
            "--hadamard": "32",
            "--scale-rule": "M/amx M/(amax M/x",
            "--order": "grad grad2",
        }
        for option, texts in bad.items():
            for text in texts.split():
                self.refused(f"tensor x.npy {option} '{text}'", option, text.split(":sr")[-1])
        self.refused("tensor x.npy --scaling mx --scale-rule M/amax", "--scale-rule", "block:N")
        self.refused("tensor", "name a tensor file")


class Data(TensorCase):
    SWEEP = "--fn sqrelu --fmt e4m3 --order value --compute fp32 --data x.npy"

    def test_each_finite_element_weighs_the_same(self):
        self.save([30, 30, 1, -1, math.nan], descr="<f2")
        row = self.row(self.SWEEP)
        self.assertEqual((row["inputs"], row["input"]), (4, "fp16"))
        self.assertEqual((row["classes"]["overflow"]["count"], row["classes"]["overflow"]["probability"]), (2, 0.5))
        self.actprec(self.SWEEP + " --fail-on overflow:0.4", status=1)

    def test_elements_are_rounded_once_and_saturate(self):
        self.save([1 + 2**-8 + 2**-40, 1e300, -0.0, 0.0], descr="<f8")
        lines = self.actprec("table --fn relu --fmt fp32 --in bf16 --data x.npy").stdout.splitlines()[1:]
        self.assertEqual([float(line.split(",")[0]) for line in lines], [0, 0, 1 + 2**-7, FORMATS["bf16"][2]])

    def test_more_elements_than_are_sorted_at_once(self):
        values = heavy_tailed(5000) * 220 + [0.0, -0.0, 1e30]
        self.save(values)
        row = self.row(self.SWEEP)
        counts = collections.Counter(
            "overflow" if v * v > 464 and v > 0 else "true_zero" if v <= 0 else "" for v in values
        )
        self.assertEqual(row["inputs"], len(values))
        for name in "overflow", "true_zero":
            self.assertEqual(row["classes"][name]["count"], counts[name])

    def test_refusals(self):
        self.save([math.nan])
        self.refused(self.SWEEP, "x.npy", "no finite element")
        self.refused("--fn relu --stored bf16", "--data")


main()
