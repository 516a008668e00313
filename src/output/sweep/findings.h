/* What a sweep's rows come to, in plain sentences. The text report and the HTML page both print these. */
#ifndef ACTPREC_OUTPUT_SWEEP_FINDINGS_H
#define ACTPREC_OUTPUT_SWEEP_FINDINGS_H

#include "analysis/sweep/sweep.h"

/* Worst first. */
enum severity { SEVERITY_FAULT, SEVERITY_LIMIT, SEVERITY_NOTE };

enum blame { BLAME_FORMULA, BLAME_FORMAT };

struct finding {
    enum severity severity;
    enum blame blame;
    const char *label; /* "Overflow", "Zeros" */
    char *scope;       /* the rows that it is about: "e4m3", "bf16 gradient, every step in bf16" */
    char *text;        /* lines; one that starts with "$ " is a command to run */
    double rank;       /* larger is worse, within a severity */
};

struct findings {
    struct finding *items;
    size_t count;
};

/* For the rows of one function: those that the formula is to blame for, then the formats' limits, each worst first. */
struct findings findings_for(const struct sweep *sweep, const struct function *function);
void findings_free(struct findings *findings);

#endif
