/* The gates' verdicts for people. */
#ifndef ACTPREC_SWEEP_GATE_TEXT_H
#define ACTPREC_SWEEP_GATE_TEXT_H

#include "report/cases.h"
#include "sweep/gate/gate.h"

enum { VERDICT_COLUMN = 8 };

/* The outcome, the failures, the improvements and the waivers; in detail, a line for each check too. */
void gate_print(FILE *out, const struct gate *gate, enum gate_detail detail);

/* The same without the outcome. */
void gate_print_verdicts(FILE *out, const struct gate *gate, enum gate_detail detail);

#endif
