/* All the vector loops, for each lanes_*.c file to compile for its instruction set. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_H

#include "numerics/vector/loops/approximate.h"
#include "numerics/vector/loops/arrays.h"
#include "numerics/vector/loops/bracket.h"
#include "numerics/vector/loops/cells.h"
#include "numerics/vector/loops/estimate.h"
#include "numerics/vector/loops/measure.h"
#include "numerics/vector/loops/operate.h"
#include "numerics/vector/loops/round.h"
#include "numerics/vector/loops/sine.h"

#define EVERY_LOOP                                                                                                     \
    .ramp = ramp, .ramp_floats = ramp_floats, .widen = widen, .extent = extent, .float_extent = float_extent,          \
    .leading_within = leading_within, .dot = dot, .round = round_lanes, .operations = operation_loops,                 \
    .approximate = approximate, .evaluate_rounded = evaluate_rounded, .sine_rounded = sine_rounded,                    \
    .evaluate_cells = evaluate_cells, .bracket = bracket, .measure = measure, .estimate = estimate

#endif
