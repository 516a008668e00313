/* What a sweep found for one row. The writers and the gates read this record. A figure that does not exist is NaN. */
#ifndef ACTPREC_SWEEP_ROW_H
#define ACTPREC_SWEEP_ROW_H

#include "sweep/engine/run.h"

enum { MAX_KINKS = 4, SATURATION_LEVELS = 2 };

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

static inline bool advice_is_sound(const struct advice *advice)
{
    return !advice->faults && advice->max_ulp <= 1;
}

/* Some results near zero underflow at every scale, so a window tolerates this share of them. */
#define WINDOW_UNDERFLOW 0.01

/* The sizes of the distribution, such as its sigma, at which the results fit the format. Its centre is held. */
struct window {
    /* The least size at which underflow falls to WINDOW_UNDERFLOW: 0 if it starts below that, and infinite if it does
     * not get there before `hi`. */
    double lo;
    double hi;              /* where overflow reaches the risk: that of the results, */
    bool inputs_limit;      /* or if it never does, that of the inputs */
    double underflow_again; /* where underflow rises past the tolerance within the window, as in a vanishing tail */
};

extern const double saturation_levels[SATURATION_LEVELS];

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
    double
        other_function; /* what the formula gives there with no rounding, if it was found to compute another function */
    /* For each class, and for the errors above 1 ULP: the x nearest to the distribution's centre. */
    double onset[CLASS_COUNT], error_onset;
    double error_chance; /* at least the probability of such an error */
    double overflow_given_positive, safe_scale, safe_spread;
    struct window window;
    bool has_quadratic_branch;                 /* all that overflows is on it */
    double saturation_size[SATURATION_LEVELS]; /* at which each level's share of a quadratic branch overflows */
    double flushed_lo, flushed_hi;             /* the reals that round to an input of zero, and so lose their result */
    double underflow;                          /* the probability of those, and of the class underflow_zero */
    double inputs_beyond;                      /* the probability of an input that overflows the input format */
    double least_equal_overflow;               /* for two inputs: the least |x| = |u| that overflows */
    struct special special[SPECIAL_INPUTS];
    size_t special_count;
    /* The first inputs at which the gradient jumps, and the chance of any such; NaN if some may have been missed. */
    double kinks[MAX_KINKS], kink_probability;
    size_t kink_count;
    struct advice advice;
};

void row_free(struct row *row);
/* Adds a band, or extends the last one by it. */
void bands_add(struct bands *bands, const struct band *band, bool begins);

/* How many inputs the formula is to blame for: spurious infinities, NaNs, zeros and signs. */
uint64_t totals_faults(const struct totals *totals);
/* Whether the formula gives a spurious result, or an error that no rounding mode explains. */
bool row_is_at_fault(const struct row *row);
/* |y - correct| at the input with the largest error in ULP. */
double row_error_at_worst(const struct row *row);
/* The input that shows the row's formula at its worst. False if none is known. */
bool row_worst_input(const struct row *row, double input[INPUT_COUNT]);
/* Whether the class's probability is above zero, even if too small for a double. */
bool row_class_is_possible(const struct row *row, enum input_class kind);

/* Whether the result at an infinity or NaN is the function's limit, as the format stores it. */
bool special_is_limit(const struct row *row, const struct special *special);

#endif
