/* A - B against x, and the two functions themselves. The axes are linear, since any other would show false kinks. */
#include "base/number.h"
#include "base/text.h"
#include "compare/words.h"
#include "report/chart/chart.h"

#include <stdlib.h>

static struct axis x_axis(const struct compared_curves *curves)
{
    return (struct axis){.label = "x", .scale = {.lo = curves->lo, .hi = curves->hi}};
}

static void add_curve(struct chart_series *series, const double x[CURVE_POINTS], const double y[CURVE_POINTS])
{
    for (size_t i = 0; i < CURVE_POINTS; i++)
        series_add(series, x[i], y[i]);
}

static void add_difference(struct chart *chart, const char *title, const struct comparison *comparison,
                           const struct compared_curves *curves)
{
    struct panel *const panel = chart_add_panel(chart, title, x_axis(curves), (struct axis){.label = "A - B"});
    add_curve(panel_add_series(panel, "A - B", SERIES_LINE, COLOUR_INK), curves->x, curves->difference);
    if (curves->lo <= comparison->at && comparison->at <= curves->hi)
        series_add(panel_add_series(panel, "largest", SERIES_POINTS, chart_colour(1)), comparison->at,
                   comparison->difference_at);
}

static void add_functions(struct chart *chart, const struct compared_curves *curves)
{
    struct panel *const panel =
        chart_add_panel(chart, "The functions", x_axis(curves), (struct axis){.label = "value"});
    add_curve(panel_add_series(panel, "A", SERIES_LINE, chart_colour(0)), curves->x, curves->a);
    add_curve(panel_add_series(panel, "B", SERIES_DASHED, chart_colour(1)), curves->x, curves->b);
}

struct chart comparison_chart(const struct comparison *comparison, const struct comparison_curves *curves)
{
    char *const title = string_printf("A = %.60s, B = %.60s", comparison->a.label, comparison->b.label);
    struct chart chart = chart_new(title);
    free(title);
    chart_set_note(&chart, "The largest difference%s is %s, at x = %s.",
                   comparison_is_proven(comparison) ? "" : " found",
                   digits_rounded(comparison->max_abs_difference, 6).text, digits_rounded(comparison->at, 6).text);
    const bool close = curves->has_close_view;
    const struct compared_curves *const first = close ? &curves->close : &curves->whole;
    add_difference(&chart, close ? "The difference near zero" : "The difference", comparison, first);
    add_functions(&chart, first);
    if (close)
        add_difference(&chart, "The difference on the whole range", comparison, &curves->whole);
    return chart;
}
