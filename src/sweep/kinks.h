/* Finds the inputs that lie exactly where a gradient jumps. */
#ifndef ACTPREC_SWEEP_KINKS_H
#define ACTPREC_SWEEP_KINKS_H

#include "sweep/row.h"

/* For a row of one input. */
void row_find_kinks(struct row *row, struct evaluator *evaluator);

#endif
