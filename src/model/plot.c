/* Each block's largest magnitudes, under each format's largest value. */
#include "model/words/report.h"

#include <math.h>
#include <stdlib.h>

/* A format this many times above every bound, as bf16 is, would flatten the picture. */
static const double far_above = 0x1p20;
static const double half_bar = 0.3;
enum { COLOUR_BAR = 0xB8C4D0 };

static bool is_in_sight(const struct model_result *model, const struct format *format)
{
    for (size_t block = 0; block < model->block_count; block++)
        if (model_row_headroom(model, block_worst_row(model, block, format)) < far_above)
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
        model->quick ? NULL : panel_add_series(panel, "out, reached", SERIES_POINTS, chart_colour(STAGE_OUT));
    for (size_t block = 0; block < model->block_count; block++) {
        const struct stage_result *const out = &model->blocks[block].stages[STAGE_OUT];
        const double x = (double)block;
        series_add(bounds, x - half_bar, out->bound);
        series_add(bounds, x + half_bar, out->bound);
        series_add(bounds, x, NAN);
        if (model->quick)
            continue;
        series_add(bars, x - half_bar, fabs(out->reached));
        series_add(bars, x + half_bar, out->bound);
        series_add(reached, x, fabs(out->reached));
    }
}

static void add_inner_stages(struct panel *panel, const struct model_result *model)
{
    for (enum stage stage = 0; stage < STAGE_OUT; stage++) {
        if (!has_stage(model, stage))
            continue;
        /* `act` often lies on `pre`, which must show through. */
        const enum series_style line = stage == STAGE_ACT ? SERIES_DASHED : SERIES_LINE;
        struct chart_series *const series = panel_add_series(
            panel, stage_names[stage], model->block_count > 1 ? line : SERIES_POINTS, chart_colour(stage));
        for (size_t block = 0; block < model->block_count; block++)
            series_add(series, (double)block, model->blocks[block].stages[stage].bound);
    }
}

struct chart model_chart(const struct model_result *model)
{
    char *const title = string_printf("Largest magnitudes in the feed-forward blocks of %s", model->name);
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
    add_outputs(add_panel(&chart, model, "The block's output"), model);
    add_inner_stages(add_panel(&chart, model, "The stages before it, whose bounds are reached"), model);
    return chart;
}
