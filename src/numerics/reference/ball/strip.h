/* Ball arithmetic on doubles, a strip of lanes at a time. docs/internals/error-bounds.md argues it.
 *
 * A ball is a head on the grid plus a tail in the open interval (lo, hi), or exactly its head if both are zero. So it
 * has about 75 bits, and knows on which side of a grid point it lies however near it is. A head that is not zero is
 * nearly all of the value. A NaN head means that nothing is known. */
#ifndef ACTPREC_NUMERICS_REFERENCE_BALL_STRIP_H
#define ACTPREC_NUMERICS_REFERENCE_BALL_STRIP_H

#include "numerics/exact/enclosure.h"
#include "numerics/vector/lanes.h"

enum { STRIP = 64, NEAR_ZERO_TERMS = 4 };

typedef uint64_t lane_set; /* a bit for each lane */

struct ball {
    double head, lo, hi;
};

struct ball_strip {
    _Alignas(64) double head[STRIP], lo[STRIP], hi[STRIP];
};

/* A lane whose sign is not known is in none. */
struct lane_signs {
    lane_set negative, zero, positive;
};

/* Doubles in the grid's cells of a ball's least and greatest members; both are the head if it is exact. */
struct strip_ends {
    double least[STRIP], greatest[STRIP];
};

/* f(a) = constant + a (slope + a (c[0] + a (c[1] + ...))), where each c[k] lies from lo[k] to hi[k]. */
struct near_zero {
    int terms;
    double constant;
    struct ball slope;
    double lo[NEAR_ZERO_TERMS], hi[NEAR_ZERO_TERMS];
};

/* Each works on n lanes, a multiple of LANE_GROUP, and may write over an operand. */
struct strip_loops {
    /* Makes balls of any finite heads, with tails whose ends may each be off by four roundings. */
    void (*settle)(struct ball_strip *out, size_t n);
    void (*negate)(const struct ball_strip *a, struct ball_strip *out, size_t n);
    void (*add)(const struct ball_strip *a, const struct ball_strip *b, struct ball_strip *out, size_t n);
    void (*subtract)(const struct ball_strip *a, const struct ball_strip *b, struct ball_strip *out, size_t n);
    void (*multiply)(const struct ball_strip *a, const struct ball_strip *b, struct ball_strip *out, size_t n);
    void (*divide)(const struct ball_strip *a, const struct ball_strip *b, struct ball_strip *out, size_t n);
    void (*square_root)(const struct ball_strip *a, struct ball_strip *out, size_t n);
    /* These two leave `out`, which is not `a`, for `settle` to finish. A sine's argument is at least 2^-12. */
    void (*near_zero)(const struct near_zero *f, const struct ball_strip *a, struct ball_strip *out, size_t n);
    void (*sine)(enum op sin_or_cos, const struct ball_strip *a, struct ball_strip *out, size_t n);
    void (*select)(lane_set chosen, const struct ball_strip *then, const struct ball_strip *otherwise,
                   struct ball_strip *out, size_t n);
    struct lane_signs (*signs)(const struct ball_strip *a, size_t n);
    lane_set (*known)(const struct ball_strip *a, size_t n);
    lane_set (*within)(const struct ball_strip *a, double radius, size_t n);
    struct lane_signs (*beyond)(const struct ball_strip *a, double radius, size_t n);
    void (*ends)(const struct ball_strip *a, struct strip_ends *out, size_t n);
    /* Gives each lane an exact_result. Returns those that are certain in every format, and no wider than `accuracy`
     * times their size or else out of every format's reach. */
    lane_set (*conclude)(const struct ball_strip *a, double accuracy, double *value, double *rest, size_t n);
};

const struct strip_loops *strip_loops_for(const struct lanes *lanes);

/* For `settle` to finish. */
struct ball ball_of_enclosure(const struct domain *domain, struct enclosure value);
/* Makes every lane that ball. */
void strip_fill(const struct strip_loops *loops, struct ball_strip *strip, struct ball ball);

static inline bool ball_is_exact(struct ball ball)
{
    return ball.lo == ball.hi && ball.head == ball.head;
}

static inline struct ball strip_lane(const struct ball_strip *strip, size_t i)
{
    return (struct ball){strip->head[i], strip->lo[i], strip->hi[i]};
}

static inline void strip_set(struct ball_strip *strip, size_t i, struct ball ball)
{
    strip->head[i] = ball.head;
    strip->lo[i] = ball.lo;
    strip->hi[i] = ball.hi;
}

static inline lane_set only_lane(size_t i)
{
    return (lane_set)1 << i;
}

static inline lane_set first_lanes(size_t n)
{
    return n < STRIP ? only_lane(n) - 1 : ~(lane_set)0;
}

/* Removes and returns the first lane of a set that is not empty. */
static inline size_t take_lane(lane_set *set)
{
    const size_t i = (size_t)__builtin_ctzll(*set);
    *set &= *set - 1;
    return i;
}

#endif
