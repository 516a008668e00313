/* A comparison as text, as JSON and as a picture. */
#ifndef ACTPREC_COMPARE_WORDS_H
#define ACTPREC_COMPARE_WORDS_H

#include "base/json.h"
#include "compare/curves.h"
#include "report/chart/chart.h"

void comparison_print(FILE *out, const struct comparison *comparison);
json_t *comparison_document(const struct comparison *comparison);
struct chart comparison_chart(const struct comparison *comparison, const struct comparison_curves *curves,
                              const char *command);

#endif
