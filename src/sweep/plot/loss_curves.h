/* Overflow and underflow against the scale of the inputs, as curves. */
#ifndef ACTPREC_SWEEP_PLOT_LOSS_CURVES_H
#define ACTPREC_SWEEP_PLOT_LOSS_CURVES_H

#include "report/chart/scale.h"
#include "sweep/groups.h"
#include "sweep/window.h"

struct curve {
    struct point *points; /* closer where it bends */
    size_t count;
};

struct window_curves {
    const struct row *row;
    struct curve curves[LOSS_COUNT];
};

struct saturation {
    struct scale x, y;
    struct window_curves *items; /* one for each group that has a window */
    size_t count;
};

/* The lead of each group has run. */
struct saturation saturation_of(const struct subject *subject);
void saturation_free(struct saturation *saturation);

#endif
