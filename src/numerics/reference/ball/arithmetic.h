/* Ball arithmetic on one vector of lanes. Heads have 25 bits, so their products are exact without a fused
 * multiply-add, and every instruction set gives the same bits. */
#ifndef ACTPREC_NUMERICS_REFERENCE_BALL_ARITHMETIC_H
#define ACTPREC_NUMERICS_REFERENCE_BALL_ARITHMETIC_H

#include "numerics/reference/ball/strip.h"
#include "numerics/vector/simd.h"

/* Heads and the ends of tails are zero or keep within these, or for an outer end are infinite. No product of two then
 * overflows or underflows, so an end that comes out as zero is exact. */
static const double least_head = 0x1p-400, largest_head = 0x1p400, least_end = 0x1p-480, largest_end = 0x1p480;
/* Eight roundings: two of a sum and its widening, and those that its operands bring. */
static const double widening = 0x1p-50;

struct tails {
    vec lo, hi;
};

struct balls {
    vec head;
    struct tails tail;
};

INLINE struct balls balls_at(const struct ball_strip *strip, size_t i)
{
    return (struct balls){load(strip->head + i), {load(strip->lo + i), load(strip->hi + i)}};
}

INLINE void put(struct ball_strip *strip, size_t i, struct balls a)
{
    store(strip->head + i, a.head);
    store(strip->lo + i, a.tail.lo);
    store(strip->hi + i, a.tail.hi);
}

INLINE struct tails exactly(vec value)
{
    return (struct tails){value, value};
}

/* The only place where ends are moved outward, so every other result passes through it. */
INLINE struct tails tails_sum(struct tails a, struct tails b)
{
    return (struct tails){(a.lo + b.lo) - (magnitude(a.lo) + magnitude(b.lo)) * widening,
                          (a.hi + b.hi) + (magnitude(a.hi) + magnitude(b.hi)) * widening};
}

/* Zero times an infinite end is passed over: that end is never reached, and the other corners cover the product. */
INLINE struct tails with_corners(struct tails hull, vec factor, struct tails a)
{
    const vec p = factor * a.lo, q = factor * a.hi;
    return (struct tails){lesser(p, lesser(q, hull.lo)), greater(p, greater(q, hull.hi))};
}

INLINE struct tails tails_scaled(vec factor, struct tails a)
{
    return with_corners((struct tails){splat(INFINITY), splat(-INFINITY)}, factor, a);
}

INLINE struct tails tails_product(struct tails a, struct tails b)
{
    return with_corners(tails_scaled(a.lo, b), a.hi, b);
}

/* A tiny end moves outward, to zero or to the least allowed. */
INLINE struct tails tails_not_tiny(struct tails a)
{
    return (struct tails){pick(magnitude(a.lo) < least_end, only_if(a.lo < 0, splat(-least_end)), a.lo),
                          pick(magnitude(a.hi) < least_end, only_if(a.hi > 0, splat(least_end)), a.hi)};
}

/* And a huge one to the largest allowed, or to infinity. */
INLINE struct tails tails_not_huge(struct tails a)
{
    return (struct tails){pick(a.lo < -largest_end, splat(-INFINITY), lesser(splat(largest_end), a.lo)),
                          pick(a.hi > largest_end, splat(INFINITY), greater(splat(-largest_end), a.hi))};
}

/* The nearest grid point if that can be a head, or else zero. */
INLINE vec as_head(vec value)
{
    const vec size = magnitude(value);
    return only_if((size >= least_head) & (size <= largest_head), rounded_to_bits(value, GRID_BITS));
}

INLINE vec nan_unless(bits known, vec value)
{
    return (vec)((bits)value | (~known & (bits)splat(NAN)));
}

/* The operations below give any double for a head. This moves it to the grid point nearest to the ball's middle, or
 * to zero if the ball is wide. */
INLINE struct balls recentred(struct balls a)
{
    const vec centre = a.head + (a.tail.lo + a.tail.hi) * 0.5;
    const vec head = only_if(a.tail.hi - a.tail.lo < magnitude(centre) * 0x1p-10, as_head(centre));
    return (struct balls){head, tails_sum(exactly(a.head - head), a.tail)};
}

INLINE struct tails whole_of(struct balls a)
{
    return tails_sum(exactly(a.head), a.tail);
}

INLINE struct balls balls_negated(struct balls a)
{
    return (struct balls){-a.head, {-a.tail.hi, -a.tail.lo}};
}

INLINE struct balls balls_sum(struct balls a, struct balls b)
{
    const vec sum = a.head + b.head, b_part = sum - a.head;
    const vec lost = (a.head - (sum - b_part)) + (b.head - b_part); /* Knuth's TwoSum */
    return (struct balls){sum, tails_sum(exactly(lost), tails_sum(a.tail, b.tail))};
}

/* With b whole in the second term, two tails of one sign never give a term of the other. */
INLINE struct balls balls_product(struct balls a, struct balls b)
{
    return (struct balls){a.head * b.head, tails_sum(tails_scaled(a.head, b.tail), tails_product(a.tail, whole_of(b)))};
}

INLINE struct balls balls_scaled(vec factor, struct balls b)
{
    return (struct balls){factor * b.head, tails_scaled(factor, b.tail)};
}

/* a/b = q + (a - q b)/b, for any q. */
INLINE struct balls balls_quotient(struct balls a, struct balls b)
{
    const struct tails divisor = whole_of(b);
    const vec sign = divisor.lo + divisor.hi, q = as_head(a.head / b.head);
    const struct tails inverse = {signed_by(1 / magnitude(divisor.hi), sign),
                                  signed_by(1 / magnitude(divisor.lo), sign)};
    const struct tails rest = tails_sum(tails_sum(exactly(a.head - q * b.head), a.tail), tails_scaled(-q, b.tail));
    const bits known = ((divisor.lo >= 0) ^ (divisor.hi <= 0)) & ~is_nan(a.head);
    return (struct balls){nan_unless(known, q), tails_product(tails_not_huge(tails_not_tiny(rest)), inverse)};
}

/* sqrt(a) = q + (a - q^2)/(sqrt(a) + q), for any q > 0. */
INLINE struct balls balls_root(struct balls a)
{
    const struct tails whole = whole_of(a), root = {square_root(magnitude(whole.lo)), square_root(magnitude(whole.hi))};
    const vec q = as_head(square_root(magnitude(a.head)));
    const struct tails rest = tails_sum(exactly(a.head - q * q), a.tail);
    const struct tails tail = tails_product(rest, (struct tails){1 / (q + root.hi), 1 / (q + root.lo)});
    return (struct balls){nan_unless(whole.lo >= 0, q), {pick(q > 0, tail.lo, root.lo), pick(q > 0, tail.hi, root.hi)}};
}

#endif
