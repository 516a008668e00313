/* The vector loops. One source is compiled for each instruction set, and all give the same bits: no result depends on a
 * fused multiply-add, and sums always run in eight lanes.
 *
 * Loops may read and write up to LANE_SLACK doubles past `n`, so arrays are LANE_ARRAY long. */
#ifndef ACTPREC_NUMERICS_VECTOR_LANES_H
#define ACTPREC_NUMERICS_VECTOR_LANES_H

#include "base/number.h"
#include "numerics/expr/expr.h"
#include "numerics/vector/piece.h"

enum { BLOCK = 512, LANE_GROUP = 8, LANE_SLACK = 32, LANE_ARRAY = BLOCK + LANE_SLACK + LANE_GROUP };
/* The loops that read a tensor from memory ask for it this far ahead. */
enum { FLOAT_RUN = 32, FLOATS_AHEAD = 512 };

/* A format, as the loops want it. */
struct rounder {
    enum rounding rounding;
    bool is_float; /* the hardware's own conversion does it */
    bool flush;
    double min_normal, max, least, relative_spacing;
    double overflow[2], infinity[2]; /* what these become when positive, and when negative */
    double zero;                     /* adding it removes a -0 that the format lacks */
};

struct rounder rounder_for(const struct format *format);

static inline bool rounds_to_nearest(enum rounding rounding)
{
    return rounding == ROUND_NEAREST_EVEN || rounding == ROUND_NEAREST_AWAY;
}

struct extent {
    double lo, hi; /* without meaning if there is a NaN */
    size_t nans;
};

/* What a block's errors come to, if every y is finite and no r overflows. */
struct measurement {
    double ulp_sum, ulp_max, abs_max;
    double bias_sum; /* if no r is zero */
    size_t misrounded, excused;
    struct extent y, r; /* NaNs are not counted; they make ulp_sum NaN */
};

enum { ESTIMATOR_TERMS = 8 };

/* |r| in ULP on evenly spaced inputs, as a polynomial in an input's index less `middle`. */
struct estimator {
    int terms;
    double middle;
    double scale; /* the sign of r over its spacing */
    double doubt; /* a bound on the polynomial's error */
    double coefficient[ESTIMATOR_TERMS];
};

/* A block's errors, each to within an estimator's doubt. The sums are finite only if every y is. */
struct estimate {
    double ulp_sum, bias_sum, ulp_max;
    size_t misrounded, doubtful; /* those that surely are, and those that may be */
};

/* An r that is out of every format's reach is known only to within this, so no smaller error is told from it. */
#define LEAST_KNOWN_ERROR power_of_two(VANISHING_EXPONENT)

/* An absent operand is the first again. `out` is none of the operands. */
typedef void operation_loop(const struct rounder *rounder, const double *const operand[MAX_OPERANDS], double *out,
                            size_t n);

enum instruction_set { SET_PORTABLE, SET_AVX2, SET_AVX512, INSTRUCTION_SETS };

struct cell_polynomial;

struct lanes {
    const char *name;
    enum instruction_set set; /* for other layers to choose loops of their own by */
    void (*ramp)(double *out, double first, double step, size_t n);
    /* These two are for a kernel's own arrays, so they touch nothing beyond n. */
    void (*ramp_floats)(float *out, double first, double step, size_t n);
    void (*widen)(const float *in, double *out, size_t n);
    struct extent (*extent)(const double *values, size_t n);
    /* Of a multiple of FLOAT_RUN floats. It passes over NaN, and does not count them. */
    struct extent (*float_extent)(const float *values, size_t n);
    /* How many values lie in [lo, hi] before the first that does not. */
    size_t (*leading_within)(const double *values, size_t n, double lo, double hi);
    double (*dot)(const double *a, const double *b, size_t n);
    void (*round)(const struct rounder *rounder, const double *in, double *out, size_t n);
    operation_loop *const *operations; /* by enum op; NULL where there is none */
    /* The least and greatest results in fp64, given those of two operands, a's first. NaN where they are not known.
     * False, with nothing done, for any operation but + - * /, a negation and a cast. */
    bool (*bracket)(enum op op, const double *const ends[4], double *low, double *high, size_t n);
    /* Gives each lane an exact_result, which is certain where `margin` exceeds the piece's bound. Returns a number no
     * greater than any margin. */
    double (*approximate)(const struct piece *piece, const double *x, double *value, double *rest, double *margin,
                          size_t n);
    /* Only the rounded values of a plain piece whose unused coefficients are 0. False if any of them is in doubt. */
    bool (*evaluate_rounded)(const struct piece *piece, const struct rounder *rounder, const double *x, double *out,
                             size_t n);
    /* The same for the sine or cosine of floats, which is in doubt from 2^22 on. */
    bool (*sine_rounded)(bool cosine, const struct rounder *rounder, const double *in, double *out, size_t n);
    /* Each float's correctly rounded value, or NaN where its cell's bound leaves a doubt. Returns whether there is
     * none. */
    bool (*evaluate_cells)(const struct cell_polynomial *cells, const float *x, float *out, size_t n);
    /* n is a multiple of LANE_GROUP. Inputs are excused as by is_excused. */
    struct measurement (*measure)(const struct rounder *rounder, const double *y, const double *r, const double *rest,
                                  double atol, double *ulps, size_t n);
    /* The same, but quicker and only to nearest, for the estimator's inputs from index `first` on. */
    struct estimate (*estimate)(const struct estimator *estimator, double first, const double *y, double *ulps,
                                size_t n);
};

/* The best that the processor has, unless the environment's ACTPREC_SIMD names a lesser one. */
const struct lanes *lanes_best(void);
/* Walks those that the processor can run, best first; NULL past the last. */
const struct lanes *lanes_at(size_t index);
/* Whether `operations` has an entry. Powers and transcendental functions have none, and come from pieces. */
bool lanes_has_loop(enum op op);

#endif
