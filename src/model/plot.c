/* Each block's largest magnitudes, under each format's largest value. */
#include "base/memory.h"
#include "model/words/report.h"

#include <math.h>
#include <stdlib.h>

/* A format this many times above every bound, as bf16 is, would flatten the picture. */
static const double far_above = 0x1p20;
static const double half_bar = 0.3;
enum { COLOUR_BAR = 0xB8C4D0 };

static bool is_in_sight(const struct model_result *model, const struct format *format)
{
    for (const struct model_row *row = model->rows; row < model->rows + model->row_count; row++)
        if (format->max < far_above * model_row_result(model, row)->bound.exact &&
            isfinite(model_row_result(model, row)->bound.exact))
            return true;
    return false;
}

static struct panel *add_panel(struct chart *chart, const struct model_result *model, const char *title)
{
    const struct axis blocks = {
        .label = "block", .scale = {.lo = -0.5, .hi = (double)model->block_count - 0.5}, .whole = true};
    struct panel *const panel =
        chart_add_panel(chart, title, blocks, (struct axis){.label = "magnitude", .scale.kind = SCALE_LOG});
    for (size_t i = 0; i < model->formats.count; i++)
        if (is_in_sight(model, &model->formats.items[i]))
            panel_add_rule(panel, model->formats.items[i].name, COLOUR_INK, RULE_AT_Y, model->formats.items[i].max);
    return panel;
}

static void add_outputs(struct panel *panel, const struct model_result *model)
{
    struct chart_series *const bars = model->quick ? NULL : panel_add_series(panel, NULL, SERIES_BOXES, COLOUR_BAR);
    struct chart_series *const bounds = panel_add_series(panel, "out, proved bound", SERIES_LINE, COLOUR_INK);
    struct chart_series *const reached =
        model->quick ? NULL : panel_add_series(panel, "out, reached", SERIES_POINTS, COLOUR_INK);
    for (size_t block = 0; block < model->block_count; block++) {
        const struct stage_result *const out = model->blocks[block].stages[STAGE_OUT];
        if (!out)
            continue;
        const double x = (double)block;
        series_add(bounds, x - half_bar, out->bound.exact);
        series_add(bounds, x + half_bar, out->bound.exact);
        series_add(bounds, x, NAN);
        if (model->quick)
            continue;
        series_add(bars, x - half_bar, fabs(out->reached));
        series_add(bars, x + half_bar, out->bound.exact);
        series_add(reached, x, fabs(out->reached));
    }
}

static void add_stages(struct panel *panel, const struct model_result *model, const enum stage *stages, size_t count,
                       size_t first_colour)
{
    for (size_t i = 0; i < count; i++) {
        /* `act` often lies on `pre`, which must show through. */
        const enum series_style line = stages[i] == STAGE_ACT ? SERIES_DASHED : SERIES_LINE;
        struct chart_series *series = NULL;
        for (size_t block = 0; block < model->block_count; block++) {
            const struct stage_result *const result = model->blocks[block].stages[stages[i]];
            if (!result || isinf(result->bound.exact))
                continue;
            if (!series)
                series = panel_add_series(panel, stage_names[stages[i]], model->block_count > 1 ? line : SERIES_POINTS,
                                          chart_colour(first_colour + i));
            series_add(series, (double)block, result->bound.exact);
        }
    }
}

struct chart model_chart(const struct model_result *model)
{
    char *const title = string_printf("Largest magnitudes in the blocks of %s", model->name);
    struct chart chart = chart_new(title);
    free(title);
    struct text unseen = {0};
    for (size_t i = 0; i < model->formats.count; i++)
        if (!is_in_sight(model, &model->formats.items[i]))
            text_printf(&unseen, "%s%s",
                        unseen.length ? ", " : " Far above the picture: ", model->formats.items[i].name);
    chart_set_note(&chart, "%s A level dashed line is a format's largest value.%s%s",
                   model->quick ? "No input passes a bound."
                                : "The largest output over all inputs lies within each bar.",
                   text_string(&unseen), unseen.length ? "." : "");
    text_free(&unseen);
    static const enum stage outer[] = {STAGE_RESIDUAL, STAGE_ATTENTION_OUT},
                            inner[] = {STAGE_SCORES, STAGE_V, STAGE_PRE, STAGE_ACT, STAGE_PRODUCT};
    struct panel *const stream = add_panel(&chart, model, "The residual stream, and what is added to it");
    add_outputs(stream, model);
    add_stages(stream, model, outer, COUNT_OF(outer), 0);
    add_stages(add_panel(&chart, model, "The bounds inside the sublayers"), model, inner, COUNT_OF(inner),
               COUNT_OF(outer));
    return chart;
}
