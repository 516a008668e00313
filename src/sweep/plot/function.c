/* The computed staircase over the exact curve: a panel for each format and order, with the functions overlaid. */
#include "base/memory.h"
#include "sweep/plot/plot.h"

#include <math.h>
#include <stdlib.h>

enum { COLOUR_EXACT = 0xC4C4C4, MOST_DOTS = 16 };

struct overlay {
    const struct subject *subject;
    const struct trace *traces, *trace; /* those of all the rows, and the one being drawn */
    struct words legend;
    struct panel *panel;
    struct scale x;
    double lo, hi; /* of the results drawn in the panel */
    bool sampled;  /* some panel shows only some of its inputs */
};

static void note_result(struct overlay *overlay, const struct row *row, double y)
{
    if (isnan(y))
        return;
    y = fmax(fmin(y, row->spec->format.max), -row->spec->format.max);
    overlay->lo = fmin(overlay->lo, y);
    overlay->hi = fmax(overlay->hi, y);
}

static void add_exact(struct overlay *overlay, const struct row *row, struct chart_series *series)
{
    for (size_t i = 0; i < TRACE_POINTS; i++) {
        series_add(series, overlay->trace->exact[i].x, overlay->trace->exact[i].y);
        note_result(overlay, row, overlay->trace->exact[i].y);
    }
    series_add(series, NAN, NAN);
}

/* A step spans the reals that round to its input: from side 0 to side 1. */
static double step_edge(const struct row *row, double x, unsigned side)
{
    const struct format *const in = &row->spec->inputs->format;
    return fmax(fmin(format_edge(in, format_rank(in, x) + side), in->max), -in->max);
}

static void add_staircase(struct overlay *overlay, const struct row *row, struct chart_series *series)
{
    const struct trace *const trace = overlay->trace;
    struct chart_series *const dots = panel_add_series(overlay->panel, NULL, SERIES_POINTS, series->colour);
    for (size_t i = 0; i < trace->count; i++) {
        const struct step_point step = trace->computed[i];
        const double y = isfinite(step.y) ? step.y : NAN;
        series_add(series, step_edge(row, step.x, 0), y);
        series_add(series, step_edge(row, step.x, 1), y);
        if (trace->count <= MOST_DOTS)
            series_add(dots, step.x, y);
        note_result(overlay, row, y);
    }
}

static void add_bands(const struct overlay *overlay, const struct row *row, enum input_class kind, const char *owner,
                      uint32_t colour)
{
    const struct trace *const trace = overlay->trace;
    char *const label = string_printf("%s%s%s", band_name(kind), owner ? ": " : "", owner ? owner : "");
    for (size_t first = 0, last; first < trace->count; first = last + 1) {
        last = first;
        if (!(trace->computed[first].classes >> kind & 1))
            continue;
        while (last + 1 < trace->count && trace->computed[last + 1].classes >> kind & 1)
            last++;
        panel_add_band(overlay->panel, label, colour, step_edge(row, trace->computed[first].x, 0),
                       step_edge(row, trace->computed[last].x, 1), false);
    }
    free(label);
}

/* One function shows each arithmetic. Several show one each, or the picture would be a tangle. */
static void add_group(struct overlay *overlay, const struct group *group)
{
    const struct sweep *const sweep = overlay->subject->sweep;
    const bool several = overlay->subject->count > 1;
    const size_t count = several ? 1 : group->count;
    if (!several)
        panel_add_legend(overlay->panel, sweep, group, &overlay->legend);
    for (size_t i = count; i-- > 0;) {
        const struct row *const row = group_layer(group, i);
        overlay->trace = &overlay->traces[row - sweep->rows];
        overlay->sampled |= !overlay->trace->complete;
        char *const label = several ? copy_string(row->spec->function->label) : row_legend(sweep, row->spec);
        struct chart_series *const series =
            panel_add_curve(overlay->panel, label, words_add_once(&overlay->legend, label));
        add_staircase(overlay, row, series);
        if (i == 0) {
            add_exact(overlay, row, overlay->panel->series[0]);
            add_bands(overlay, row, CLASS_OVERFLOW, several ? label : NULL, several ? series->colour : COLOUR_GREY);
            add_bands(overlay, row, CLASS_UNDEFINED, several ? label : NULL, several ? series->colour : COLOUR_GREY);
        }
        add_bands(overlay, row, CLASS_SPURIOUS_NONFINITE, several || count > 1 ? label : NULL, series->colour);
        free(label);
    }
}

