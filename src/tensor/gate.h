/* Budgets for the rows of a tensor analysis. */
#ifndef ACTPREC_TENSOR_GATE_H
#define ACTPREC_TENSOR_GATE_H

#include "options/arguments.h"
#include "report/demands.h"
#include "tensor/words/report.h"

enum tensor_criterion {
    TENSOR_NONFINITE,
    TENSOR_BROKEN,
    TENSOR_SATURATED,
    TENSOR_LOST,
    TENSOR_UNHELD,
    TENSOR_HEADROOM,
    TENSOR_CRITERIA
};

struct tensor_gate {
    struct demand demands[TENSOR_CRITERIA];
    double max_relative_error; /* NaN for none */
};

bool tensor_gate_parse(const struct arguments *arguments, struct tensor_gate *gate, struct error *error);
/* Adds a case for each row. A tensor that would pass with nothing to judge is bad input. */
bool tensor_gate_judge(const struct tensor_gate *gate, const struct tensor_study *study, struct report *report,
                       struct error *error);

#endif
