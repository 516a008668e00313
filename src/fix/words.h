/* A repair's report. */
#ifndef ACTPREC_FIX_WORDS_H
#define ACTPREC_FIX_WORDS_H

#include "fix/outcome.h"
#include "report/report.h"

/* Its summary, findings, rows and gate. `in_fp32` is the same fix with fp32 arithmetic, if that was tried. */
void fix_conclude(struct report *report, const struct fix *fix, const struct fix *in_fp32);
/* The formulas, with what changed and the figures. */
void fix_describe(struct report *report, const struct fix *fix);

#endif
