/* A model's verdicts as a report. */
#ifndef ACTPREC_MODEL_WORDS_REPORT_H
#define ACTPREC_MODEL_WORDS_REPORT_H

#include "model/verdicts.h"
#include "report/report.h"

/* If --fix cost too much precision, that comes before everything else. */
void model_warn_of_fix(const struct model_result *model, struct report *report);

void model_summarise(const struct model_result *model, struct report *report);
void model_add_parts(const struct model_result *model, struct report *report);
void model_add_fields(const struct model_result *model, struct report *report);
struct chart model_chart(const struct model_result *model);
/* As safetensors, each named BLOCK.STAGE. */
void model_witnesses(FILE *out, const struct model_result *model);

#endif
