/* An explanation as text and as JSON. */
#ifndef ACTPREC_EXPLAIN_WORDS_H
#define ACTPREC_EXPLAIN_WORDS_H

#include "report/report.h"
#include "sweep/steps.h"

void explanation_report(struct report *report, const struct sweep *sweep, const struct explanation *explanation);
json_t *explanation_json(const struct explanation *explanation);

#endif
