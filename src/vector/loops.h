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

#define EVERY_LOOP                                                                                                     \
    ramp, extent, leading_within, dot, round_lanes, operation_loops, approximate, evaluate_rounded, evaluate_cells, measure, estimate

#endif
