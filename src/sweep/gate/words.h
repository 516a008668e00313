/* The verdicts of the sweeps' gate as a report's cases. */
#ifndef ACTPREC_SWEEP_GATE_WORDS_H
#define ACTPREC_SWEEP_GATE_WORDS_H

#include "report/report.h"
#include "sweep/gate/gate.h"

/* Adds each check's rows, and a case for each. */
void gate_report_rows(const struct sweep_gate *gate, struct report *report);
/* After every case that has a row: adds the rows that only the baseline has, the waivers, and what --update did. */
void gate_report_rest(const struct sweep_gate *gate, struct report *report);

#endif
