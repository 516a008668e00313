/* Two panels: how near each tensor comes to the formats' ceilings, and the worst tensor's magnitudes under the range
 * that each format gives them. */
#include "base/memory.h"
#include "tensor/words/phrases.h"

#include <math.h>
#include <stdlib.h>

enum { PANEL_HEIGHT = 230, NAMED_LAYERS = 4 };

static size_t formats_drawn(const struct tensor_study *study)
{
    return size_min(study->rankings.format_count, FORMATS_IN_DETAIL);
}

/* A ceiling that is further above the data than this would only squeeze the picture. */
static bool is_in_sight(const struct format *format, double amax)
{
    return format->max <= 0x1p24 * amax;
}

static void add_ceiling(struct panel *panel, const struct format *format, size_t index, enum rule_direction direction,
                        double at)
{
    panel_add_rule(panel, phrase_printf("%s ceiling", format->name).text, chart_colour(index), direction, at);
}

static void add_headroom_series(struct panel *panel, const struct tensor_result *first, size_t storage, size_t rank)
{
    const bool named = rank < NAMED_LAYERS;
    struct chart_series *const series =
        panel_add_series(panel, named && first->name ? phrase_tensor(first).text : NULL, SERIES_LINE,
                         named ? chart_colour(CHART_COLOURS - 1 - rank) : COLOUR_GREY);
    series->weight = named ? 1 : 0.4;
    for (const struct tensor_result *result = first; result; result = result->later)
        series_add(series, result->step,
                   isfinite(result->casts[storage].headroom) ? result->casts[storage].headroom : NAN);
}

static void add_steps(struct chart *chart, const struct tensor_study *study)
{
    const struct tensor_rankings *const rankings = &study->rankings;
    const struct format_ranking *const ranking = rankings->formats;
    struct panel *const panel = chart_add_panel(
        chart,
        phrase_printf("Headroom in %s without scaling; below the ceiling's line, it overflows", ranking->format->name)
            .text,
        (struct axis){.label = "step", .whole = true}, (struct axis){.label = "headroom", .scale.kind = SCALE_LOG});
    for (size_t i = rankings->layer_count; i-- > 0;) { /* the worst are drawn last, on top */
        const struct tensor_result *const first = ranking->layers[i].layer->first;
        if (!first->earlier)
            add_headroom_series(panel, first, ranking->shown->storage, first->name ? i : 0);
    }
    for (size_t i = 0; i < formats_drawn(study); i++)
        if (is_in_sight(rankings->formats[i].format, rankings->peak->amax))
            add_ceiling(panel, rankings->formats[i].format, i, RULE_AT_Y,
                        ranking->format->max / rankings->formats[i].format->max);
}

static void add_tensors(struct chart *chart, const struct tensor_study *study)
{
    const struct tensor_rankings *const rankings = &study->rankings;
    struct panel *const panel =
        chart_add_panel(chart, "Each tensor's largest magnitude, without scaling",
                        (struct axis){.label = "tensor, in the order of the file", .whole = true},
                        (struct axis){.label = "largest magnitude", .scale.kind = SCALE_LOG});
    struct chart_series *const finite = panel_add_series(panel, NULL, SERIES_POINTS, COLOUR_INK);
    struct chart_series *const broken =
        rankings->nonfinite_layers
            ? panel_add_series(panel, "holds infinities or NaN too", SERIES_POINTS, chart_colour(FORMATS_IN_DETAIL))
            : finite;
    for (size_t i = 0; i < rankings->layer_count; i++) {
        const struct layer *const layer = &rankings->layers[i];
        const double amax = layer->nonfinite && !layer->peak->nonzeros ? rankings->peak->amax : layer->peak->amax;
        series_add(layer->nonfinite ? broken : finite, (double)i + 1, amax);
    }
    for (size_t i = 0; i < formats_drawn(study); i++)
        if (is_in_sight(rankings->formats[i].format, rankings->peak->amax))
            add_ceiling(panel, rankings->formats[i].format, i, RULE_AT_Y, rankings->formats[i].format->max);
}

