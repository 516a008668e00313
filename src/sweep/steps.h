/* One input, followed through each operation of a row's formula. */
#ifndef ACTPREC_SWEEP_STEPS_H
#define ACTPREC_SWEEP_STEPS_H

#include "numerics/expr/types.h"
#include "sweep/sweep.h"

enum cause {
    CAUSE_NONE, /* every step is exact */
    CAUSE_OVERFLOW,
    CAUSE_UNDERFLOW,
    CAUSE_CANCELLATION,
    CAUSE_INVALID,
    CAUSE_ROUNDING,
    CAUSE_FORMULA, /* the code computes another function, and no step is to blame */
    CAUSE_COUNT
};

extern const char *const cause_names[CAUSE_COUNT];

enum { STEP_TEXT_WIDTH = 40 };

struct explained_step {
    const char *op;       /* a symbol, a function's name, a format's name, or "constant" */
    const char *function; /* the catalogue's name, if this is a framework's operation; else NULL */
    bool approximate;
    char *text;                  /* the part of the formula that it computes; #N is step N, from 1 */
    const struct format *format; /* that it is rounded to */
    double operand[MAX_OPERANDS];
    int operand_count;
    double unrounded, value; /* the operation on those operands, before and after rounding */
    double exact;            /* had nothing before it been rounded either; NaN if there is no such value */
    double relative_error;   /* of `value` against that */
    bool feeds_result;       /* false in a branch that is not taken */
};

struct explanation {
    const struct row_spec *spec;
    struct program program;
    double input[INPUT_COUNT], computed;
    double unrounded; /* the formula with no rounding at all; NaN if it has no value */
    struct formula_traits traits;
    struct exact_result exact;
    struct classification classified;
    struct explained_step *steps;
    size_t count;
    const struct explained_step *culprit; /* NULL if no step is to blame */
    enum cause cause;
};

void explain_input(const struct sweep *sweep, const struct row_spec *spec, const double input[INPUT_COUNT],
                   struct explanation *explanation);
void explanation_free(struct explanation *explanation);

#endif
