/* The text report of a sweep: its summary, and then for each function a table and the findings. */
#ifndef ACTPREC_SWEEP_WORDS_TEXT_H
#define ACTPREC_SWEEP_WORDS_TEXT_H

#include "sweep/words/report.h"

#include <stdio.h>

enum listing { LIST_WORST, LIST_ALL };

void sweep_write_text(FILE *out, const struct sweep_report *report, enum listing listing);

#endif
