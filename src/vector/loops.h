/* All the vector loops, for each lanes_*.c file to compile for its instruction set. */
#ifndef ACTPREC_VECTOR_LOOPS_H
#define ACTPREC_VECTOR_LOOPS_H

#include "vector/loops/approximate.h"
#include "vector/loops/arrays.h"
#include "vector/loops/cells.h"
#include "vector/loops/estimate.h"
#include "vector/loops/measure.h"
#include "vector/loops/operate.h"
#include "vector/loops/round.h"
#include "vector/loops/sine.h"

#define EVERY_LOOP                                                                                                     \
    .ramp = ramp, .ramp_floats = ramp_floats, .widen = widen, .extent = extent, .leading_within = leading_within,      \
    .dot = dot, .round = round_lanes, .operations = operation_loops, .approximate = approximate,                       \
    .evaluate_rounded = evaluate_rounded, .sine_rounded = sine_rounded, .evaluate_cells = evaluate_cells,              \
    .measure = measure, .estimate = estimate

#endif
