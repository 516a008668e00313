/* The writers of a model's report. */
#ifndef ACTPREC_MODEL_WORDS_REPORT_H
#define ACTPREC_MODEL_WORDS_REPORT_H

#include "model/gate.h"
#include "report/cases.h"
#include "report/chart/chart.h"
#include "report/findings.h"

struct summary model_summary(const struct model_report *report);
/* With `all`, every row is listed, and otherwise as many of the blocks at risk as fit a screen. */
void model_text(FILE *out, const struct model_report *report, struct model_gate gate, bool all);
json_t *model_json(const struct model_report *report, struct model_gate gate);
struct chart model_chart(const struct model_report *report, const char *command);
/* A case for each block and format. */
struct gate_cases model_gate_cases(const struct model_report *report, struct model_gate gate);
void model_gate_text(FILE *out, const struct model_report *report, struct model_gate gate);
/* As safetensors, each named BLOCK.STAGE. */
void model_witnesses(FILE *out, const struct model_report *report);

#endif
