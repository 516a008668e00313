/* Seeded random formulas and formats. */
#ifndef ACTPREC_TESTS_SUPPORT_RANDOM_FORMULA_H
#define ACTPREC_TESTS_SUPPORT_RANDOM_FORMULA_H

#include "base/text.h"

#include <stdint.h>

/* A formula in the first `inputs` of x, u and v. The caller frees it. */
char *random_formula(uint64_t *seed, int depth, int inputs);
/* The same, with conversions, framework calls and infinities, which only an emulation tells from mathematics. */
char *random_typed_formula(uint64_t *seed, int depth, int inputs);
/* One whose parts have equal leading terms near zero or far from it. */
char *random_cancelling_formula(uint64_t *seed, int depth);
/* One of the names with random modifiers. The caller frees it. */
char *random_format(uint64_t *seed, const char *names);
/* A word of a space-separated list. The caller frees it. */
char *random_word(uint64_t *seed, const char *list);

/* How many times the usual work a property test does: ACTPREC_EFFORT, or 1. */
int effort(void);

#endif
