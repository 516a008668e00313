/* A formula evaluated in MPFR at one high precision, sharing no code with the exact layer. */
#ifndef ACTPREC_TESTS_SUPPORT_NAIVE_H
#define ACTPREC_TESTS_SUPPORT_NAIVE_H

#include "expr/expr.h"

#include <mpfr.h>

/* At the precision of `result`. NaN if any step that is used leaves the reals or MPFR's range. */
void naive_value(mpfr_ptr result, const struct formula *formula, mpfr_srcptr x);
/* A formula in x, which must parse. */
struct formula formula_of(const char *text);

#endif
