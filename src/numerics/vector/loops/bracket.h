/* Arithmetic in fp64 on brackets. Rounding keeps the order of exact results, so the hardware's own results at the
 * corners hold every other. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_BRACKET_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_BRACKET_H

#include "numerics/vector/loops/operate.h"

INLINE vec at_corner(enum op op, vec a, vec b)
{
    return op == OP_ADD   ? a + b
           : op == OP_SUB ? a - b
           : op == OP_MUL ? a * b
           : op == OP_DIV ? a / b
           : op == OP_NEG ? -a
                          : a;
}

INLINE void bracket_with(enum op op, const double *const ends[4], double *low, double *high, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH) {
        const vec a_low = load(ends[0] + i), a_high = load(ends[1] + i), b_low = load(ends[2] + i),
                  b_high = load(ends[3] + i);
        const vec p = at_corner(op, a_low, b_low), q = at_corner(op, a_low, b_high), r = at_corner(op, a_high, b_low),
                  s = at_corner(op, a_high, b_high);
        const vec least = minimum(minimum(p, q), minimum(r, s)), most = maximum(maximum(p, q), maximum(r, s));
        /* Between its corners there may be a pole, or zero times infinity. */
        bits unknown = (least == -INFINITY) & (most == INFINITY);
        if (op == OP_DIV)
            unknown |= ((bits)b_low ^ (bits)b_high) < 0;
        store(low + i, pick(unknown, splat(NAN), least));
        store(high + i, most);
    }
}

static bool bracket(enum op op, const double *const ends[4], double *low, double *high, size_t n)
{
    if (op == OP_ADD)
        bracket_with(OP_ADD, ends, low, high, n);
    else if (op == OP_SUB)
        bracket_with(OP_SUB, ends, low, high, n);
    else if (op == OP_MUL)
        bracket_with(OP_MUL, ends, low, high, n);
    else if (op == OP_DIV || op == OP_NEG || op == OP_CAST)
        bracket_with(op, ends, low, high, n);
    else
        return false;
    return true;
}

#endif
