#!/bin/sh
# Loosens one condition of each shortcut in a copy of its source, and wants the named test to find a wrong figure.
# Usage: COMPILE=... LIBS=... weaken.sh SCRATCH_FOLDER OBJECT...
set -eu
folder=$1
shift
objects=$*
mkdir -p "$folder"

# A header's copy is compiled before the file that includes it, which is the fourth argument.
# shellcheck disable=SC2086 # the compiler's command and the lists are meant to be split
weaken() {
    test=$1 source=$2 edit=$3
    sed "$edit" "$source" > "$folder/weak.c"
    if cmp -s "$source" "$folder/weak.c"; then
        echo "$source no longer has what '$edit' loosens."
        exit 1
    fi
    [ $# -lt 4 ] || cat "$4" >> "$folder/weak.c"
    $COMPILE -O0 -g0 -w "$folder/weak.c" $objects $LIBS -o "$folder/weak"
    if ! "$folder/weak" "$test" 2>&1 | grep -Eq 'the figures differ|^at .*: y '; then
        echo "$test did not notice '$edit' in $source."
        exit 1
    fi
}

weaken windows_keep_their_bounds src/vector/window.c 's/terms\]) \* safety/terms]) * 0.9/'
weaken flat_runs src/engine/shortcuts.c 's/window_is_monotonic(window) ||/true ||/'
weaken estimated_blocks src/engine/shortcuts.c 's/\.doubt = window.bound/.doubt = -window.bound/'
weaken repeated_binades src/engine/shortcuts.c 's/negligible_tail = 0x1p-54/negligible_tail = 0x1p-24/'
weaken repeated_binades src/emulation/range.c 's/least_size(range) > format->min_normal/least_size(range) > 0/'
weaken absorbed_terms src/emulation/range_rules.c 's|(-format->precision) / 4|(-format->precision) * 0.6|'
weaken cancelled_terms src/emulation/range.c 's/cancels && isfinite(greatest_size(first))/cancels/'
weaken cancelled_terms src/emulation/range.c 's/ && least_size(first) > 0//'
weaken roots_of_squares src/emulation/range.c 's/rounds_to_nearest(step->format.rounding) && is_strictly/is_strictly/'
weaken roots_of_squares src/emulation/range.c 's/ && is_strictly_normal(&step->format, square)//'
weaken mirrored_pairs src/engine/symmetry.c 's/format->rounding != ROUND_UP/true/'
weaken binades_of_a_factor src/engine/worker.c 's/\.degree == 1/.degree != 2/'
export ACTPREC_SIMD=portable
weaken sines_of_large_operands src/vector/loops/sine.h 's/< 0x1p22/< 0x1p30/' src/vector/lanes_portable.c
echo 'Shortcuts with a loosened condition are noticed.'
