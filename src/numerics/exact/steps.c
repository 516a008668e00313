/* The functions that round: to an integer, or to a format. */
#include "numerics/exact/functions.h"

#include <math.h>

/* An open end steps inward by a quarter of its last place, which passes no integer or half that matters. */
static void round_end(struct arena *arena, mpfr_ptr out, const struct bound *end, bool lower, enum op op)
{
    arena_real(arena, out, arena->precision + 2);
    mpfr_set(out, end->value, MPFR_RNDN);
    if (end->open)
        lower ? mpfr_nextabove(out) : mpfr_nextbelow(out);
    const bool just_below_zero = mpfr_zero_p(out) && mpfr_sgn(end->value) < 0;
    mpfr_rint(out, just_below_zero ? end->value : out, op == OP_FLOOR ? MPFR_RNDD : MPFR_RNDN);
}

enum value_status enclose_step(const struct domain *domain, enum op op, const struct format *format, struct enclosure a,
                               struct enclosure *result)
{
    const interval range = enclosure_range(domain, a);
    if (op == OP_CAST) {
        const double lo = interval_proxy_lo(range), hi = interval_proxy_hi(range);
        const double value = format_round(format, lo), other = format_round(format, hi);
        if (!isfinite(value) && !isfinite(other) && (lo < 0) == (hi < 0))
            return VALUE_UNDEFINED;
        if (value != other)
            return VALUE_UNKNOWN;
        *result = enclosure_of_double(domain, value);
        return VALUE_KNOWN;
    }
    mpfr_t lo, hi;
    round_end(domain->arena, lo, &range->lo, true, op);
    round_end(domain->arena, hi, &range->hi, false, op);
    if (!mpfr_equal_p(lo, hi))
        return VALUE_UNKNOWN;
    struct bound value = {.open = false};
    value.value[0] = lo[0];
    *result = enclosure_of_interval(interval_end(domain->arena, &value));
    return VALUE_KNOWN;
}
