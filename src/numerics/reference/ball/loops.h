/* The bodies of the loops over a strip, for the loops_*.c files to include. */
#ifndef ACTPREC_NUMERICS_REFERENCE_BALL_LOOPS_H
#define ACTPREC_NUMERICS_REFERENCE_BALL_LOOPS_H

#include "numerics/reference/ball/sine.h"
#include "numerics/vector/bits.h"

/* The bit of each lane from i on. */
INLINE bits lane_bits(size_t i)
{
    static const uint64_t first[LANE_GROUP] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint64_t __attribute__((vector_size(sizeof(bits)))) own;
    memcpy(&own, first, sizeof own);
    return (bits)(own << i);
}

INLINE lane_set gathered(bits own)
{
    lane_set set = 0;
    for (int k = 0; k < WIDTH; k++)
        set |= (lane_set)own[k];
    return set;
}

static void settle_extremes(struct ball_strip *out, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH) {
        const struct balls a = balls_at(out, i);
        const bits bounded = (a.tail.lo <= a.tail.hi) & ((a.tail.lo >= -largest_end) | (a.tail.hi <= largest_end));
        put(out, i, (struct balls){nan_unless(bounded, a.head), tails_not_huge(a.tail)});
    }
}

static bool has_no_tails(const struct ball_strip *a, size_t n)
{
    bits inexact = {0};
    for (size_t i = 0; a->lo[0] == a->hi[0] && i < n; i += WIDTH)
        inexact |= load(a->lo + i) != load(a->hi + i);
    return a->lo[0] == a->hi[0] && !gathered(inexact);
}

/* Sums and products of short inputs often are. */
static bool is_exactly_on_grid(const struct ball_strip *strip, size_t n)
{
    if (strip->hi[0] != 0 || !fits_in_bits(strip->head[0], GRID_BITS))
        return false;
    bits off = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const struct balls a = balls_at(strip, i);
        off |= (as_head(a.head) != a.head) | (a.tail.lo != 0) | (a.tail.hi != 0);
    }
    return !gathered(off);
}

/* Each step of one lane waits for the last, so several short loops are quicker than one long one. */
static void settle_strip(struct ball_strip *out, size_t n)
{
    if (is_exactly_on_grid(out, n))
        return;
    for (size_t i = 0; i < n; i += WIDTH)
        put(out, i, recentred(balls_at(out, i)));
    bits extreme = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const struct balls a = balls_at(out, i);
        extreme |= ~(magnitude(a.tail.lo) + magnitude(a.tail.hi) <= largest_end);
        put(out, i, (struct balls){a.head, tails_not_tiny(a.tail)});
    }
    if (gathered(extreme))
        settle_extremes(out, n);
}

static void negate_strip(const struct ball_strip *a, struct ball_strip *out, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH)
        put(out, i, balls_negated(balls_at(a, i)));
}

static void add_strips(const struct ball_strip *a, const struct ball_strip *b, struct ball_strip *out, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH)
        put(out, i, balls_sum(balls_at(a, i), balls_at(b, i)));
    settle_strip(out, n);
}

static void subtract_strips(const struct ball_strip *a, const struct ball_strip *b, struct ball_strip *out, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH)
        put(out, i, balls_sum(balls_at(a, i), balls_negated(balls_at(b, i))));
    settle_strip(out, n);
}

static void multiply_strips(const struct ball_strip *a, const struct ball_strip *b, struct ball_strip *out, size_t n)
{
    const bool first_exact = has_no_tails(a, n);
    if (first_exact || has_no_tails(b, n)) {
        const struct ball_strip *const exact = first_exact ? a : b, *const other = first_exact ? b : a;
        for (size_t i = 0; i < n; i += WIDTH)
            put(out, i, balls_scaled(load(exact->head + i), balls_at(other, i)));
    } else {
        for (size_t i = 0; i < n; i += WIDTH)
            put(out, i, balls_product(balls_at(a, i), balls_at(b, i)));
    }
    settle_strip(out, n);
}

static void divide_strips(const struct ball_strip *a, const struct ball_strip *b, struct ball_strip *out, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH)
        put(out, i, balls_quotient(balls_at(a, i), balls_at(b, i)));
    settle_strip(out, n);
}

static void root_of_strip(const struct ball_strip *a, struct ball_strip *out, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH)
        put(out, i, balls_root(balls_at(a, i)));
    settle_strip(out, n);
}

static void near_zero_on_strip(const struct near_zero *f, const struct ball_strip *a, struct ball_strip *out, size_t n)
{
    struct tails whole[STRIP / WIDTH], sum[STRIP / WIDTH];
    for (size_t i = 0; i < n; i += WIDTH) {
        whole[i / WIDTH] = whole_of(balls_at(a, i));
        sum[i / WIDTH] = exactly(splat(0));
    }
    for (int k = f->terms - 1; k >= 0; k--)
        for (size_t j = 0; j < n / WIDTH; j++)
            sum[j] = tails_product(tails_sum((struct tails){splat(f->lo[k]), splat(f->hi[k])}, sum[j]), whole[j]);
    for (size_t j = 0; j < n / WIDTH; j++)
        sum[j] = tails_not_tiny(tails_sum((struct tails){splat(f->slope.lo), splat(f->slope.hi)}, sum[j]));
    for (size_t i = 0; i < n; i += WIDTH) {
        const struct balls line = balls_scaled(splat(f->slope.head), balls_at(a, i));
        put(out, i, (struct balls){line.head, tails_sum(line.tail, tails_product(sum[i / WIDTH], whole[i / WIDTH]))});
    }
    for (size_t i = 0; f->constant != 0 && i < n; i += WIDTH)
        put(out, i, balls_sum(balls_at(out, i), (struct balls){splat(f->constant), exactly(splat(0))}));
}

