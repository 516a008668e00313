/* The kinds of tensor that are most at risk, each named by its worst layer: against depth, and against the step. */
#include "tensor/live/report.h"

#include "base/memory.h"
#include "tensor/words/phrases.h"

#include <math.h>

enum { KINDS_DRAWN = 6 };

/* Where an infinity is drawn, in multiples of the format's largest value. */
static const double infinity_drawn_at = 4;

static double drawn_magnitude(double amax, const struct format *format)
{
    return isinf(amax) ? infinity_drawn_at * format->max : amax;
}

/* A limit that is further above the data than this would only squeeze the picture. */
static bool limit_is_in_sight(const struct live_survey *survey, const struct format *format)
{
    return survey->first || format->max <= 0x1p24 * survey->largest->amax;
}

static void add_depths(struct chart *chart, const struct live_survey *survey, const struct format *format)
{
    struct panel *const panel =
        chart_add_panel(chart, "The largest magnitude of each kind, layer by layer",
                        (struct axis){.label = "layer (0 for a tensor outside the layers)", .whole = true},
                        (struct axis){.label = "largest magnitude", .scale.kind = SCALE_LOG});
    for (size_t i = 0; i < size_min(survey->kind_count, KINDS_DRAWN); i++) {
        const struct row_kind *const kind = &survey->kinds[i];
        struct chart_series *const points =
            panel_add_series(panel, phrase_tensor(kind->worst).text, SERIES_POINTS, chart_colour(i));
        struct chart_series *const line = panel_add_series(panel, NULL, SERIES_LINE, chart_colour(i));
        line->weight = 0.5;
        for (size_t r = 0; r < kind->count; r++) {
            const double depth = fmax(live_depth_of(kind->rows[r]), 0);
            const double magnitude = drawn_magnitude(kind->rows[r]->nonfinite ? INFINITY : kind->rows[r]->amax, format);
            series_add(points, depth, magnitude);
            series_add(line, depth, magnitude);
        }
    }
    if (limit_is_in_sight(survey, format))
        panel_add_rule(panel, phrase_printf("%s ends", format->name).text, COLOUR_INK, RULE_AT_Y, format->max);
}

static void add_steps(struct chart *chart, const struct live_survey *survey, const struct format *format)
{
    struct panel *const panel = chart_add_panel(chart, "The headroom of the named tensors, without scaling",
                                                (struct axis){.label = "step", .whole = true},
                                                (struct axis){.label = "headroom", .scale.kind = SCALE_LOG});
    for (size_t i = 0; i < size_min(survey->kind_count, KINDS_DRAWN); i++) {
        const struct row_traits *const traits = &survey->kinds[i].worst->traits;
        struct chart_series *const line = panel_add_series(panel, NULL, SERIES_LINE, chart_colour(i));
        for (const struct point *point = traits->trend; point < traits->trend + traits->trend_count; point++)
            series_add(line, point->x, point->y > 0 ? format->max / drawn_magnitude(point->y, format) : NAN);
    }
    if (limit_is_in_sight(survey, format))
        panel_add_rule(panel, "overflow", COLOUR_INK, RULE_AT_Y, 1);
}

struct chart live_chart(const struct tensor_study *study, const struct live_survey *survey)
{
    const struct format *const format = &study->analysis.storages.items[survey->storage].format;
    struct chart chart = chart_new(phrase_printf("The tensors that come nearest to the end of %s", format->name).text);
    chart_set_note(&chart, "A kind is named by the layer that overflows first, or else by its largest.%s",
                   study->rankings.nonfinite_layers ? " An infinity or NaN is drawn at 4 times the format's limit."
                                                    : "");
    add_depths(&chart, survey, format);
    if (survey->largest->traits.trend_count > 1)
        add_steps(&chart, survey, format);
    return chart;
}
