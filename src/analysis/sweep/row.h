/* What a sweep found for one row. The writers and the gates read this record. A figure that does not exist is NaN. */
#ifndef ACTPREC_ANALYSIS_SWEEP_ROW_H
#define ACTPREC_ANALYSIS_SWEEP_ROW_H

#include "analysis/sweep/run.h"

enum { MAX_KINKS = 4, OVERFLOW_SHARES = 3 };

/* The inputs whose x lies in a span. */
struct band {
    struct span span;
    struct totals totals;
};

struct bands {
    struct band *items;
    size_t count;
};

/* The result at an infinity or NaN. */
struct special {
    double x, y;
    bool has_y; /* false for exact arithmetic when the limit is not known */
    bool has_limit;
    double limit;
};

/* A variant that does better than the row's formula, on the inputs of `span`. */
struct advice {
    const char *variant; /* NULL if none was found */
    struct span span;
    double max_ulp;
    uint64_t faults;
    bool in_fp32; /* it needs fp32 arithmetic too, which the row does not have */
};

/* How much overflows once the inputs have grown: at the power of two where it sets in, and at 2 and 8 times that. */
struct overflow_growth {
    bool of_quadratic_branch; /* the shares are of the positive inputs, not of all */
    double size[OVERFLOW_SHARES], share[OVERFLOW_SHARES];
};

struct row {
    const struct row_spec *spec;
    struct tally tally;
    struct bands bands;     /* if the detail asks for them; none crosses a binade or a cut */
    struct bands breakdown; /* for --by-range */
    /* For several inputs: map[i * MAP_CELLS + j] covers part i of x and part j of the last input (see map_part). */
    struct cell *map;
    struct strips overflows; /* for several inputs */
    double thresholds[2 * SHOWN_RUNS];
    size_t threshold_count;
    double correct_at_worst;
    double overflow_given_positive, safe_scale;
    struct overflow_growth growth; /* if the safe scale is above 0 */
    double inputs_beyond;          /* the probability of an input that overflows the input format */
    double least_equal_overflow;   /* for two inputs: the least |x| = |u| that overflows */
    struct special special[SPECIAL_INPUTS];
    size_t special_count;
    double kinks[MAX_KINKS], kink_probability; /* where the gradient jumps, and the chance of an input exactly there */
    size_t kink_count;
    struct advice advice;
};

void row_free(struct row *row);
/* Adds a band, or extends the last one by it. */
void bands_add(struct bands *bands, const struct band *band, bool begins);

/* How many inputs the formula is to blame for: spurious infinities, NaNs, zeros and signs. */
ACCESSOR uint64_t totals_faults(const struct totals *totals);
/* Whether the formula gives a spurious result, or an error that no rounding mode explains. */
ACCESSOR bool row_is_at_fault(const struct row *row);
/* The input that shows the row's formula at its worst. False if none is known. */
ACCESSOR bool row_worst_input(const struct row *row, double input[INPUT_COUNT]);
/* Whether the class's probability is above zero, even if too small for a double. */
ACCESSOR bool row_class_is_possible(const struct row *row, enum input_class kind);

#endif
