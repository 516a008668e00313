#include "analysis/plot/window.h"

#include "base/memory.h"

#include <math.h>

static const double least_size = 0x1p-300, most_size = 0x1p300;

bool row_has_window(const struct sweep *sweep, const struct row *row)
{
    return !sweep->ranged && !row->inputs->histogram && !row->samples;
}

static void find_flushed(struct window *window)
{
    const struct row *const row = window->row;
    if (row->input_count > 1)
        return;
    const double edge = row->inputs->format.least / 2;
    struct evaluator evaluator = {0};
    bool vanishes[3];
    for (int i = 0; i < 3; i++) {
        const double input[INPUT_COUNT] = {(i - 1) * edge / 2};
        vanishes[i] =
            !(fabs(reference_at(&evaluator, piece_cache_formula(row->reference), input, &row->format).value) > 0);
    }
    evaluator_free(&evaluator);
    window->flushed_lo = vanishes[1] && !vanishes[0] ? -edge : 0;
    window->flushed_hi = vanishes[1] && !vanishes[2] ? edge : 0;
}

double window_probability(const struct window *window, enum loss loss, double size)
{
    const struct row *const row = window->row;
    const double factor = size / distribution_size(&row->inputs->distribution);
    if (loss == LOSS_OVERFLOW)
        return row_probability_at(row, CLASS_OVERFLOW, factor);
    const double flushed =
        window->flushed_lo < window->flushed_hi
            ? distribution_mass(&row->inputs->distribution, window->flushed_lo / factor, window->flushed_hi / factor)
            : 0;
    return row_probability_at(row, CLASS_UNDERFLOW_ZERO, factor) + flushed;
}

typedef bool size_test(const struct window *window, double size, double level);

static bool underflow_is_rare(const struct window *window, double size, double level)
{
    return window_probability(window, LOSS_UNDERFLOW, size) <= level;
}

static bool inputs_overflow(const struct window *window, double size, double level)
{
    const struct inputs *const inputs = window->row->inputs;
    const double max = inputs->format.max;
    const double limit =
        (max + format_spacing(&inputs->format, max) / 2) / size * distribution_size(&inputs->distribution);
    return distribution_mass(&inputs->distribution, -INFINITY, -limit) +
               distribution_mass(&inputs->distribution, limit, INFINITY) >=
           level;
}

/* The least size that passes the test: 0 if the smallest does, and infinite if none up to `most` does. */
static double first_size(const struct window *window, size_test *passes, double level, double most)
{
    if (passes(window, least_size, level))
        return 0;
    double below = least_size, above = below;
    do {
        if (above >= most)
            return INFINITY;
        below = above;
        above = fmin(above * 1.25, most);
    } while (!passes(window, above, level));
    while (above - below > 1e-7 * above) {
        const double middle = (below + above) / 2;
        *(passes(window, middle, level) ? &above : &below) = middle;
    }
    return above;
}

struct window window_of(const struct sweep *sweep, const struct row *row)
{
    struct window window = {.row = row};
    window.inputs_limit = isnan(row->safe_scale) && !isnan(row_probability_at(row, CLASS_OVERFLOW, 1));
    find_flushed(&window);
    window.hi = window.inputs_limit ? first_size(&window, inputs_overflow, sweep->risk, most_size)
                                    : row->safe_scale * distribution_size(&sweep->distribution);
    window.lo = isnan(window_probability(&window, LOSS_UNDERFLOW, 1))
                    ? NAN
                    : first_size(&window, underflow_is_rare, WINDOW_UNDERFLOW, fmin(window.hi, most_size));
    return window;
}

struct tracer {
    const struct window *window;
    enum loss loss;
    const struct scale *x, *y;
    struct point *points;
    size_t count;
};

static struct point point_at(const struct tracer *tracer, double place)
{
    const double size = scale_value(tracer->x, place);
    return (struct point){size, window_probability(tracer->window, tracer->loss, size)};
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
    APPEND(tracer->points, tracer->count, to);
}

struct point *window_curve(const struct window *window, enum loss loss, const struct scale *x, const struct scale *y,
                           size_t *count)
{
    /* With several inputs each point costs a pass over every x. */
    const int parts = window->row->input_count > 1 ? 12 : 96;
    struct tracer tracer = {window, loss, x, y, NULL, 0};
    struct point last = point_at(&tracer, 0);
    APPEND(tracer.points, tracer.count, last);
    for (int i = 1; i <= parts; i++) {
        const struct point next = point_at(&tracer, (double)i / parts);
        refine(&tracer, last, next);
        last = next;
    }
    *count = tracer.count;
    return tracer.points;
}
