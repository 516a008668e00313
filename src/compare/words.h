/* A comparison as text, as JSON and as a picture. */
#ifndef ACTPREC_COMPARE_WORDS_H
#define ACTPREC_COMPARE_WORDS_H

#include "base/json.h"
#include "compare/curves.h"
#include "report/chart/chart.h"
#include "report/report.h"

void comparison_report(struct report *report, const struct comparison *comparison);
struct chart comparison_chart(const struct comparison *comparison, const struct comparison_curves *curves);

#endif
