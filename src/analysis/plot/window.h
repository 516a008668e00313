/* The scales of input at which a row's results fit its format. A scale is the distribution's size, such as sigma. */
#ifndef ACTPREC_ANALYSIS_PLOT_WINDOW_H
#define ACTPREC_ANALYSIS_PLOT_WINDOW_H

#include "analysis/sweep/sweep.h"

/* Some results near zero underflow at every scale, so the window tolerates this share of them. */
#define WINDOW_UNDERFLOW 0.01

struct window {
    const struct row *row;
    /* The least scale at which underflow falls to WINDOW_UNDERFLOW: 0 if it starts below that, infinite if it does not
     * get there before `hi`, and NaN if it is not known. */
    double lo;
    double hi;         /* the safe scale; if there is none, that at which the inputs overflow as often; or NaN */
    bool inputs_limit; /* it is the latter */
    double flushed_lo, flushed_hi; /* the reals that round to an input of zero, and so lose their result */
};

enum loss { LOSS_OVERFLOW, LOSS_UNDERFLOW, LOSS_COUNT };

/* Whether the row's figures can be rescaled: not under --range, nor for data or samples. */
bool row_has_window(const struct sweep *sweep, const struct row_spec *spec);
struct window window_of(const struct sweep *sweep, const struct row *row);

/* Underflow is the class underflow_zero, and also the results lost because the input itself rounds to zero; without
 * those, the smallest scales would look safe. NaN if it is not known. */
double window_probability(const struct window *window, enum loss loss, double size);

#endif
