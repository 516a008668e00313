/* Results as CSV. The columns are the JSON's fields, so the two cannot drift apart. */
#ifndef ACTPREC_REPORT_CSV_H
#define ACTPREC_REPORT_CSV_H

#include "base/json.h"

struct csv_layout {
    /* If this field holds a list of objects, each of those gets a line, after its row's texts. Or NULL. */
    const char *unfold;
    /* Fields that the first release lacked, space-separated. Their columns go last, since scripts count columns. */
    const char *added_fields;
};

/* A line for each object of `rows`. Nested objects become columns such as "ulp.max"; a list becomes one cell. */
void csv_write(FILE *out, const json_t *rows, struct csv_layout layout);

#endif
