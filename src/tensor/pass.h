/* Streams one tensor at a time through an analysis's storages, on all its threads. */
#ifndef ACTPREC_TENSOR_PASS_H
#define ACTPREC_TENSOR_PASS_H

#include "tensor/operands.h"

struct tensor_pass;

/* It fails for a --scale-rule that does not parse. Free the pass on failure too. */
bool tensor_pass_new(const struct tensor_analysis *analysis, struct tensor_pass **pass, struct error *error);
void tensor_pass_free(struct tensor_pass *pass);

/* Fills in the figures of a result that has none yet. Each element advances the analysis's progress by 1. */
bool tensor_pass_run(struct tensor_pass *pass, const struct operands *operands, struct tensor_result *result,
                     struct error *error);

#endif
