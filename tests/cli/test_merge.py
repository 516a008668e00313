"""The files that --shard writes and merge reads."""
import json
import math

from harness import ROOT, Case, main

# Written by the first release. Never write them again: every later one must read them as they are.
SCHEMA_1 = ROOT / "tests/cli/schema1"
ADDED_SINCE = ("bias", "max_abs_error_at", "reversals")


class Merge(Case):
    def stored(self, name, options=""):
        return self.rows(f"merge {options}", *(str(SCHEMA_1 / f"{name}-{i}.json") for i in (1, 2)))

    def assertSameFigures(self, got, want):
        if isinstance(want, (dict, list)):
            self.assertEqual(len(got), len(want))
            for key in want if isinstance(want, dict) else range(len(want)):
                self.assertSameFigures(got[key], None if key in ADDED_SINCE else want[key])
        elif isinstance(want, float):
            self.assertClose(got, want, 1e-9)
        else:
            self.assertEqual(got, want)

    def test_stored_parts_of_one_input_open_whole(self):
        rows = self.stored("sqrelu")
        # e2m1 holds 0, 0.5, 1, 1.5, 2, 3, 4 and 6. A square overflows from 7, and 0.25 is a tie that goes to 0.
        overflow, zero = rows[0]["classes"]["overflow"], rows[0]["classes"]["zero"]
        self.assertEqual((rows[0]["inputs"], overflow["ranges"], zero["count"]), (16, [[3, 6]], 10))
        self.assertClose(overflow["thresholds"][0], math.sqrt(7), 1e-9)
        self.assertClose(overflow["probability"], math.erfc(2.5 / math.sqrt(2)) / 2)
        self.assertSameFigures(rows, self.rows("--fn sqrelu --fmt e2m1,e5m2 --order value --compute native --atol 0.3"))

    def test_stored_parts_keep_what_atol_excused(self):
        self.stored("sqrelu", "--fail-on underflow_zero")
        self.actprec("--fn sqrelu --fmt e2m1 --fail-on underflow_zero", status=1)

    def test_stored_parts_of_pairs_open_whole(self):
        sizes = (0, 0.5, 1, 1.5, 2, 3, 4, 6)
        (row,) = self.stored("reglu")
        self.assertEqual(row["classes"]["overflow"]["count"], 2 * sum(x * u >= 7 for x in sizes for u in sizes))
        self.assertSameFigures(row, self.row("--fn reglu --fmt e2m1 --order value --compute native"))

    def test_a_stored_part_keeps_the_formula_that_it_swept(self):
        for i in 1, 2:
            part = json.loads((SCHEMA_1 / f"reglu-{i}.json").read_text())
            part["shard"]["rows"][0]["formula"] = "relu(x)*u"
            (self.folder / f"{i}.json").write_text(json.dumps(part))
        self.assertEqual(self.row("merge 1.json 2.json")["formula"], "relu(x)*u")

    def test_a_part_may_be_laid_out_anew_but_not_edited(self):
        text = self.actprec("--fn relu --fmt e5m2 --order value --compute native --shard 1/1").stdout
        part = json.loads(text)
        (self.folder / "sorted.json").write_text(json.dumps(part, indent=4, sort_keys=True))
        self.assertEqual(self.row("merge sorted.json")["inputs"], 248)
        (self.folder / "renamed.json").write_text(text.replace("max(x,0)", "relu(x)"))
        del part["checksum"]
        (self.folder / "stripped.json").write_text(json.dumps(part))
        for name in "renamed.json", "stripped.json":
            self.refused(f"merge {name}", name, "edited")

    def test_merge_refuses_the_wrong_parts(self):
        for name, options in (("1", "--shard 1/2"), ("2", "--shard 2/2"), ("third", "--shard 2/3"), ("whole", "--json"),
                              ("other", "--shard 2/2 --dist normal:0,2")):
            self.actprec(f"--fn relu --fmt e4m3 {options} -o {name}.json")
        part = json.loads((self.folder / "2.json").read_text())
        (self.folder / "newer.json").write_text(json.dumps(part | {"schema": 2}))
        for files, *words in (("", "name the parts"), ("1.json", "2/2", "missing"), ("1.json 2.json 1.json", "repeats"),
                              ("1.json other.json", "other.json", "another sweep"), ("1.json third.json", "another sweep"),
                              ("whole.json", "--shard"), ("1.json newer.json", "schema 2"),
                              ("1.json absent.json", "absent.json")):
            self.refused(f"merge {files}", *words)

    def test_damage_shows_even_without_a_checksum(self):
        part = json.loads((SCHEMA_1 / "sqrelu-2.json").read_text())
        row = part["shard"]["rows"][0]
        whole, segments = dict(row), row["segments"]
        first = segments.index(";") + 1
        for change, words in (({"segments": segments[:-3]}, "damaged"), ({"segments": segments[first:]}, "each input once"),
                              ({"segments": segments[:first] + segments}, "each input once"), ({"row": "gelu"}, "damaged"),
                              ({"formula": "x*(x>0)"}, "formulas differ")):
            row.update(whole | change)
            (self.folder / "2.json").write_text(json.dumps(part))
            self.refused("merge 2.json", words, more=[str(SCHEMA_1 / "sqrelu-1.json")])

    def test_reversals_in_fp32_must_be_asked_of_each_shard(self):
        sweep = "--def x --impl 'where(x<1,x,x-0.25)' --fmt fp32 --order value --range 0.999:1.001"
        for gate, status in ("", 2), ("--fail-on reversal", 1):
            for i in 1, 2:
                self.actprec(f"{sweep} {gate} --shard {i}/2 -o {i}.json")
            self.actprec("merge 1.json 2.json --fail-on reversal", status=status)


main()
