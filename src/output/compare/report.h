/* A comparison as text, as JSON and as a picture. */
#ifndef ACTPREC_OUTPUT_COMPARE_REPORT_H
#define ACTPREC_OUTPUT_COMPARE_REPORT_H

#include "analysis/compare/compare.h"
#include "base/json.h"

void comparison_print(FILE *out, const struct comparison *comparison);
/* An array of one row. */
json_t *comparison_json(const struct comparison *comparison);
bool comparison_plot(const struct comparison *comparison, const char *command, const char *path, struct error *error);

#endif
