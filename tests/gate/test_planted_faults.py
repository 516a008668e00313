"""Plants small seeded faults in a correct kernel. A model of the rule, written here from its definition, says which
are worse, and the gate must agree on every one, in both directions."""
import json
import math
import random
import shlex
import sys
from collections import Counter, defaultdict

from harness import Case, main

FORMAT, PRECISION, EMIN, LARGEST, LEAST = "ieee_e5m4", 5, -14, 63488.0, 2.0 ** -18
POSITIVE = [k * LEAST for k in range(16)] + [k * 2.0 ** (e - 4) for e in range(-14, 16) for k in range(16, 32)]
INPUTS = [-x for x in reversed(POSITIVE)] + POSITIVE
FUNCTIONS = {
    "--fn sqrelu": lambda x: max(x, 0) ** 2,
    "--fn hardswish": lambda x: x * min(max(x + 3, 0), 6) / 6,
    "--fn leaky_relu:alpha=0.25 --order grad": lambda x: 1 if x > 0 else 0.25,
}
KERNEL = """
import array, json, sys
table = json.load(open("table.json"))
x = array.array("f", sys.stdin.buffer.read())
sys.stdout.buffer.write(array.array("f", [table.get(v.hex(), 0.0) for v in x]).tobytes())
"""


def spacing(r):
    return 2.0 ** (max(math.frexp(r)[1] - 1 if r else EMIN, EMIN) - PRECISION + 1)


def rounded(r):
    if not math.isfinite(r):
        return r
    y = round(r / spacing(r)) * spacing(r)
    return y if abs(y) <= LARGEST else math.copysign(math.inf, r)


def saturated(r):
    return max(-LARGEST, min(rounded(r), LARGEST))


def binade(x):
    return math.copysign(1, x), max(math.frexp(x)[1] - 1 if x else -99, EMIN - 1)


def figures(function, table):
    errors, counts = defaultdict(list), defaultdict(Counter)
    for x in INPUTS:
        r, y, count = function(x), table[x.hex()], counts[binade(x)]
        overflow = math.isinf(rounded(r))
        count["nonfinite_overflow" if overflow else "spurious_nonfinite"] += not math.isfinite(y)
        count["spurious_zero"] += y == 0 and abs(r) >= LEAST
        count["wrong_sign"] += math.isfinite(y) and y * r < 0
        if math.isfinite(y) and not overflow:
            errors[binade(x)].append(abs(y - r) / spacing(r))
    return errors, counts


def worse_figures(function, before, after):
    (old_errors, old_counts), (new_errors, new_counts) = figures(function, before), figures(function, after)
    worse = {name for key in new_counts for name in new_counts[key] - old_counts[key]}
    for key, errors in new_errors.items():
        for name, statistic in ("max", max), ("mean", lambda values: sum(values) / len(values)):
            if statistic(errors) > statistic(old_errors[key]) + 0.01:
                worse.add(name)
    return worse


def faults(function, chance):
    """Each is a name and the results that it changes."""
    live = [x for x in INPUTS if 0 < abs(rounded(function(x))) < LARGEST]
    for _ in range(2):
        x = chance.choice(live)
        r, y = function(x), rounded(function(x))
        yield f"one step off at {x}", {x.hex(): rounded(y + chance.choice([-1, 1]) * spacing(r))}
        yield f"the other neighbour at {x}", {x.hex(): rounded(y + math.copysign(spacing(r), r - y))}
        x = chance.choice(live)
        yield f"a bad value at {x}", {x.hex(): chance.choice([math.nan, math.inf, 0.0, -rounded(function(x))])}
        part = [v for v in live if binade(v) == binade(x)]
        yield f"1% high around {x}", {v.hex(): saturated(function(v) * 1.01) for v in part}
        yield f"truncated around {x}", {
            v.hex(): int(function(v) / spacing(function(v))) * spacing(function(v)) for v in part}
    x = chance.choice(live)
    yield f"NaN at {x}", {x.hex(): math.nan}
    yield "a flipped kink", {zero.hex(): rounded(function(LEAST)) for zero in (0.0, -0.0)}
    yield "flushed subnormal inputs", {x.hex(): rounded(function(0.0)) for x in INPUTS if abs(x) < 2.0 ** EMIN}
    tiny = [x for x in live if abs(rounded(function(x))) < 2.0 ** EMIN]
    yield "one flushed subnormal result", {x.hex(): 0.0 for x in chance.sample(tiny, min(len(tiny), 1))}
    yield "it stopped saturating at the end", {LARGEST.hex(): rounded(function(LARGEST))}
    yield "zeros change sign", {x.hex(): -0.0 for x in INPUTS if function(x) == 0}


class PlantedFaults(Case):
    def gate(self, options, table, *more, status):
        (self.folder / "table.json").write_text(json.dumps(table))
        done = self.actprec(f"{options} --fmt {FORMAT} --baseline b.json --json", "--exec",
                            f"{shlex.quote(sys.executable)} -S kernel.py", *more, status=status)
        return json.loads(done.stdout)["gate"]

    def test_the_gate_fails_exactly_when_the_model_says_worse(self):
        (self.folder / "kernel.py").write_text(KERNEL)
        chance, outcomes, kinds = random.Random(6), Counter(), set()
        for options, function in FUNCTIONS.items():
            good = {x.hex(): saturated(function(x)) for x in INPUTS}
            self.gate(options, good, "--update", status=0)
            for name, changes in faults(function, chance):
                with self.subTest(options=options, fault=name):
                    worse = worse_figures(function, good, good | changes)
                    failures = self.gate(options, good | changes, status=int(bool(worse)))["failures"]
                    named = {(f["class"] or f["figure"]) for f in failures}
                    self.assertEqual(named, {kind.removeprefix("nonfinite_") for kind in worse})
                    for at in (failure["at"] for failure in failures):
                        self.assertEqual(str(float(at["computed"])), str(float((good | changes)[float(at["x"]).hex()])))
                        self.assertEqual(float(at["correct"]), rounded(function(at["x"])))
                    outcomes[bool(worse)] += 1
                    kinds |= worse
        print(f"{outcomes[True]} faults were worse and failed; {outcomes[False]} were not and passed")
        self.assertGreaterEqual(outcomes[True], 20)
        self.assertGreaterEqual(outcomes[False], 5)
        self.assertEqual(kinds, {"max", "mean", "spurious_nonfinite", "spurious_zero", "wrong_sign",
                                 "nonfinite_overflow"})


main()
