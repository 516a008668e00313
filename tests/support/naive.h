/* A formula evaluated in MPFR at one high precision, sharing no code with the exact layer. */
#ifndef ACTPREC_TESTS_SUPPORT_NAIVE_H
#define ACTPREC_TESTS_SUPPORT_NAIVE_H

#include "numerics/expr/expr.h"

#include <mpfr.h>

/* At the precision of `result`. NaN if any step that is used leaves the reals or MPFR's range. */
void naive_value(mpfr_ptr result, const struct formula *formula, mpfr_srcptr x);
/* One operation as IEEE 754 has it, infinities and NaN included, rounded to the precision of `result`. Returns whether
 * that lost anything. A conversion or a rounding is the identity. */
bool naive_operation(mpfr_ptr result, enum op op, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr c, mpfr_rnd_t mode);
bool naive_has_rule(enum op op);
/* A formula in x, which must parse. */
struct formula formula_of(const char *text);

#endif
