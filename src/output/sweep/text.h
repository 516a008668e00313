/* The text report of a sweep: its summary, and then for each function a table and the findings. */
#ifndef ACTPREC_OUTPUT_SWEEP_TEXT_H
#define ACTPREC_OUTPUT_SWEEP_TEXT_H

#include "output/sweep/report.h"

#include <stdio.h>

enum listing { LIST_WORST, LIST_ALL };

void sweep_write_text(FILE *out, const struct sweep_report *report, enum listing listing);

#endif