static double binade_start(size_t bin)
{
    return power_of_two((int)bin + LEAST_MAGNITUDE_EXPONENT);
}

static struct scale magnitude_scale(const struct tensor_study *study, const struct tensor_result *result)
{
    size_t first = 0;
    while (result->binades[first] == 0)
        first++;
    double hi = result->amax;
    for (size_t i = 0; i < formats_drawn(study); i++)
        if (is_in_sight(study->rankings.formats[i].format, result->amax))
            hi = fmax(hi, study->rankings.formats[i].format->max);
    return (struct scale){.kind = SCALE_LOG, .lo = binade_start(first) / 4, .hi = 8 * hi};
}

static const char *recommendation_of(const struct tensor_study *study, const struct format_ranking *ranking)
{
    if (ranking->chosen->held < study->rankings.finite_layers)
        return "closest";
    return ranking->keeps_wide || ranking->takes_loss_scale ? "also holds" : "recommended";
}

static void add_ranges(struct panel *panel, const struct tensor_study *study, const struct tensor_result *result,
                       size_t index)
{
    const struct format_ranking *const ranking = &study->rankings.formats[index];
    const struct format *const format = ranking->format;
    const size_t chosen = ranking->chosen->storage;
    const struct cast_figures *const cast = &result->casts[chosen];
    const uint32_t colour = chart_colour(index);
    if (study->analysis.storages.items[chosen].recipe.kind != RECIPE_NONE)
        panel_add_band(panel, phrase_printf("%s with no scaling", format->name).text, colour, format->least,
                       format->max, false);
    if (cast->most_unit > 0)
        panel_add_band(
            panel, phrase_printf("%s: %s", recommendation_of(study, ranking), phrase_storage(study, chosen).text).text,
            colour, format->least * cast->least_unit, format->max * cast->most_unit, false);
    if (is_in_sight(format, result->amax))
        add_ceiling(panel, format, index, RULE_AT_X, format->max);
}

static void add_histogram(struct chart *chart, const struct tensor_study *study, const struct tensor_result *result)
{
    static const double foot = 0.5;      /* below the least count, so that a lone outlier shows */
    static const double thinnest = 1.05; /* the last bar ends at the largest magnitude, yet stays visible */
    double tallest = 1;
    for (size_t bin = 0; bin < MAGNITUDE_BINADES; bin++)
        tallest = fmax(tallest, result->binades[bin]);
    struct panel *const panel = chart_add_panel(
        chart, phrase_tensor_at_step(result).text,
        (struct axis){.label = "magnitude", .scale = magnitude_scale(study, result)},
        (struct axis){.label = "elements per binade", .scale = {.kind = SCALE_LOG, .lo = foot, .hi = 2 * tallest}});
    struct chart_series *const bars = panel_add_series(panel, NULL, SERIES_BOXES, COLOUR_GREY);
    for (size_t bin = 0; bin < MAGNITUDE_BINADES; bin++) {
        if (result->binades[bin] > 0) {
            series_add(bars, binade_start(bin), foot);
            series_add(bars, fmin(binade_start(bin + 1), fmax(result->amax, thinnest * binade_start(bin))),
                       result->binades[bin]);
        }
    }
    for (size_t i = 0; i < formats_drawn(study); i++)
        add_ranges(panel, study, result, i);
}

struct chart tensor_chart(const struct tensor_study *study)
{
    const struct tensor_rankings *const rankings = &study->rankings;
    struct chart chart =
        chart_new(phrase_printf("Magnitudes %s, against each format's range", phrase_stage(study).text).text);
    chart.panel_height = PANEL_HEIGHT;
    chart_set_note(&chart,
                   "A bar runs from the least positive value to the largest; with blocks, over all their scales.");
    if (rankings->trend.first)
        add_steps(&chart, study);
    else if (rankings->layer_count > 1 || !rankings->has_nonzeros)
        add_tensors(&chart, study);
    for (size_t i = 0; i < rankings->layer_count; i++) {
        const struct tensor_result *const worst = rankings->formats->layers[i].layer->peak;
        if (worst->nonzeros) {
            add_histogram(&chart, study, worst);
            break;
        }
    }
    return chart;
}
