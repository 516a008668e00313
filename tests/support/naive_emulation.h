/* A formula emulated node by node, straight from the manual's rules. It shares only format_round with the compiler and
 * the engines. */
#ifndef ACTPREC_TESTS_SUPPORT_NAIVE_EMULATION_H
#define ACTPREC_TESTS_SUPPORT_NAIVE_EMULATION_H

#include "numerics/expr/expr.h"

struct naive_arithmetic {
    struct format in, out;
    struct format working, stored; /* of untyped values */
};

double naive_emulate(const struct formula *formula, const struct naive_arithmetic *arithmetic, double x);

#endif
