/* The rounded sine and cosine of lanes that pass through too many periods for polynomial pieces. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_SINE_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_SINE_H

#include "numerics/vector/loops/round.h"

/* a - turns*pi, to 2^-52 of itself plus 2^-90, for a float a and 2*turns a whole number below 2^22. The first two parts
 * of pi have 30 bits, so their products are exact, as is the first difference wherever it cancels. */
INLINE vec less_half_turns(vec a, vec turns)
{
    return ((a - turns * 0x1.921fb54p+1) - turns * 0x1.10b46118p-29) - turns * 0x1.313198a2e037p-60;
}

/* Taylor's series, to 2^-48 of the result for |a| up to a little over pi/2. */
INLINE vec sine_near_zero(vec a)
{
    static const double inverse_factorials[] = {1,
                                                -1 / 6.0,
                                                1 / 120.0,
                                                -1 / 5040.0,
                                                1 / 362880.0,
                                                -1 / 39916800.0,
                                                1 / 6227020800.0,
                                                -1 / 1307674368000.0,
                                                1 / 355687428096000.0,
                                                -1 / 121645100408832000.0};
    return a * polynomial(inverse_factorials, sizeof inverse_factorials / sizeof *inverse_factorials, a * a);
}

/* With k whole, sin(a) = (-1)^k sin(a - k pi) and cos(a) = (-1)^k sin(a - (k - 1/2) pi). */
static bool sine_rounded(bool cosine, const struct rounder *rounder, const double *in, double *out, size_t n)
{
    const double phase = cosine ? 0.5 : 0;
    bits certain = ~(bits){0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const vec a = load(in + i), k = nearest_multiple(a * M_1_PI + phase, splat(1));
        const vec size = sine_near_zero(less_half_turns(a, k - phase));
        const vec v = pick(nearest_multiple(k, splat(2)) == k, size, -size);
        const bits clear = magnitude(v - rounded_to_bits(v, GRID_BITS)) > magnitude(v) * 0x1p-46 + 0x1p-88;
        certain &= (clear & (magnitude(a) < 0x1p22)) | (lane_numbers() >= (double)(n - i));
        store(out + i, v);
    }
    round_lanes(rounder, out, out, n);
    return all_true(certain);
}

#endif
