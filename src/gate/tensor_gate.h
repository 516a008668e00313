/* Budgets for the rows of a tensor analysis. */
#ifndef ACTPREC_GATE_TENSOR_GATE_H
#define ACTPREC_GATE_TENSOR_GATE_H

#include "analysis/tensor/analysis.h"

/* The first three are shares of a tensor's elements. */
enum tensor_limit { LIMIT_SATURATED, LIMIT_LOST, LIMIT_NONFINITE, LIMIT_RELATIVE_ERROR, TENSOR_LIMITS };

struct tensor_gate {
    bool active;
    bool limited[TENSOR_LIMITS];
    double most[TENSOR_LIMITS];
};

/* Takes the texts of --fail-on and --max-relative-error; either may be NULL. */
bool tensor_gate_parse(const char *fail_on, const char *max_relative_error, struct tensor_gate *gate,
                       struct error *error);

struct tensor_verdict {
    bool active;
    bool *passed;          /* for each row: each result and storage, nested in that order */
    struct words failures; /* a sentence for each budget that a row breaks */
};

struct tensor_verdict tensor_gate_judge(const struct tensor_gate *gate, const struct tensor_analysis *analysis);
void tensor_verdict_free(struct tensor_verdict *verdict);

#endif
