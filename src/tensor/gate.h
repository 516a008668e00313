/* Budgets for the rows of a tensor analysis. */
#ifndef ACTPREC_TENSOR_GATE_H
#define ACTPREC_TENSOR_GATE_H

#include "tensor/analysis.h"

/* Those before LIMIT_UNHELD are shares of a tensor's elements, and --fail-on names those before the last. */
enum tensor_limit {
    LIMIT_NONFINITE,
    LIMIT_BROKEN,
    LIMIT_SATURATED,
    LIMIT_LOST,
    LIMIT_UNHELD,
    LIMIT_RELATIVE_ERROR,
    TENSOR_LIMITS
};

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
    char **failures; /* for each row, the budgets that it breaks; NULL if it passes */
    size_t rows, failed;
};

/* A tensor that would pass with no finite element is bad input. Free the verdict on failure too. */
bool tensor_gate_judge(const struct tensor_gate *gate, const struct tensor_analysis *analysis,
                       struct tensor_verdict *verdict, struct error *error);
void tensor_verdict_free(struct tensor_verdict *verdict);

#endif
