/* The range of an emulated step, from the ranges of its operands. */
#ifndef ACTPREC_EMULATION_RANGE_H
#define ACTPREC_EMULATION_RANGE_H

#include "emulation/operation.h"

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
/* Whether the step would be a constant if both its operands were one value from the range, as a - a is; and which. */
bool range_cancels(const struct step *step, const struct range *operand);
struct range range_cancelled(struct operation *operation, struct scratch *scratch, const struct range *operand);
/* `input_precision` is that of the ranging input. */
struct range range_of(struct operation *operation, struct scratch *scratch,
                      const struct range *const operand[MAX_OPERANDS], int input_precision);

#endif
