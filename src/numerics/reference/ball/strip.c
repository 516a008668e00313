#include "numerics/reference/ball/strip.h"

#include <float.h>
#include <math.h>

extern const struct strip_loops strip_loops_portable, strip_loops_avx2, strip_loops_avx512;

const struct strip_loops *strip_loops_for(const struct lanes *lanes)
{
    static const struct strip_loops *const loops[INSTRUCTION_SETS] = {
        [SET_PORTABLE] = &strip_loops_portable, [SET_AVX2] = &strip_loops_avx2, [SET_AVX512] = &strip_loops_avx512};
    return loops[lanes->set];
}

struct ball ball_of_enclosure(const struct domain *domain, struct enclosure value)
{
    const interval range = enclosure_range(domain, value);
    struct ball ball = {0};
    if (interval_bottom(range) > -PROXY_EXPONENT && interval_top(range) < PROXY_EXPONENT &&
        interval_is_narrow(domain->arena, range, GRID_BITS)) {
        MPFR_DECL_INIT(nearest, GRID_BITS);
        mpfr_set(nearest, range->lo.value, MPFR_RNDN);
        ball.head = mpfr_get_d(nearest, MPFR_RNDN);
    }
    const interval tail =
        enclosure_range(domain, enclosure_subtract(domain, value, enclosure_of_double(domain, ball.head)));
    const unsigned signs = interval_signs(tail);
    const double beyond_zero = signs & MAY_BE_ZERO && signs != MAY_BE_ZERO ? DBL_MIN : 0; /* the ball's ends are open */
    ball.lo = mpfr_get_d(tail->lo.value, MPFR_RNDD) - beyond_zero;
    ball.hi = mpfr_get_d(tail->hi.value, MPFR_RNDU) + beyond_zero;
    return ball;
}

void strip_fill(const struct strip_loops *loops, struct ball_strip *strip, struct ball ball)
{
    for (size_t i = 0; i < LANE_GROUP; i++)
        strip_set(strip, i, ball);
    loops->settle(strip, LANE_GROUP);
    for (size_t i = LANE_GROUP; i < STRIP; i++)
        strip_set(strip, i, strip_lane(strip, 0));
}
