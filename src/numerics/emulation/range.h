/* The range of an emulated step, from the ranges of its operands. */
#ifndef ACTPREC_NUMERICS_EMULATION_RANGE_H
#define ACTPREC_NUMERICS_EMULATION_RANGE_H

#include "numerics/emulation/operation.h"

/* Every value lies from lo to hi, where -0 is below +0. */
struct range {
    double lo, hi; /* both NaN if every value is NaN, or if `unknown` */
    bool unknown;
    double degree; /* twice the ranging input, if in range too, gives exactly 2^degree times the value; NaN if not */
    double slope;  /* every value is exactly this times the ranging input; 0 if not */
};

enum { NO_CHOICE = -1 };

bool range_is_constant(const struct range *range);
/* Whether anything is known of how the operation maps ranges. */
bool range_has_rule(enum op op);
/* The operand that the step always passes on unchanged, or NO_CHOICE. */
int range_choice(const struct operation *operation, const struct range *const operand[MAX_OPERANDS]);
/* Whether the step is a constant, as a - a is, if its second operand is always `ratio` times the first; and which. */
bool range_cancels(const struct step *step, const struct range *first, double ratio);
struct range range_cancelled(struct operation *operation, struct scratch *scratch, const struct range *first,
                             double ratio);
/* For the square root of a square, both rounded to the step's format, which holds the base. */
double slope_of_root(const struct step *step, const struct range *square, const struct range *base);
/* `input_precision` is that of the ranging input. */
struct range range_of(struct operation *operation, struct scratch *scratch,
                      const struct range *const operand[MAX_OPERANDS], int input_precision);

#endif
