"""Plants one fault at a time in a copy of a source file, and fails unless the named test then finds a wrong figure."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

WRONG_FIGURE = re.compile(r"the figures differ|^at .*: y |but the bound is|outside the ball", re.M)


class Fault(NamedTuple):
    test: str  # a program under tests/, and perhaps one of its cases
    source: str
    sound: str
    faulty: str
    unit: str = ""  # for a fault in a header, the one file that is compiled with it


def shortcut(case, *fault):
    return Fault(f"engine/test_shortcuts {case}", *fault)


def rough(case, source, sound, faulty):
    return Fault(f"engine/test_rough_cast {case}*", "tensor/cast/" + source, sound, faulty)


def ball(source, sound, faulty, unit=""):
    folder = "numerics/reference/ball/"
    return Fault("exact/test_balls each_function_keeps_its_bound", folder + source, sound, faulty, unit and folder + unit)


def model_bound(unit, test="test_bounds"):
    return Fault(f"model/{test}", "model/bounds/allowance.h", "ROUNDING * mass", "-0.1 * mass", f"model/bounds/{unit}.c")


RANGE, PROOFS = "numerics/emulation/range.c", "sweep/shortcuts/proofs.c"
FAULTS = [
    *map(model_bound, ["stages", "product", "sums", "out_bound", "eigenvalue", "tighten"]),
    *(model_bound(unit, "test_attention") for unit in ("norm", "attention", "channels")),
    Fault("model/test_attention", "model/bounds/attention.c", "+ fabs(centres) +", "+"),
    Fault("model/test_attention", "model/bounds/norm.c", "NORM_ROUNDINGS = 3", "NORM_ROUNDINGS = 0"),
    Fault("model/test_bounds", "model/bounds/drift.c", "= drift + inputs->relative * (size + drift)", "= inputs->relative * size"),
    Fault("engine/test_bounds", "numerics/reference/piece_builder.c", "safety = 1 + 0x1p-20", "safety = 0.9"),
    ball("arithmetic.h", "widening = 0x1p-50", "widening = 0x1p-60", "loops_portable.c"),
    ball("sine.h", "0x1p-48 * terms + angle.error", "0x1p-58 * terms + angle.error / 1024", "loops_portable.c"),
    ball("exponential.c", "0x1p-50 + width * 0.501", "0x1p-60 + width * 0.0005"),
    ball("functions.c", "steepest * off_centre", "steepest * off_centre / 1024"),
    shortcut("local_pieces_keep_their_bounds", "numerics/vector/local_piece.c", "terms]) * safety", "terms]) * 0.9"),
    shortcut("local_pieces_keep_their_bounds", "numerics/vector/local_piece.c", "ldexp(1, 1 - n)", "ldexp(1, -n)"),
    Fault("engine/test_tensor_activator", "numerics/vector/cell_table.c", "doubt * 1.125", "local->bound"),
    Fault("engine/test_tensor_activator", "tensor/ceiling.c", "height_between(ceiling, 0, 0)", "0"),
    Fault("engine/test_tensor_activator", "tensor/ceiling.c", " | UINT32_MAX >> RUNG_BITS", ""),
    Fault("engine/test_tensor_activator", "tensor/activator.c", "fmax(weights.hi, -weights.lo)", "weights.hi"),
    rough("neighbours", "rough.c", "2.01 * ROUGH_ACCURACY", "0"),
    rough("the_largest", "rough.c", "1 + 2 * ROUGH_ACCURACY", "1 - 2 * ROUGH_ACCURACY"),
    rough("what_estimates", "rough.c", "relative_spacing / 8", "relative_spacing * 0"),
    rough("what_estimates", "rough.c", "table->negligible * (double)sums->lost", "0"),
    rough("what_estimates", "rough.c", "(1 + 0x1p-8)", "1.1"),
    rough("weights", "rough.c", "fmax(least, FLT_TRUE_MIN)", "FLT_TRUE_MIN"),
    rough("weights", "rough.c", "FLT_MAX / 2", "INFINITY"),
    rough("cells", "rough_table.c", "is_lost ? 1 : table->format->relative_spacing", "is_lost ? 1 : 8"),
    rough("cells", "rough_table.c", "magnitudes.lo >= table->least_magnitude && magnitudes.hi", "magnitudes.hi"),
    shortcut("flat_runs", PROOFS, "local_is_monotonic(local) ||", "true ||"),
    shortcut("estimated_blocks", PROOFS, ".doubt = local.bound", ".doubt = -local.bound"),
    shortcut("repeated_binades", PROOFS, "negligible_tail = 0x1p-54", "negligible_tail = 0x1p-24"),
    shortcut("repeated_binades", RANGE, "least_size(range) > format->min_normal", "least_size(range) > 0"),
    shortcut("absorbed_terms", "numerics/emulation/range_rules.c", "(-format->precision) / 4", "(-format->precision) * 0.6"),
    shortcut("cancelled_terms", RANGE, "cancels && isfinite(greatest_size(first))", "cancels"),
    shortcut("cancelled_terms", RANGE, " && least_size(first) > 0", ""),
    shortcut("roots_of_squares", RANGE, "rounds_to_nearest(step->format.rounding) && is_strictly", "is_strictly"),
    shortcut("roots_of_squares", RANGE, " && is_strictly_normal(&step->format, square)", ""),
    shortcut("mirrored_pairs", "sweep/shortcuts/symmetry.c", "format->rounding != ROUND_UP", "true"),
    shortcut("mirrored_pairs", "sweep/shortcuts/symmetry.c", "[OP_DIV] = SECOND,", ""),
    shortcut("mirrored_pairs", "sweep/shortcuts/symmetry.c", "[OP_ATAN] = {FIRST}", "[OP_EXP] = {FIRST}, [OP_ATAN] = {FIRST}"),
    shortcut("casts_in_a_definition_of_pairs", "sweep/shortcuts/symmetry.c", "node->op == OP_CAST &&", "false &&"),
    shortcut("brackets_in_fp64", "numerics/emulation/bracket.c", "+ balls->hi[k]", "+ balls->lo[k]"),
    shortcut("brackets_in_fp64", "numerics/reference/ball/evaluator.c", "out->hi[i] = width - out->lo[i]", "out->hi[i] = out->lo[i] = 0"),
    shortcut("level_blocks_of_pairs", "numerics/reference/fast_reference.c", "x[0], x[n - 1], &level", "x[0], x[0], &level"),
    shortcut("multiples_of_a_tiny_input", "numerics/reference/linear.c", "first, series.term[1])", "series.term[1], series.term[1])"),
    shortcut("multiples_of_a_tiny_input", "numerics/reference/fast_reference.c", " && fabs(x) <= linear->hi", ""),
    shortcut("binades_of_a_factor", "sweep/engine/worker.c", ".degree == 1", ".degree != 2"),
    shortcut(
        "sines_of_large_operands", "numerics/vector/loops/sine.h", "< 0x1p22", "< 0x1p30", "numerics/vector/lanes_portable.c"
    ),
]


def complaint(fault):
    text = Path("src", fault.source).read_text(encoding="utf-8")
    if fault.sound not in text:
        return f"{fault.source} no longer has '{fault.sound}'."
    program, *case = fault.test.split()
    with tempfile.TemporaryDirectory() as folder:
        copy, planted = Path(folder, fault.source), Path(folder, "planted")
        copy.parent.mkdir(parents=True)
        copy.write_text(text.replace(fault.sound, fault.faulty), encoding="utf-8")
        unit, test = Path("src", fault.unit) if fault.unit else copy, Path(os.environ["BUILD"], "tests", program + ".o")
        compiler, linked = shlex.split(os.environ["COMPILE"]), shlex.split(os.environ["LINKED"])
        subprocess.run([*compiler, "-iquote", folder, "-O0", "-g0", "-w", unit, test, *linked, "-o", planted], check=True)
        environment = os.environ | ({"ACTPREC_SIMD": "portable"} if "portable" in fault.unit else {})
        done = subprocess.run([planted, *case], env=environment, capture_output=True, text=True, check=False)
    if not WRONG_FIGURE.search(done.stdout + done.stderr):
        return f"{fault.test} did not notice '{fault.faulty}' for '{fault.sound}' in {fault.unit or fault.source}."
    return None


with ThreadPoolExecutor(os.cpu_count()) as pool:
    complaints = list(filter(None, pool.map(complaint, FAULTS)))
print("\n".join(complaints) or f"The tests notice all {len(FAULTS)} planted faults.")
sys.exit(bool(complaints))
