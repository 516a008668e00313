/* A comparison as text, as JSON and as a picture. */
#ifndef ACTPREC_OUTPUT_COMPARE_REPORT_H
#define ACTPREC_OUTPUT_COMPARE_REPORT_H

#include "analysis/compare/curves.h"
#include "base/json.h"
#include "output/chart/chart.h"

void comparison_print(FILE *out, const struct comparison *comparison);
json_t *comparison_document(const struct comparison *comparison);
struct chart comparison_chart(const struct comparison *comparison, const struct comparison_curves *curves,
                              const char *command);

#endif
