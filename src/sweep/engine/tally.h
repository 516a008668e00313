/* The figures of a set of inputs. Tallies of neighbouring sets merge into that of their union. */
#ifndef ACTPREC_SWEEP_ENGINE_TALLY_H
#define ACTPREC_SWEEP_ENGINE_TALLY_H

#include "numerics/format/values.h"
#include "sweep/engine/classify.h"

enum { SHOWN_RUNS = 16, KEPT_RUNS = 64 };

/* The largest error, at the first input that has it. */
struct peak {
    double error; /* negative if nothing was measured */
    double input[INPUT_COUNT], y;
};

struct share {
    uint64_t count;
    double probability;
};

enum error_level { ABOVE_HALF, ABOVE_ONE, ERROR_LEVELS };

extern const double error_levels[ERROR_LEVELS];

/* From the first to the last position of x at which something happens. */
struct reach {
    bool any;
    struct span span;
};

/* Of neighbouring measured inputs, between which y moves one way and r the other. */
struct reversals {
    bool uncounted;
    uint64_t count;
    double first[2]; /* the lowest pair */
};

struct totals {
    uint64_t inputs, misrounded;
    struct share measured, classes[CLASS_COUNT];
    struct span extent[CLASS_COUNT];  /* the first and last position of x in each class that is not empty */
    struct reach above[ERROR_LEVELS]; /* where the error exceeds each level */
    uint64_t became[BECAME_COUNT];    /* where r overflows */
    double
        wrong_overflows;   /* how many fall short by over WRONG_OVERFLOW_ULP; NaN if a merged part did not count them */
    struct peak shortfall; /* the overflow that falls short the most, if any does */
    double positive_overflow; /* the probability of overflow with x > 0 */
    double ulp_sum, weighted_sum;
    double bias_sum; /* NaN if a merged part did not keep it */
    struct reversals reversals;
    struct peak worst, worst_abs;
    /* The spurious infinity or NaN nearest zero, as the likeliest to be met. Its error only ranks it. */
    struct peak nonfinite;
    /* What a gate sees: the same, without the inputs that --atol excuses. */
    struct share unexcused[CLASS_COUNT];
    struct peak worst_unexcused;
};

struct runs {
    uint64_t count;
    size_t kept;
    struct span *spans; /* the lowest KEPT_RUNS */
};

/* An input and its results. r is as an exact_result's value. */
struct evaluation {
    double x, y, r;
};

struct tally {
    struct totals totals;
    struct runs runs[CLASS_COUNT];
    /* In a segment whose reversals are counted: its ends, for those between it and its neighbours. */
    bool has_ends;
    struct evaluation first, last;
};

struct totals totals_empty(void);
void totals_merge(struct totals *totals, const struct totals *later);
/* For an odd function of several inputs: the same with the last input negated. */
struct totals totals_mirrored(struct totals totals, enum input ranging);
/* These are NaN where the figure does not exist. */
double totals_max_ulp(const struct totals *totals);
double totals_mean_ulp(const struct totals *totals);
double totals_bias(const struct totals *totals);
double totals_weighted_ulp(const struct totals *totals);

void reversals_merge(struct reversals *reversals, const struct reversals *more);
void tally_merge(struct tally *tally, const struct tally *later);
void tally_free(struct tally *tally);

/* Errors that agree to 40 bits are a tie: equal rationals can differ by less once they are rounded. */
static inline bool error_exceeds(double error, double other)
{
    return error > other * (1 + 0x1p-40);
}

/* A tie goes to the lower input. */
bool peak_beats(const struct peak *peak, const struct peak *other);
void peak_merge(struct peak *peak, const struct peak *other);
/* The error of a `nonfinite` peak. Of two that differ only in the sign of the ranging input, the positive one wins. */
double nearness_to_zero(const double input[INPUT_COUNT], enum input ranging);

void runs_add(struct runs *runs, struct span span);

static inline void reach_include(struct reach *reach, struct span span)
{
    reach->span.first = reach->any && reach->span.first < span.first ? reach->span.first : span.first;
    reach->span.last = reach->any && reach->span.last > span.last ? reach->span.last : span.last;
    reach->any = true;
}

#endif
