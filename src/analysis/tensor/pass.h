/* Streams one tensor at a time through an analysis's storages, on all its threads. */
#ifndef ACTPREC_ANALYSIS_TENSOR_PASS_H
#define ACTPREC_ANALYSIS_TENSOR_PASS_H

#include "analysis/tensor/analysis.h"

struct tensor_pass;

struct tensor_pass *tensor_pass_new(const struct tensor_analysis *analysis);
void tensor_pass_free(struct tensor_pass *pass);

/* How far running the tensor advances the analysis's progress. */
uint64_t tensor_pass_work(const struct tensor_pass *pass, const struct tensor *tensor);
/* Fills in the figures of a result that has none yet. */
bool tensor_pass_run(struct tensor_pass *pass, const struct tensor *tensor, struct tensor_result *result,
                     struct error *error);

#endif
