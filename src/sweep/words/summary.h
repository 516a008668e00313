/* The lines that a hurried reader stops at. */
#ifndef ACTPREC_SWEEP_WORDS_SUMMARY_H
#define ACTPREC_SWEEP_WORDS_SUMMARY_H

#include "report/report.h"
#include "sweep/words/told.h"

/* Adds to the report's summary, and marks the findings that it tells. Returns how many of the sweep's remarks fitted.
 */
size_t summarise_sweep(struct telling *telling, struct report *report);

#endif
