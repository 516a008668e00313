"""actprec check: suites, waivers, and what is written for CI."""
import json
import xml.etree.ElementTree as ElementTree

from harness import Case, main

IDENTITY = {"def": "x", "fmt": "bf16", "order": "value", "compute": "fp32"}
WRONG_FROM_1_TO_2 = "where((x>=1)*(x<=2), 0, x)"
AWKWARD = "a<&>\"b\" 100%, ::c ]]> \u00e9\uffff\x01"


def waiver(span, **more):
    return {"waive": [{"range": span, "reason": "it is known", **more}]}


class Suites(Case):
    def write(self, *checks, path="actprec.json", **top):
        (self.folder / path).write_text(json.dumps({"checks": checks, **top}))

    def gate(self, check, *more, status, **top):
        self.write(IDENTITY | check, **top)
        return json.loads(self.actprec("check --json", *more, status=status).stdout)["gate"]

    def test_a_suite_opens_with_its_first_failure(self):
        self.write(IDENTITY | {"name": "good", "max-ulp": 0}, IDENTITY | {"name": "bad", "max-ulp": 0, "impl": WRONG_FROM_1_TO_2})
        document = json.loads(self.actprec("check --json", status=1).stdout)
        self.assertRegex(document["summary"], "^Gate failed: 1 of 2 rows. bad: ")
        self.assertEqual([finding["rows"] for finding in document["findings"]], [[1]])
        self.assertTrue(self.actprec("check", status=1).stdout.startswith("In short    Gate failed"))

    def test_a_waiver_includes_its_ends_and_no_more(self):
        check = {"impl": WRONG_FROM_1_TO_2, "max-ulp": 0, "fail-on": "spurious_zero"}
        (shown,) = self.gate(check | waiver("1:2"), status=0)["waivers"]
        self.assertEqual((shown["inputs"], shown["needed"]), (129, True))
        self.assertIn('1:2, 129 inputs: "it is known"', self.actprec("check").stdout)
        for span, left in ("1:1.999", 2), ("1.001:2", 1):
            self.assertEqual([f["at"]["x"] for f in self.gate(check | waiver(span), status=1)["failures"]], [left] * 2)

    def test_a_waiver_covers_nans_only_if_it_says_so(self):
        check = {"impl": "where(x==1.5, sqrt(-x), x)", "max-ulp": 0}
        self.gate(check | waiver("1:2"), status=1)
        self.assertTrue(self.gate(check | waiver("1:2", nonfinite=True), status=0)["waivers"][0]["needed"])
        self.gate({}, "--update", status=0, baseline="b.json")
        del check["max-ulp"]
        self.gate(check | waiver("1:2"), status=1, baseline="b.json")
        self.gate(check | waiver("1:2", nonfinite=True), status=0, baseline="b.json")

    def test_a_waiver_that_is_not_needed_is_flagged(self):
        self.assertFalse(self.gate({"max-ulp": 0} | waiver("1:2"), status=0)["waivers"][0]["needed"])
        done = self.actprec("check", env={"GITHUB_ACTIONS": "true"})
        self.assertRegex(done.stdout, r"Note .* no longer needed")
        self.assertRegex(done.stdout, r"\n::warning .* no longer needed")

    def test_waivers_and_baselines(self):
        self.gate({}, "--update", status=0, baseline="b.json")
        wrong = {"impl": WRONG_FROM_1_TO_2}
        self.assertTrue(self.gate(wrong | waiver("1:2"), status=0, baseline="b.json")["waivers"][0]["needed"])
        self.assertFalse(self.gate(waiver("1:2"), status=0, baseline="b.json")["waivers"][0]["needed"])
        self.gate(wrong | waiver("1:2"), "--update", status=0, baseline="b.json")
        self.assertIn("waived then", self.gate(wrong, status=1, baseline="b.json")["failures"][0]["message"])

    def test_waiving_the_good_half_of_a_binade_does_not_raise_its_mean(self):
        check = {"impl": "x+2^-6*(x>=1.5)*(x<1.75)"}
        self.gate(check, "--update", status=0, baseline="b.json")
        self.gate(check | waiver("1:1.49"), status=0, baseline="b.json")
        self.gate({"impl": "x+2^-6*(x>=1.5)*(x<1.9)"} | waiver("1:1.49"), status=1, baseline="b.json")

    def test_the_nearest_tolerance_holds_and_the_command_line_overrides_it(self):
        self.gate({}, "--update", status=0, baseline="b.json")
        check = {"impl": "where(x==1.5, x+2^-6, x)"}
        self.gate(check, status=0, baseline="b.json", tolerance=2)
        self.gate(check | {"tolerance": 1}, status=1, baseline="b.json", tolerance=2)
        self.gate(check | {"tolerance": 1}, "--tolerance", "2", status=0, baseline="b.json")

    def test_paths_count_from_the_suite(self):
        self.shell("""mkdir 'my ci'; echo 'float same(float x) { return x; }' > same.c
                      cc -shared -fPIC same.c -o 'my ci/k.so'; echo cat > 'my ci/same.sh'
                      echo 1 2 3 > 'my ci/x.txt'; actprec inputs --fmt e4m3 -o 'my ci/y.npy'""")
        row = {"def": "x", "fmt": "e4m3", "max-ulp": 0}
        self.write(row | {"name": "bare", "kernel": "k.so:same"}, row | {"name": "dotted", "kernel": "./k.so:same"},
                   row | {"name": "command", "exec": "sh same.sh"}, row | {"name": "data", "data": "x.txt"},
                   row | {"name": "outputs", "outputs": "y.npy"},
                   {"def": "abs(x)", "fmt": "e4m3", "kernel": "libm.so.6:fabsf"}, path="my ci/s.json", baseline="b.json")
        self.actprec("check 'my ci/s.json' --update --junit j.xml")
        self.assertTrue((self.folder / "my ci/b.json").exists() and (self.folder / "j.xml").exists())
        self.shell("cd 'my ci'; actprec check s.json")
        self.write(row | {"def": "2*x", "exec": "sh same.sh"}, path="my ci/t.json")
        failure = json.loads(self.actprec("check 'my ci/t.json' --json", status=1).stdout)["gate"]["failures"][0]
        x, y = self.shell(failure["command"]).stdout.splitlines()[1].split(",")[:2]
        self.assertEqual((float(x), float(y)), (failure["at"]["x"],) * 2)
        self.shell("mv 'my ci/k.so' .")
        self.refused("check 'my ci/s.json'", "bare", "my ci/k.so")

    def test_other_spellings_read_like_a_clean_suite(self):
        self.write({"fn": "relu", "fmt": "e4m3,e5m2", "max-ulp": 1})
        clean = self.actprec("check").stdout
        text = json.dumps({"Checks": [{"FN": "ReLU", "fmt": ["e4m3", "e5m2"], "max_ulp": "1"}]}, indent=1)
        (self.folder / "actprec.json").write_text("\ufeff" + text, newline="\r\n")
        self.assertEqual(self.actprec("check").stdout, clean.replace("relu", "ReLU"))

    def test_nothing_passes_by_accident(self):
        self.refused("check", "actprec.json")
        good = IDENTITY | {"max-ulp": 1}
        for suite, *words in [
            ("", "line"), ('{"checks":\r\n[\r\n{"fn" "gelu"}]}', "line 3"), ("[]", "object"), ({}, "empty"),
            ({"checks": []}, "empty"), ({"check": [good]}, "'check'", "checks"), ({"checks": [3]}, "check 1"),
            ({"schema": 2, "checks": [good]}, "schema 2"), ({"checks": [good], "baseline": "b.json"}, "b.json"),
            ({"checks": [good, good], "baseline": "b.json"}, "two rows", "name"),
            ({"checks": [good], "baseline": "actprec.json"}, "both"), ({"checks": [good], "baseline": 1}, "baseline"),
        ] + [({"checks": [good, check]}, "check 2", *words) for check, *words in [
            (IDENTITY, "never fail"), (good | {"max-upl": 1}, "max-upl", "max-ulp"), (good | {"json": "x"}, "json"),
            (good | {"max_ulp": 2}, "twice"), (good | {"max-ulp": None}, "max-ulp"), (good | {"fail-on": []}, "empty"),
            (good | {"baseline": "b.json"}, "beside"), (good | {"range": "1.001:1.002"}, "1.001:1.002"),
            (good | {"name": ""}, "name"), (good | {"waive": [{"range": "1:2"}]}, "reason"),
            (good | waiver("1:2", reason=" "), "reason"), (good | {"waive": [{"reason": "x"}]}, "range"),
            (good | waiver("2:1"), "2:1"), (good | waiver("1.001:1.002"), "no input"),
            (good | waiver("1:2", nonfinite="yes"), "nonfinite"), (good | waiver("1:2", nonfinit=True), "nonfinit"),
            ({"fn": "swiglu", "fmt": "fp32", "max-ulp": 1} | waiver("1:2"), "sampled"),
            ({"fn": "relu", "kernel": "./absent.so:f", "max-ulp": 1}, "absent.so"),
        ]]:
            with self.subTest(words):
                (self.folder / "actprec.json").write_text(suite if isinstance(suite, str) else json.dumps(suite))
                self.refused("check", *words)

    def write_mixed(self):
        good = IDENTITY | {"name": AWKWARD, "max-ulp": 0}
        self.write(good, good | {"impl": WRONG_FROM_1_TO_2} | waiver("1:1.5", reason=AWKWARD))

    def test_junit(self):
        self.write_mixed()
        self.actprec("check --junit j.xml", status=1)
        suite = ElementTree.parse(self.folder / "j.xml").find("testsuite")
        passed, failed = suite.findall("testcase")
        self.assertEqual((suite.get("tests"), suite.get("failures"), passed.find("failure")), ("2", "1", None))
        self.assertEqual(failed.get("classname"), AWKWARD[:-2] + "? ")
        self.assertNotEqual(passed.get("name"), failed.get("name"))
        self.assertIn("\n$ actprec explain", failed.find("failure").text)
        self.assertIn("]]>", failed.find("system-out").text)

    def test_github(self):
        self.write_mixed()
        summary = self.folder / "summary.md"
        summary.write_text("earlier\n")
        github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
        (line,) = [line for line in self.actprec("check", status=1, env=github).stdout.splitlines() if line[:2] == "::"]
        self.assertTrue(line.startswith('::error file=actprec.json,title=a<&>"b" 100%25%2C %3A%3Ac'), line)
        self.assertIn("%0A$ actprec explain", line)
        self.assertEqual([line for line in summary.read_text().splitlines() if line and line[:4] != "    "],
                         ["earlier", "### actprec: gate failed"])
        self.assertNotIn("::error", self.actprec("check", status=1).stdout)
        crowd = self.actprec("--fn all --fmt e4m3 --max-ulp 0", status=1, env=github).stdout
        self.assertEqual(crowd.count("\n::error"), 10)


main()
