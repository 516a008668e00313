/* A row's figures for each binade of x: what a baseline keeps and compares. */
#ifndef ACTPREC_SWEEP_GATE_BINADES_H
#define ACTPREC_SWEEP_GATE_BINADES_H

#include "sweep/gate/rules.h"

enum figure {
    FIGURE_MAX,
    FIGURE_MEAN,
    /* The rest count inputs. */
    FIGURE_SPURIOUS_NONFINITE,
    FIGURE_SPURIOUS_ZERO,
    FIGURE_WRONG_SIGN,
    FIGURE_UNDECIDED,
    FIGURE_NONFINITE_OVERFLOW,
    FIGURE_WRONG_OVERFLOW, /* NaN in a baseline that is older than it */
    FIGURE_WAIVED,         /* says which inputs the others cover, and is not itself judged */
    FIGURE_COUNT
};

extern const char *const figure_names[FIGURE_COUNT];

static inline bool figure_is_error(enum figure figure)
{
    return figure <= FIGURE_MEAN;
}

/* The class that a count is of, or part of. */
enum input_class figure_class(enum figure figure);

/* Binades are numbered in increasing order: 0 holds +0 and the positive subnormals, and -1 the negative ones. */
int binade_number(const struct format *format, double x);
/* Its value nearest to zero: "-2^3", "+2^-14", "+0". */
struct digits binade_label(const struct format *format, int number);

struct binade {
    int number;
    struct span span;
    struct totals counted;       /* of the inputs that are not waived */
    double figure[FIGURE_COUNT]; /* the errors are NaN if nothing was measured */
};

struct binades {
    struct binade *items;
    size_t count;
};

/* Those that hold an input, in order; a sampled row is all one. The caller frees `items`. */
struct binades binades_of(const struct row *row, struct waivers waivers);

#endif
