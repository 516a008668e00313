"""The files that --shard writes and merge reads."""
import json
import math

from harness import ROOT, Case, main

# Written by the first release. Never write them again: every later one must read them as they are.
SCHEMA_1 = ROOT / "tests/cli/schema1"


class Merge(Case):
    def stored(self, name, options=""):
        return self.rows(f"merge {options}", *(str(SCHEMA_1 / f"{name}-{i}.json") for i in (1, 2)))

    def assertSameFigures(self, got, want):
        if isinstance(want, (dict, list)):
            self.assertEqual(len(got), len(want))
            for key in want if isinstance(want, dict) else range(len(want)):
                self.assertSameFigures(got[key], want[key])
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

    def test_a_part_keeps_the_formula_that_it_swept(self):
        part = json.loads(self.actprec("--fn relu --fmt e2m1 --order value --compute native --shard 1/1").stdout)
        part["shard"]["rows"][0]["formula"] = "relu(x)"
        (self.folder / "1.json").write_text(json.dumps(part, indent=4, sort_keys=True))
        self.assertEqual(self.row("merge 1.json")["formula"], "relu(x)")

    def test_merge_refuses_the_wrong_parts(self):
        for name, options in (("1", "--shard 1/2"), ("2", "--shard 2/2"), ("third", "--shard 2/3"), ("whole", "--json"),
                              ("other", "--shard 2/2 --dist normal:0,2")):
            self.actprec(f"--fn relu --fmt e4m3 {options} -o {name}.json")
        part = json.loads((self.folder / "2.json").read_text())
        (self.folder / "newer.json").write_text(json.dumps(part | {"schema": 2}))
        row = part["shard"]["rows"][0]
        whole, first = dict(row), row["segments"].index(";") + 1
        for name, change in (("short", {"segments": whole["segments"][:-3]}), ("gap", {"segments": whole["segments"][first:]}),
                             ("twice", {"segments": whole["segments"][:first] + whole["segments"]}),
                             ("renamed", {"row": "gelu"}), ("rewritten", {"formula": "x*(x>0)"})):
            row.update(whole | change)
            (self.folder / f"{name}.json").write_text(json.dumps(part))
        for files, *words in (("", "name the parts"), ("1.json", "2/2", "missing"), ("1.json 2.json 1.json", "repeats"),
                              ("1.json other.json", "other.json", "another sweep"), ("1.json third.json", "another sweep"),
                              ("whole.json", "--shard"), ("1.json short.json", "short.json", "damaged"),
                              ("1.json gap.json", "each input once"), ("1.json twice.json", "each input once"),
                              ("1.json renamed.json", "damaged"), ("1.json rewritten.json", "formulas differ"),
                              ("1.json newer.json", "schema 2"), ("1.json absent.json", "absent.json")):
            self.refused(f"merge {files}", *words)


main()
