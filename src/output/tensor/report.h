/* A tensor analysis as JSON, as text and as a picture. */
#ifndef ACTPREC_OUTPUT_TENSOR_REPORT_H
#define ACTPREC_OUTPUT_TENSOR_REPORT_H

#include "analysis/tensor/rank.h"
#include "base/json.h"
#include "gate/tensor_gate.h"
#include "output/chart/chart.h"

/* The array of all rows. */
json_t *tensor_json(const struct tensor_analysis *analysis, const struct tensor_verdict *verdict);
void tensor_text(FILE *out, const struct tensor_analysis *analysis, const struct tensor_rankings *rankings,
                 const struct tensor_verdict *verdict);
/* The magnitudes of the worst tensors, against each format's range. */
struct chart tensor_chart(const struct tensor_analysis *analysis, const struct tensor_rankings *rankings,
                          const char *command);

#endif