static void select_in_strips(lane_set chosen, const struct ball_strip *then, const struct ball_strip *otherwise,
                             struct ball_strip *out, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH) {
        const bits first = (lane_bits(i) & (int64_t)chosen) != 0;
        const struct balls a = balls_at(then, i), b = balls_at(otherwise, i);
        put(out, i,
            (struct balls){pick(first, a.head, b.head),
                           {pick(first, a.tail.lo, b.tail.lo), pick(first, a.tail.hi, b.tail.hi)}});
    }
}

static struct lane_signs signs_of_strip(const struct ball_strip *strip, size_t n)
{
    bits not_below = {0}, not_above = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const struct balls a = balls_at(strip, i);
        not_below |= (a.head + a.tail.lo >= 0) & lane_bits(i);
        not_above |= (a.head + a.tail.hi <= 0) & lane_bits(i);
    }
    const lane_set at_least_zero = gathered(not_below), at_most_zero = gathered(not_above);
    return (struct lane_signs){at_most_zero & ~at_least_zero, at_most_zero & at_least_zero,
                               at_least_zero & ~at_most_zero};
}

static lane_set known_in_strip(const struct ball_strip *a, size_t n)
{
    bits known = {0};
    for (size_t i = 0; i < n; i += WIDTH)
        known |= ~is_nan(load(a->head + i)) & lane_bits(i);
    return gathered(known);
}

static lane_set strip_within(const struct ball_strip *strip, double radius, size_t n)
{
    bits within = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const struct balls a = balls_at(strip, i);
        within |= (a.head + a.tail.lo > -radius) & (a.head + a.tail.hi < radius) & lane_bits(i);
    }
    return gathered(within);
}

static struct lane_signs strip_beyond(const struct ball_strip *strip, double radius, size_t n)
{
    bits below = {0}, above = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const struct balls a = balls_at(strip, i);
        below |= (a.head + a.tail.hi < -radius) & lane_bits(i);
        above |= (a.head + a.tail.lo > radius) & lane_bits(i);
    }
    return (struct lane_signs){.negative = gathered(below), .positive = gathered(above)};
}

/* A step from a grid point that stays within the next cell. */
INLINE vec nudge_at(vec head)
{
    return greater(last_place(head), splat(power_of_two(-PROXY_EXPONENT)));
}

INLINE vec least_member(struct balls a)
{
    const vec sum = a.head + a.tail.lo, below = sum - magnitude(sum) * 0x1p-52;
    const vec least = pick(a.tail.lo >= 0, greater(below, a.head + nudge_at(a.head)), below);
    return pick(a.tail.lo == a.tail.hi, a.head, least);
}

static void ends_of_strip(const struct ball_strip *a, struct strip_ends *out, size_t n)
{
    for (size_t i = 0; i < n; i += WIDTH) {
        store(out->least + i, least_member(balls_at(a, i)));
        store(out->greatest + i, -least_member(balls_negated(balls_at(a, i))));
    }
}

static lane_set conclude_strip(const struct ball_strip *strip, double accuracy, double *value, double *rest, size_t n)
{
    const double vanishing = power_of_two(VANISHING_EXPONENT), huge = power_of_two(HUGE_EXPONENT);
    bits certain = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const struct balls a = balls_at(strip, i);
        const vec lo = a.tail.lo, hi = a.tail.hi, width = hi - lo;
        /* The middle; but the end nearer zero if the tail is loose, so that a negligible one invents no error. */
        const vec nearer = only_if(lo > 0, lo) + only_if(hi < 0, hi);
        const vec offset = pick(width < magnitude(nearer), (lo + hi) * 0.5, nearer);
        const vec nudged = only_if(width > 0, signed_by(greater(magnitude(offset), nudge_at(a.head)), lo + hi));
        const vec v = (a.head + nudged) + 0.0, first = magnitude(a.head + lo), last = magnitude(a.head + hi);
        store(value + i, v);
        store(rest + i, (a.head - v) + offset);
        const bits one_cell = ((lo >= 0) | (hi <= 0)) & (width <= magnitude(a.head) * accuracy);
        const bits one_sign = (a.head + lo >= 0) | (a.head + hi <= 0);
        const bits remote = (greater(first, last) < vanishing) | (lesser(first, last) > huge);
        certain |= (one_cell | (one_sign & remote)) & lane_bits(i);
    }
    return gathered(certain);
}

#define EVERY_STRIP_LOOP                                                                                               \
    settle_strip, negate_strip, add_strips, subtract_strips, multiply_strips, divide_strips, root_of_strip,            \
        near_zero_on_strip, sine_of_strip, select_in_strips, signs_of_strip, known_in_strip, strip_within,             \
        strip_beyond, ends_of_strip, conclude_strip

#endif
