/* A - B against x, and the two functions themselves. The axes are linear, since any other would show false kinks. */
#include "base/number.h"
#include "base/text.h"
#include "output/chart/chart.h"
#include "output/compare/report.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 1000 };

/* Activations bend within this of zero. A range much wider gets a close view as well. */
static const double close_reach = 8;

struct curves {
    struct axis across;
    double x[SAMPLES], a[SAMPLES], b[SAMPLES], difference[SAMPLES];
};

/* Evenly, with the peak among the samples however narrow it is. */
static void sample_curves(const struct comparison *comparison, double lo, double hi, struct curves *curves)
{
    curves->across = (struct axis){.label = "x", .scale = {.lo = lo, .hi = hi}};
    const double step = (hi - lo) / (SAMPLES - 1), peak = rint((comparison->at - lo) / step);
    for (size_t i = 0; i < SAMPLES; i++)
        curves->x[i] = (double)i == peak ? comparison->at : fmin(lo + step * (double)i, hi);
    comparison_sample(comparison, curves->x, SAMPLES, curves->a, curves->b, curves->difference);
}

static void add_curve(struct chart_series *series, const double x[SAMPLES], const double y[SAMPLES])
{
    for (size_t i = 0; i < SAMPLES; i++)
        series_add(series, x[i], y[i]);
}

static void add_difference(struct chart *chart, const char *title, const struct comparison *comparison,
                           const struct curves *curves)
{
    struct panel *const panel = chart_add_panel(chart, title, curves->across, (struct axis){.label = "A - B"});
    add_curve(panel_add_series(panel, "A - B", SERIES_LINE, COLOUR_INK), curves->x, curves->difference);
    if (curves->across.scale.lo <= comparison->at && comparison->at <= curves->across.scale.hi)
        series_add(panel_add_series(panel, "largest", SERIES_POINTS, chart_colour(1)), comparison->at,
                   comparison->difference_at);
}

static void add_functions(struct chart *chart, const struct curves *curves)
{
    struct panel *const panel =
        chart_add_panel(chart, "The functions", curves->across, (struct axis){.label = "value"});
    add_curve(panel_add_series(panel, "A", SERIES_LINE, chart_colour(0)), curves->x, curves->a);
    add_curve(panel_add_series(panel, "B", SERIES_DASHED, chart_colour(1)), curves->x, curves->b);
}

bool comparison_plot(const struct comparison *comparison, const char *command, const char *path, struct error *error)
{
    if (comparison->lo == comparison->hi)
        return fail_input(error, "--plot: the range is a single point; widen --range");
    char *const title = string_printf("A = %.60s, B = %.60s", comparison->a.label, comparison->b.label);
    struct chart chart = chart_new(title, command);
    free(title);
    chart_set_note(&chart, "The largest difference%s is %s, at x = %s.",
                   comparison_is_proven(comparison) ? "" : " found",
                   digits_rounded(comparison->max_abs_difference, 6).text, digits_rounded(comparison->at, 6).text);
    const double lo = fmax(comparison->lo, -close_reach), hi = fmin(comparison->hi, close_reach);
    const bool close = lo < hi && 2 * (hi - lo) < comparison->hi - comparison->lo;
    struct curves curves;
    sample_curves(comparison, close ? lo : comparison->lo, close ? hi : comparison->hi, &curves);
    add_difference(&chart, close ? "The difference near zero" : "The difference", comparison, &curves);
    add_functions(&chart, &curves);
    if (close) {
        sample_curves(comparison, comparison->lo, comparison->hi, &curves);
        add_difference(&chart, "The difference on the whole range", comparison, &curves);
    }
    const bool ok = chart_save(&chart, path, error);
    chart_free(&chart);
    return ok;
}
