/* The argument is counted in steps of pi/STEPS, modulo a period, by the method of Payne and Hanek. With S and D the
 * sine and its slope at the nearest whole step, and f the rest, which is an angle d,
 *
 *     sin = S + D f + S (cos d - 1) + D f (sin(d)/d - 1).
 *
 * The first two terms are computed on short heads, exactly. The others are below 2^-17, so their roundings are small.
 */
#include "reference/ball/sine.h"

#include "exact/doubles.h"

#include <math.h>
#include <pthread.h>

enum {
    STEPS = 1024,
    LARGEST_EXPONENT = 400,
    TABLE_PRECISION = 640,
    /* A head's 25 bits times a part's 28 are exact. */
    PARTS = 3,
    FIRST_PART_BITS = 17, /* after the point; 11 are before it */
    PART_BITS = 28,
};

static const double step_angle = 0x1.921fb54442d18p1 / STEPS, steps_per_radian = STEPS / 0x1.921fb54442d18p1;

struct short_head {
    double head, tail;
};

static struct {
    /* By a head's exponent: STEPS/pi, less the leading bits that would only count whole periods. */
    double parts[LARGEST_EXPONENT - SINE_LEAST_EXPONENT + 1][PARTS];
    struct {
        struct short_head sine, slope;
    } at[STEPS];
} tables;

/* Takes a multiple of 2^-bits out of the number. */
static double take_leading(mpfr_ptr number, int bits)
{
    MPFR_DECL_INIT(leading, TABLE_PRECISION);
    mpfr_mul_2si(leading, number, bits, MPFR_RNDN);
    mpfr_floor(leading, leading);
    mpfr_div_2si(leading, leading, bits, MPFR_RNDN);
    mpfr_sub(number, number, leading, MPFR_RNDN);
    return mpfr_get_d(leading, MPFR_RNDN);
}

static struct short_head short_head_of(mpfr_ptr number)
{
    MPFR_DECL_INIT(head, GRID_BITS);
    mpfr_set(head, number, MPFR_RNDN);
    mpfr_sub(number, number, head, MPFR_RNDN);
    return (struct short_head){mpfr_get_d(head, MPFR_RNDN), mpfr_get_d(number, MPFR_RNDN)};
}

static void make_tables(void)
{
    MPFR_DECL_INIT(step, TABLE_PRECISION);
    MPFR_DECL_INIT(number, TABLE_PRECISION);
    MPFR_DECL_INIT(sine, 128);
    MPFR_DECL_INIT(slope, 128);
    mpfr_const_pi(step, MPFR_RNDN);
    mpfr_div_ui(step, step, STEPS, MPFR_RNDN);
    for (int exponent = SINE_LEAST_EXPONENT; exponent <= LARGEST_EXPONENT; exponent++) {
        const int last_place = exponent + 1 - GRID_BITS;
        double *const parts = tables.parts[exponent - SINE_LEAST_EXPONENT];
        mpfr_d_div(number, power_of_two(last_place), step, MPFR_RNDN);
        take_leading(number, -exponent_of(2 * STEPS));
        parts[0] = ldexp(take_leading(number, FIRST_PART_BITS), -last_place);
        parts[1] = ldexp(take_leading(number, FIRST_PART_BITS + PART_BITS), -last_place);
        parts[2] = ldexp(mpfr_get_d(number, MPFR_RNDN), -last_place);
    }
    for (unsigned long k = 0; k < STEPS; k++) {
        mpfr_mul_ui(number, step, k, MPFR_RNDN);
        mpfr_sin_cos(sine, slope, number, MPFR_RNDN);
        mpfr_mul(slope, slope, step, MPFR_RNDN);
        tables.at[k].sine = short_head_of(sine);
        tables.at[k].slope = short_head_of(slope);
    }
}

static struct ball sine_of(struct ball a, int extra_steps)
{
    const int exponent = exponent_of(a.head);
    const double tail_steps = (a.lo + a.hi) * (0.5 * steps_per_radian);
    if (exponent < SINE_LEAST_EXPONENT || exponent > LARGEST_EXPONENT || !(fabs(tail_steps) < 0x1p40))
        return (struct ball){.head = NAN};
    const double *const parts = tables.parts[exponent - SINE_LEAST_EXPONENT];
    const double first = a.head * parts[0], second = a.head * parts[1];
    const double whole = nearest_multiple_of(1, first + second), whole_in_tail = nearest_multiple_of(1, tail_steps);
    const double exact = (first - whole) + second, inexact = a.head * parts[2] + (tail_steps - whole_in_tail);
    const uint64_t step = (uint64_t)((int64_t)(whole + whole_in_tail) + extra_steps);
    const struct short_head s = tables.at[step % STEPS].sine, d = tables.at[step % STEPS].slope;

    const double f = exact + inexact, f_head = nearest_multiple_of(power_of_two(-GRID_BITS), exact);
    const double w = (f * step_angle) * (f * step_angle);
    const double even = (s.head + s.tail) * (w * (-1.0 / 2 + w * (1.0 / 24 - w * (1.0 / 720))));
    const double odd = (d.head + d.tail) * f * (w * (-1.0 / 6 + w * (1.0 / 120 - w * (1.0 / 5040))));
    const double rise = d.head * f_head, main = s.head + rise, lost = rise - (main - s.head);
    const double small_rise = d.head * ((exact - f_head) + inexact), tail_rise = d.tail * f;
    const double tail = ((lost + s.tail) + (small_rise + tail_rise)) + (even + odd);

    const double terms = fabs(lost) + fabs(s.tail) + fabs(small_rise) + fabs(tail_rise) + fabs(even) + fabs(odd);
    const double off_in_steps = 0x1p-70 + 0x1p-50 * (fabs(tail_steps) + fabs(inexact));
    const double bound = (0x1p-48 * terms + off_in_steps * step_angle + (a.hi - a.lo) * 0.501) * BALL_BOUND_FACTOR;
    const double sign = step / STEPS % 2 ? -1 : 1;
    return (struct ball){sign * main, sign * tail - bound, sign * tail + bound};
}

void sine_of_lanes(enum op sin_or_cos, const struct ball_strip *a, lane_set lanes, struct ball_strip *out)
{
    static pthread_once_t made = PTHREAD_ONCE_INIT;
    pthread_once(&made, make_tables);
    while (lanes) {
        const size_t i = take_lane(&lanes);
        strip_set(out, i, sine_of(strip_lane(a, i), sin_or_cos == OP_COS ? STEPS / 2 : 0));
    }
}
