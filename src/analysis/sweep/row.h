/* One row of a sweep: what is asked, and once it has run, every figure. The writers and the gates read this record.
 * A figure that does not exist is NaN. */
#ifndef ACTPREC_ANALYSIS_SWEEP_ROW_H
#define ACTPREC_ANALYSIS_SWEEP_ROW_H

#include "analysis/sweep/counter.h"
#include "catalog/function.h"

enum { SPECIAL_INPUTS = 3, MAP_CELLS = 128, MAX_KINKS = 4, EQUAL_PARTS = 16 };

/* The inputs whose x lies in a span that crosses no binade and no cut. */
struct band {
    struct span span;
    struct totals totals;
};

struct cell {
    float max_ulp;    /* negative if nothing in it was measured */
    unsigned classes; /* a bit for each class that occurs in it */
};

/* One task's part of the work. How a row is cut into these depends on nothing but the row. */
struct segment {
    struct span span; /* of x; or of sample numbers, in a sampled row */
    struct tally tally;
    struct strips strips;
    struct cell *cells;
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

struct row {
    const struct function *function;
    enum order order;
    struct format format;
    struct arithmetic arithmetic;
    bool native;                          /* the arithmetic is the format's own */
    struct implementation implementation; /* empty for exact and external rows */
    const struct inputs *inputs;
    struct span span; /* the positions that x takes */
    int input_count;
    uint64_t samples; /* 0 if exhaustive */
    struct piece_cache *reference;

    /* Set these between preparing and running. */
    uint64_t *cuts; /* positions at which a band must begin */
    size_t cut_count;
    bool wants_bands, wants_map;
    uint64_t parts[EQUAL_PARTS]; /* the cuts that --by-range made */
    size_t part_count;

    struct segment *segments; /* until they are folded into the figures */
    size_t segment_count;
    struct tally tally;
    struct band *bands;
    size_t band_count;
    /* For several inputs: map[i * MAP_CELLS + j] covers part i of x and part j of the last input (see map_part). */
    struct cell *map;
    struct strips overflows; /* for several inputs */
    double thresholds[2 * SHOWN_RUNS];
    size_t threshold_count;
    double correct_at_worst;
    double overflow_given_positive, safe_scale;
    double least_equal_overflow; /* for two inputs: the least |x| = |u| that overflows */
    struct special special[SPECIAL_INPUTS];
    size_t special_count;
    double kinks[MAX_KINKS], kink_probability; /* where the gradient jumps, and the chance of an input exactly there */
    size_t kink_count;
    struct advice advice;
};

void row_free(struct row *row);
void row_free_segments(struct row *row);
/* Lists the infinities and NaN of the input format, without their results. */
void row_list_specials(struct row *row);
void row_add_cut(struct row *row, uint64_t position);
/* Makes bands begin at lo and end at hi. */
void row_cut_around(struct row *row, double lo, double hi);

/* What the segments cover: the positions of x, or the sample numbers. */
struct span row_extent(const struct row *row);
double row_x(const struct row *row, uint64_t position);
/* How many inputs the formula is to blame for: spurious infinities, NaNs, zeros and signs. */
uint64_t totals_faults(const struct totals *totals);
/* Whether the class's probability is above zero, even if too small for a double. */
bool row_class_is_possible(const struct row *row, enum input_class kind);
/* The class's probability if the inputs were `factor` times as large. NaN for data, for samples, for a class with more
 * than KEPT_RUNS runs, and with several inputs for any class but overflow. */
double row_probability_at(const struct row *row, enum input_class kind, double factor);
/* The least factor at which the probability of overflow reaches `risk`. */
double row_scale_at_risk(const struct row *row, double risk);

/* Part `index` of a span that is divided into as many as MAP_CELLS parts; false past the last. */
bool map_part(struct span whole, size_t index, struct span *part);

#endif
