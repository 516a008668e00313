/* The text report of a sweep: for each function, a table and then the findings. */
#ifndef ACTPREC_OUTPUT_SWEEP_TEXT_H
#define ACTPREC_OUTPUT_SWEEP_TEXT_H

#include "analysis/sweep/sweep.h"

#include <stdio.h>

void sweep_write_text(FILE *out, const struct sweep *sweep);

#endif
