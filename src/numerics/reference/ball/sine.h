/* The sine of a ball of any size, for loops.h. The argument is reduced modulo a period by the method of Payne and
 * Hanek. With S and D the sine and its slope at the nearest whole step, and f the rest, which is an angle d,
 *
 *     sin = S + D f + S (cos d - 1) + D f (sin(d)/d - 1).
 *
 * The first two terms are computed on short heads, exactly. The others are below 2^-17, so their roundings are small.
 */
#ifndef ACTPREC_NUMERICS_REFERENCE_BALL_SINE_H
#define ACTPREC_NUMERICS_REFERENCE_BALL_SINE_H

#include "base/memory.h"
#include "base/number.h"
#include "numerics/reference/ball/arithmetic.h"
#include "numerics/reference/ball/sine_tables.h"

static const double step_angle = 0x1.921fb54442d18p1 / (double)SINE_STEPS,
                    steps_per_radian = (double)SINE_STEPS / 0x1.921fb54442d18p1;
/* Adding it rounds a value below 2^51 to an integer, which is then in the sum's last bits. */
static const double integer_shift = 0x1.8p52;

/* An angle in steps. */
struct reduced {
    vec shifted_whole;  /* the whole steps, plus integer_shift */
    vec exact, inexact; /* the rest is their sum */
    vec error;          /* in radians */
};

INLINE struct reduced reduced_angle(struct balls a, const vec parts[SINE_PARTS])
{
    const vec first = a.head * parts[0], second = a.head * parts[1];
    const vec in_tail = (a.tail.lo + a.tail.hi) * (0.5 * steps_per_radian);
    const vec whole = ((first + second) + integer_shift) - integer_shift;
    const vec shifted_in_tail = in_tail + integer_shift;
    const vec inexact = a.head * parts[2] + (in_tail - (shifted_in_tail - integer_shift));
    const bits known = (magnitude(a.head) >= power_of_two(SINE_LEAST_EXPONENT)) & (magnitude(in_tail) < 0x1p40);
    const vec off_in_steps = 0x1p-70 + 0x1p-50 * (magnitude(in_tail) + magnitude(inexact));
    return (struct reduced){shifted_in_tail + whole, nan_unless(known, (first - whole) + second), inexact,
                            off_in_steps * step_angle + (a.tail.hi - a.tail.lo) * 0.501};
}

INLINE struct balls sine_of_reduced(struct reduced angle, vec s_head, vec s_tail, vec d_head, vec d_tail)
{
    const double grid_shift = integer_shift * power_of_two(-GRID_BITS);
    const vec f = angle.exact + angle.inexact, f_head = (angle.exact + grid_shift) - grid_shift;
    const vec w = (f * step_angle) * (f * step_angle);
    const vec even = (s_head + s_tail) * (w * (-1.0 / 2 + w * (1.0 / 24 - w * (1.0 / 720))));
    const vec odd = (d_head + d_tail) * f * (w * (-1.0 / 6 + w * (1.0 / 120 - w * (1.0 / 5040))));
    const vec rise = d_head * f_head, main = s_head + rise, lost = rise - (main - s_head);
    const vec small_rise = d_head * ((angle.exact - f_head) + angle.inexact), tail_rise = d_tail * f;
    const vec tail = ((lost + s_tail) + (small_rise + tail_rise)) + (even + odd);
    const vec terms = (magnitude(lost) + magnitude(s_tail)) + (magnitude(small_rise) + magnitude(tail_rise)) +
                      (magnitude(even) + magnitude(odd));
    const vec bound = 0x1p-48 * terms + angle.error;
    return (struct balls){main, {tail - bound, tail + bound}};
}

/* Rows are gathered in loops of their own: a vector that is loaded just after its lanes were stored has to wait. */
static void sine_of_strip(enum op sin_or_cos, const struct ball_strip *a, struct ball_strip *out, size_t n)
{
    const struct sine_tables *const tables = sine_tables();
    double rows[4][STRIP], whole[STRIP];
    struct reduced angles[STRIP / WIDTH];
    for (size_t i = 0; i < n; i++) {
        const unsigned row = (unsigned)(exponent_of(a->head[i]) - SINE_LEAST_EXPONENT);
        const double *const parts = tables->parts[row <= SINE_LARGEST_EXPONENT - SINE_LEAST_EXPONENT ? row : 0];
        rows[0][i] = parts[0];
        rows[1][i] = parts[1];
        rows[2][i] = parts[2];
    }
    for (size_t i = 0; i < n; i += WIDTH) {
        const vec parts[SINE_PARTS] = {load(rows[0] + i), load(rows[1] + i), load(rows[2] + i)};
        angles[i / WIDTH] = reduced_angle(balls_at(a, i), parts);
        store(whole + i, angles[i / WIDTH].shifted_whole);
    }
    const uint64_t extra_steps = sin_or_cos == OP_COS ? SINE_STEPS / 2 : 0;
    for (size_t i = 0; i < n; i++) {
        const struct sine_step *const at = &tables->at[(bits_of(whole[i]) + extra_steps) % COUNT_OF(tables->at)];
        rows[0][i] = at->sine.head;
        rows[1][i] = at->sine.tail;
        rows[2][i] = at->slope.head;
        rows[3][i] = at->slope.tail;
    }
    for (size_t i = 0; i < n; i += WIDTH)
        put(out, i,
            sine_of_reduced(angles[i / WIDTH], load(rows[0] + i), load(rows[1] + i), load(rows[2] + i),
                            load(rows[3] + i)));
}

#endif
