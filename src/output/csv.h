/* Results as CSV. The columns are the JSON's fields, so the two cannot drift apart. */
#ifndef ACTPREC_OUTPUT_CSV_H
#define ACTPREC_OUTPUT_CSV_H

#include "base/json.h"

/* A line for each object of `rows`. Nested objects become columns such as "ulp.max"; a list becomes one cell. If
 * `unfold` names a field that holds a list of objects, each of those gets a line instead, after its row's texts. */
void csv_write(FILE *out, const json_t *rows, const char *unfold);

#endif
