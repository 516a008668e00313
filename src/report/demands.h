/* The one reader of --fail-on. Each command gives it a table of what may be named. */
#ifndef ACTPREC_REPORT_DEMANDS_H
#define ACTPREC_REPORT_DEMANDS_H

#include "base/error.h"

#include <stddef.h>

enum criterion_number {
    TAKES_NO_NUMBER,
    MAY_TAKE_SHARE, /* NAME:P, for a share or chance that may not be exceeded */
    NEEDS_FLOOR,    /* NAME:K, for a figure that may not fall below K */
};

struct criterion {
    const char *name;
    enum criterion_number number;
};

/* What --fail-on asks of one criterion. */
struct demand {
    bool bare;    /* it was named without a number */
    double limit; /* the strictest number that it was given; NaN if none */
};

/* Fills in a demand for each criterion. The text may be NULL. */
bool demands_parse(const char *text, const struct criterion *criteria, size_t count, struct demand *demands,
                   struct error *error);

#endif
