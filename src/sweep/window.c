#include "sweep/window.h"

#include "base/bounds.h"
#include "sweep/rescale.h"

#include <math.h>

static const double least_size = 0x1p-300, most_size = 0x1p300;

bool row_has_window(const struct sweep *sweep, const struct row_spec *spec)
{
    return !sweep->ranged && !spec->inputs->histogram && !spec->samples;
}

static void find_flushed(struct row *row, struct evaluator *evaluator)
{
    const struct row_spec *const spec = row->spec;
    const double edge = spec->inputs->format.least / 2;
    bool vanishes[3];
    for (int i = 0; i < 3; i++) {
        const double input[INPUT_COUNT] = {(i - 1) * edge / 2};
        vanishes[i] =
            !(fabs(reference_at(evaluator, piece_cache_formula(spec->reference), input, &spec->format).value) > 0);
    }
    row->flushed_lo = vanishes[1] && !vanishes[0] ? -edge : 0;
    row->flushed_hi = vanishes[1] && !vanishes[2] ? edge : 0;
}

static double factor_for(const struct row *row, double size)
{
    return size / distribution_size(&row->spec->inputs->distribution);
}

static struct distribution distribution_at(const struct row *row, double size)
{
    return distribution_widened(&row->spec->inputs->distribution, factor_for(row, size));
}

double row_loss_at(const struct row *row, enum loss loss, double size)
{
    if (loss == LOSS_OVERFLOW)
        return row_probability_at(row, CLASS_OVERFLOW, HOLD_CENTRE, factor_for(row, size));
    const struct distribution distribution = distribution_at(row, size);
    return row_probability_at(row, CLASS_UNDERFLOW_ZERO, HOLD_CENTRE, factor_for(row, size)) +
           distribution_mass(&distribution, row->flushed_lo, row->flushed_hi);
}

typedef bool size_test(const struct row *row, double size, double level);

static bool underflow_is_rare(const struct row *row, double size, double level)
{
    return row_loss_at(row, LOSS_UNDERFLOW, size) <= level;
}

static bool underflow_is_common(const struct row *row, double size, double level)
{
    return !underflow_is_rare(row, size, level);
}

static bool inputs_overflow(const struct row *row, double size, double level)
{
    const struct format *const in = &row->spec->inputs->format;
    const struct distribution distribution = distribution_at(row, size);
    const double limit = in->max + format_spacing(in, in->max) / 2;
    return distribution_mass(&distribution, -INFINITY, -limit) + distribution_mass(&distribution, limit, INFINITY) >=
           level;
}

static bool branch_saturates(const struct row *row, double size, double level)
{
    const struct distribution distribution = distribution_at(row, size);
    return row_loss_at(row, LOSS_OVERFLOW, size) > level * distribution_mass(&distribution, 0, INFINITY);
}

/* The least size from `least` on that passes the test; infinite if none up to `most` does. */
static double first_size(const struct row *row, size_test *passes, double level, double least, double most)
{
    struct bounds size = {least, least};
    while (!passes(row, size.hi, level)) {
        if (size.hi >= most)
            return INFINITY;
        size = (struct bounds){size.hi, fmin(size.hi * 1.25, most)};
    }
    while (size.hi - size.lo > 1e-7 * size.hi)
        bounds_halve(&size, !passes(row, bounds_middle(size), level));
    return size.hi > least_size ? size.hi : 0;
}

static double finite_or_nan(double size)
{
    return isfinite(size) ? size : NAN;
}

static struct window window_of(const struct row *row, double risk)
{
    struct window window = {.lo = NAN,
                            .hi = row->safe_spread * distribution_size(&row->spec->inputs->distribution),
                            .underflow_again = NAN};
    window.inputs_limit = isnan(window.hi) && !isnan(row_loss_at(row, LOSS_OVERFLOW, 1));
    if (window.inputs_limit)
        window.hi = first_size(row, inputs_overflow, risk, least_size, most_size);
    if (isnan(window.hi) || isnan(row_loss_at(row, LOSS_UNDERFLOW, 1)))
        return window;
    const double most = fmin(window.hi, most_size);
    window.lo = first_size(row, underflow_is_rare, WINDOW_UNDERFLOW, least_size, most);
    if (window.lo < most)
        window.underflow_again =
            finite_or_nan(first_size(row, underflow_is_common, WINDOW_UNDERFLOW, fmax(window.lo, least_size), most));
    return window;
}

static bool has_quadratic_branch(const struct row *row)
{
    const struct row_spec *const spec = row->spec;
    return spec->function->activation && spec->function->activation->quadratic && spec->order == ORDER_VALUE &&
           spec->input_count == 1 && row->tally.totals.extent[CLASS_OVERFLOW].first > inputs_below(spec->inputs, 0);
}

/* Then a wider distribution overflows less, as for 1/x, and a window that ends at the safe spread would mislead. */
static bool overflows_near_centre(const struct row *row)
{
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    const double onset = row->onset[CLASS_OVERFLOW];
    for (size_t i = 0; i < runs->kept; i++) {
        const struct span run = runs->spans[i];
        if (row_x(row->spec, run.first) <= onset && onset <= row_x(row->spec, run.last))
            return run.first > row->spec->span.first && run.last < row->spec->span.last;
    }
    return false;
}

void row_find_window(const struct sweep *sweep, struct row *row, struct evaluator *evaluator)
{
    const struct distribution *const distribution = &sweep->distribution;
    row->underflow = row->tally.totals.classes[CLASS_UNDERFLOW_ZERO].probability;
    row->has_quadratic_branch = has_quadratic_branch(row);
    row->safe_scale = row->safe_spread = NAN;
    row->window = (struct window){.lo = NAN, .hi = NAN, .underflow_again = NAN};
    for (int i = 0; i < SATURATION_LEVELS; i++)
        row->saturation_size[i] = NAN;
    if (!row_has_window(sweep, row->spec))
        return;
    if (row->spec->input_count == 1)
        find_flushed(row, evaluator);
    row->underflow = fmin(row->underflow + distribution_mass(distribution, row->flushed_lo, row->flushed_hi), 1);
    row->safe_scale = row_factor_at_risk(row, SCALE_ALL, sweep->risk);
    row->safe_spread = distribution_centre(distribution) == 0 && distribution->kind != DIST_LOGNORMAL
                           ? row->safe_scale
                           : row_factor_at_risk(row, HOLD_CENTRE, sweep->risk);
    if (overflows_near_centre(row))
        return;
    row->window = window_of(row, sweep->risk);
    for (int i = 0; row->has_quadratic_branch && i < SATURATION_LEVELS; i++)
        row->saturation_size[i] =
            finite_or_nan(first_size(row, branch_saturates, saturation_levels[i], least_size, most_size));
}
