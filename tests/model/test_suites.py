"""A checkpoint as one check of a suite, beside sweeps."""

import json
import xml.etree.ElementTree as xml

from checkpoints import Block, save, tensors_of
from harness import Case, main


class Suites(Case):
    def write(self, **check):
        """Under RMSNorm of width 4, pre is at most 2 * 5, so the output reaches 1,000."""
        (self.folder / "ci").mkdir(exist_ok=True)
        save(self.folder / "ci/m", "t5", tensors_of("t5", [Block(pre=[[3.0, 0, 4, 0]], out=[[100.0], [0], [0], [0]])]))
        checks = [{"fn": "relu", "fmt": "e4m3", "order": "value", "max-ulp": 0}, {"name": "ffn", "model": "m", **check}]
        (self.folder / "ci/actprec.json").write_text(json.dumps({"checks": checks}))

    def test_a_model_that_can_overflow_fails_the_suite(self):
        self.write(**{"fmt": "e4m3", "fail-on": "reachable"})
        document = json.loads(self.actprec("check ci/actprec.json --json --junit out.xml", status=1).stdout)
        self.assertRegex(document["summary"], r"^Gate failed: 1 of \d+ rows.* ffn: ")
        self.assertFalse(document["gate"]["passed"])
        self.assertEqual([row["stage"] for row in document["results"] if row.get("verdict") == "reachable"], ["out"])
        failed = [case.get("classname") for case in xml.parse(self.folder / "out.xml").iter("testcase") if len(case)]
        self.assertEqual(failed, ["ffn"])

    def test_one_that_is_proved_safe_passes(self):
        self.write(**{"fmt": "fp16", "fail-on": "unproved", "quick": True})
        self.assertRegex(self.actprec("check ci/actprec.json").stdout, r"Gate passed: \d+ rows.")

    def test_its_check_needs_a_gate_and_takes_no_key_of_a_sweep(self):
        self.write(fmt="fp16")
        self.refused("check ci/actprec.json", "ffn", "fail-on")
        self.write(**{"fail-on": "unproved", "max-ulp": 1})
        self.refused("check ci/actprec.json", "ffn", "max-ulp")


main()
