/* A walk through a report's rows, for the writers of data. */
#ifndef ACTPREC_REPORT_WRITE_ROWS_H
#define ACTPREC_REPORT_WRITE_ROWS_H

#include "report/report.h"

/* Start it as {report}. */
struct row_walk {
    const struct report *report;
    size_t source, index, number;
};

/* The next row, with the gate's fields; NULL after the last. The caller frees it. */
json_t *row_walk_next(struct row_walk *walk);

#endif
