#include "sweep/plot/loss_curves.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct tracer {
    const struct row *row;
    enum loss loss;
    const struct scale *x, *y;
    struct curve curve;
};

static struct point point_at(const struct tracer *tracer, double place)
{
    const double size = scale_value(tracer->x, place);
    return (struct point){size, row_loss_at(tracer->row, tracer->loss, size)};
}

static double height(const struct tracer *tracer, struct point point)
{
    return fmax(scale_place(tracer->y, point.y), -0.1);
}

/* Adds the points after `from`, up to and with `to`. */
static void refine(struct tracer *tracer, struct point from, struct point to)
{
    const double start = scale_place(tracer->x, from.x), end = scale_place(tracer->x, to.x);
    const double rise = fabs(height(tracer, from) - height(tracer, to));
    const bool may_hide_peak = end - start > 0.01 && height(tracer, from) > 0;
    if (end - start > 1e-3 && (rise > 0.003 || may_hide_peak)) {
        const struct point middle = point_at(tracer, (start + end) / 2);
        if (fabs(height(tracer, middle) - (height(tracer, from) + height(tracer, to)) / 2) > 0.002) {
            refine(tracer, from, middle);
            refine(tracer, middle, to);
            return;
        }
    }
    APPEND(tracer->curve.points, tracer->curve.count, to);
}

static struct curve loss_curve(const struct row *row, enum loss loss, const struct scale *x, const struct scale *y)
{
    /* With several inputs each point costs a pass over every x. */
    const int parts = row->spec->input_count > 1 ? 12 : 96;
    struct tracer tracer = {row, loss, x, y, {0}};
    struct point last = point_at(&tracer, 0);
    APPEND(tracer.curve.points, tracer.curve.count, last);
    for (int i = 1; i <= parts; i++) {
        const struct point next = point_at(&tracer, (double)i / parts);
        refine(&tracer, last, next);
        last = next;
    }
    return tracer.curve;
}

/* Spans the windows' ends that lie within a factor of `reach` of 1. */
static struct scale span_ends(const struct saturation *saturation, double reach)
{
    struct scale scale = {.kind = SCALE_LOG, .lo = INFINITY};
    for (size_t i = 0; i < 2 * saturation->count; i++) {
        const struct window *const window = &saturation->items[i / 2].row->window;
        const double end = i % 2 ? window->hi : window->lo;
        if (end > 1 / reach && end < reach) {
            scale.lo = fmin(scale.lo, end);
            scale.hi = fmax(scale.hi, end);
        }
    }
    return scale;
}

/* Beside narrower formats, the bar of one as wide as bf16 runs off the axis; its label still gives the ends. */
static struct scale size_scale(const struct saturation *saturation)
{
    struct scale scale = span_ends(saturation, 1e9);
    if (scale.lo > scale.hi)
        scale = span_ends(saturation, INFINITY);
    scale.lo = fmin(scale.lo, 1) / 100;
    scale.hi = fmax(scale.hi, 1) * 30;
    return scale;
}

struct saturation saturation_of(const struct subject *subject)
{
    const struct sweep *const sweep = subject->sweep;
    struct saturation saturation = {
        .y = {.kind = SCALE_LOG, .lo = fmax(fmin(sweep->risk / 100, 1e-8), 1e-300), .hi = 2}};
    for (struct group group = {0}; subject_next_group(subject, &group);)
        if (row_has_window(sweep, group.lead->spec))
            APPEND(saturation.items, saturation.count, (struct window_curves){.row = group.lead});
    saturation.x = size_scale(&saturation);
    for (size_t i = 0; i < saturation.count; i++) {
        struct window_curves *const item = &saturation.items[i];

        for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
            item->curves[loss] = loss_curve(item->row, loss, &saturation.x, &saturation.y);
    }
    return saturation;
}

void saturation_free(struct saturation *saturation)
{
    for (size_t i = 0; i < saturation->count; i++)
        for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
            free(saturation->items[i].curves[loss].points);
    free(saturation->items);
}
