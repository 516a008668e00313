#include "analysis/plot/window.h"

#include "analysis/sweep/rescale.h"

#include <math.h>

static const double least_size = 0x1p-300, most_size = 0x1p300;

bool row_has_window(const struct sweep *sweep, const struct row_spec *spec)
{
    return !sweep->ranged && !spec->inputs->histogram && !spec->samples;
}

static void find_flushed(struct window *window)
{
    const struct row *const row = window->row;
    if (row->spec->input_count > 1)
        return;
    const double edge = row->spec->inputs->format.least / 2;
    struct evaluator evaluator = {0};
    bool vanishes[3];
    for (int i = 0; i < 3; i++) {
        const double input[INPUT_COUNT] = {(i - 1) * edge / 2};
        vanishes[i] = !(
            fabs(reference_at(&evaluator, piece_cache_formula(row->spec->reference), input, &row->spec->format).value) >
            0);
    }
    evaluator_free(&evaluator);
    window->flushed_lo = vanishes[1] && !vanishes[0] ? -edge : 0;
    window->flushed_hi = vanishes[1] && !vanishes[2] ? edge : 0;
}

double window_probability(const struct window *window, enum loss loss, double size)
{
    const struct row *const row = window->row;
    const double factor = size / distribution_size(&row->spec->inputs->distribution);
    if (loss == LOSS_OVERFLOW)
        return row_probability_at(row, CLASS_OVERFLOW, factor);
    const double flushed = window->flushed_lo < window->flushed_hi
                               ? distribution_mass(&row->spec->inputs->distribution, window->flushed_lo / factor,
                                                   window->flushed_hi / factor)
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
    const struct inputs *const inputs = window->row->spec->inputs;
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
