/* A row's results one input at a time, for `actprec table`. */
#ifndef ACTPREC_SWEEP_ENGINE_EACH_INPUT_H
#define ACTPREC_SWEEP_ENGINE_EACH_INPUT_H

#include "sweep/sweep.h"

struct input_result {
    double x, y;
    struct classification classified;
};

/* Returns false to stop. */
typedef bool input_visitor(void *context, const struct input_result *result);

/* In increasing order of x. */
bool row_each_input(const struct row_spec *spec, const struct run_options *options, input_visitor *visit, void *context,
                    struct error *error);

#endif
