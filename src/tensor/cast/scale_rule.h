/* --scale-rule: a user's formula for a block's multiplier, in fp32 arithmetic. */
#ifndef ACTPREC_TENSOR_CAST_SCALE_RULE_H
#define ACTPREC_TENSOR_CAST_SCALE_RULE_H

#include "numerics/emulation/emulator.h"

/* `max` is the format's largest value. Free the program on failure too. */
bool scale_rule_compile(const char *text, double max, struct piece_caches *caches, struct program *program,
                        struct error *error);
/* An emulator of the program that is ready for any largest magnitude. It belongs to one thread. */
struct emulator *scale_rule_emulator(const struct program *program);
/* Replaces each largest magnitude by its multiplier. */
void scale_rule_apply(struct emulator *emulator, float *amaxes, size_t n);

#endif