/* The y axis follows x: linear for a narrow range, else linear only within 1, where activations bend. */
static void finish_panel(const struct overlay *overlay, const struct row *like)
{
    struct panel *const panel = overlay->panel;
    const double max = like->spec->format.max;
    struct scale y = {.kind = overlay->x.kind, .lo = overlay->lo, .hi = overlay->hi, .linear_below = 1};
    if (y.lo > y.hi)
        y.lo = y.hi = 0;
    if (y.lo == y.hi) {
        y.lo = fmin(y.lo, 0);
        y.hi = fmax(y.hi, 0);
    }
    if (fmax(-y.lo, y.hi) <= 8)
        y.kind = SCALE_LINEAR;
    y = scale_padded(y, 0.05, 0.08);
    panel->y.scale = y;
    const struct digits ceiling = digits_rounded(max, 5);
    char *const negative = string_printf("-%s", ceiling.text);
    panel_add_rule(panel, ceiling.text, COLOUR_INK, RULE_AT_Y, max);
    panel_add_rule(panel, negative, COLOUR_INK, RULE_AT_Y, -max);
    if (y.hi >= max || y.lo <= -max)
        panel_add_series(panel, "the format's ceiling", SERIES_DASHED, COLOUR_INK)->weight = 0.6;
    free(negative);
}

static bool same_panel(const struct row *a, const struct row *b)
{
    return a->spec->order == b->spec->order && strcmp(a->spec->format.name, b->spec->format.name) == 0;
}

static void add_panel(struct chart *chart, struct overlay *overlay, const struct row *like)
{
    overlay->x = overlay->traces[like - overlay->subject->sweep->rows].x;
    overlay->lo = INFINITY;
    overlay->hi = -INFINITY;
    struct text label = {0};
    char *const title = string_printf("%s %s (ceiling %s)", like->spec->format.name, order_words(like->spec->order),
                                      digits_rounded(like->spec->format.max, 5).text);
    overlay->panel = chart_add_panel(chart, title, plot_axis(&label, "x", overlay->x),
                                     (struct axis){.label = order_words(like->spec->order)});
    free(title);
    text_free(&label);
    panel_add_series(overlay->panel, "exact", SERIES_LINE, COLOUR_EXACT)->weight = 2.2;
    for (struct group group = {0}; subject_next_group(overlay->subject, &group);)
        if (same_panel(group.lead, like))
            add_group(overlay, &group);
    finish_panel(overlay, like);
}

void plot_function(struct chart *chart, const struct subject *subject, const struct trace *traces)
{
    struct overlay overlay = {.subject = subject, .traces = traces};
    const struct row *lead = NULL;

    for (struct group group = {0}; next_group(subject->sweep, subject->functions, &group);) {
        lead = group.lead;
        add_panel(chart, &overlay, lead);
    }
    chart->columns = subject_columns(subject, chart->panel_count);
    char *const arithmetic = lead && subject->count > 1 ? row_legend(subject->sweep, lead->spec) : copy_string("");
    chart_set_note(chart, "A step spans the reals that round to one input%s%s.%s%s%s",
                   *arithmetic ? "; results are for " : "", arithmetic,
                   overlay.legend.count > 1 && subject->count == 1 ? " Where lines agree, the first hides the rest."
                                                                   : "",
                   overlay.sampled ? " Where inputs are denser than pixels, a spread of them is drawn." : "",
                   overlay.x.kind == SCALE_LINEAR ? "" : " Axes are logarithmic beyond 1; a narrow --range is linear.");
    free(arithmetic);

    words_free(&overlay.legend);
}
