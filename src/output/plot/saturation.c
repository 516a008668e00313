/* Overflow and underflow against the scale of the inputs: a panel for each function and order, and for each format two
 * curves and a bar that spans the window between them. */
#include "analysis/plot/window.h"
#include "base/memory.h"
#include "output/plot/plot.h"

#include <math.h>
#include <stdlib.h>

/* Spans the windows' ends that lie within a factor of `reach` of 1. */
static struct scale span_ends(const struct window *windows, size_t count, double reach)
{
    struct scale scale = {.kind = SCALE_LOG, .lo = INFINITY};
    for (size_t i = 0; i < 2 * count; i++) {
        const double end = i % 2 ? windows[i / 2].hi : windows[i / 2].lo;
        if (end > 1 / reach && end < reach) {
            scale.lo = fmin(scale.lo, end);
            scale.hi = fmax(scale.hi, end);
        }
    }
    return scale;
}

/* Beside narrower formats, the bar of one as wide as bf16 runs off the axis; its label still gives the ends. */
static struct scale size_scale(const struct window *windows, size_t count)
{
    struct scale scale = span_ends(windows, count, 1e9);
    if (scale.lo > scale.hi)
        scale = span_ends(windows, count, INFINITY);
    scale.lo = fmin(scale.lo, 1) / 100;
    scale.hi = fmax(scale.hi, 1) * 30;
    return scale;
}

static void add_curve(struct panel *panel, const struct window *window, enum loss loss, uint32_t colour,
                      const char *label)
{
    struct chart_series *const series =
        panel_add_series(panel, label, loss == LOSS_OVERFLOW ? SERIES_LINE : SERIES_DASHED, colour);
    size_t count;
    struct point *const points = window_curve(window, loss, &panel->x.scale, &panel->y.scale, &count);
    for (size_t i = 0; i < count; i++)
        series_add(series, points[i].x, points[i].y);
    free(points);
}

static void add_bar(struct panel *panel, const struct window *window, uint32_t colour)
{
    struct text label = {0};
    text_printf(&label, "%s: ", window->row->format.name);
    const struct digits lo = digits_rounded(window->lo, 3), hi = digits_rounded(window->hi, 3);
    if (isnan(window->hi))
        text_add(&label, "overflows in too many runs to rescale");
    else if (window->hi == 0)
        text_add(&label, "overflows at every scale");
    else if (isinf(window->lo))
        text_printf(&label, "no window; safe to %s", hi.text);
    else if (window->lo > 0)
        text_printf(&label, "%s to %s", lo.text, hi.text);
    else
        text_printf(&label, "up to %s", hi.text);
    if (window->inputs_limit && window->hi > 0)
        text_add(&label, "*");
    const double end = fmax(window->hi, 0);
    panel_add_band(panel, text_string(&label), colour, isnan(window->lo) ? 0 : fmin(window->lo, end), end, false);
    text_free(&label);
}

static struct panel *add_panel(struct chart *chart, const struct subject *subject, const struct row *like,
                               struct scale x)
{
    const struct sweep *const sweep = subject->sweep;
    struct text title = {0}, label = {0};
    text_printf(&title, "%s%s%s", subject->count > 1 ? like->function->label : "", subject->count > 1 ? " " : "",
                order_words(like->order));
    char *const name = string_printf("%s of the inputs", distribution_size_name(&sweep->distribution));
    const struct scale y = {.kind = SCALE_LOG, .lo = fmax(fmin(sweep->risk / 100, 1e-8), 1e-300), .hi = 2};
    struct panel *const panel = chart_add_panel(chart, text_string(&title), plot_axis(&label, name, x),
                                                (struct axis){.label = "probability", .scale = y});
    panel_add_rule(panel, "risk", COLOUR_GREY, RULE_AT_Y, sweep->risk);
    if (like->input_count == 1)
        panel_add_rule(panel, "1%", COLOUR_GREY, RULE_AT_Y, WINDOW_UNDERFLOW);
    free(name);
    text_free(&title);
    text_free(&label);
    return panel;
}

static void fill_panel(struct panel *panel, const struct sweep *sweep, const struct row *like,
                       const struct window *windows, size_t count)
{
    size_t formats = 0;
    for (const struct window *window = windows; window < windows + count; window++) {
        if (window->row->function != like->function || window->row->order != like->order)
            continue;
        const uint32_t colour = chart_colour(formats++);
        add_curve(panel, window, LOSS_OVERFLOW, colour, window->row->format.name);
        add_curve(panel, window, LOSS_UNDERFLOW, colour, NULL);
        add_bar(panel, window, colour);
        if (!window->inputs_limit && window->hi > 0)
            series_add(panel_add_series(panel, NULL, SERIES_POINTS, colour), window->hi, sweep->risk);
    }
    panel_add_series(panel, "overflow", SERIES_LINE, COLOUR_INK);
    if (like->input_count == 1)
        panel_add_series(panel, "underflow to zero", SERIES_DASHED, COLOUR_INK);
    panel_add_series(panel, "safe scale", SERIES_POINTS, COLOUR_INK);
}

void plot_saturation(struct chart *chart, const struct subject *subject)
{
    const struct sweep *const sweep = subject->sweep;
    struct window *windows = NULL;
    size_t count = 0;
    bool starred = false, unknown = false, known = false, returns = false;
    for (struct group group = {0}; subject_next_group(subject, &group);) {
        if (group.lead->samples)
            continue;
        const struct window window = window_of(sweep, group.lead);
        APPEND(windows, count, window);
        returns |= window.lo < window.hi && window_probability(&window, LOSS_UNDERFLOW, window.hi) > WINDOW_UNDERFLOW;
        starred |= window.inputs_limit;
        *(isnan(window.lo) ? &unknown : &known) = true;
    }
    const struct scale x = size_scale(windows, count);
    for (size_t i = 0; i < count; i++) {
        const struct row *const row = windows[i].row;
        bool is_first = true;
        for (size_t k = 0; k < i; k++)
            is_first &= windows[k].row->function != row->function || windows[k].row->order != row->order;
        if (is_first)
            fill_panel(add_panel(chart, subject, row, x), sweep, row, windows, count);
    }
    if (count && chart->panel_count == 1 && windows->row->order == ORDER_VALUE)
        chart->panels[0]->title[0] = '\0';
    chart->columns = subject->count > 1 ? subject_columns(subject, chart->panel_count) : 1;
    chart->panel_height = chart->panel_count > 1 ? 220 : 300;
    chart_set_note(chart, "Inputs are %s, rescaled. A bar runs %sto the safe scale, where overflow reaches %s.%s%s%s",
                   sweep->distribution.name, known ? "from where underflow first falls to 1% " : "up ",
                   digits_rounded(sweep->risk, 3).text,
                   starred ? " *The results never overflow that often, but here the inputs do." : "",
                   returns ? " Underflow that rises again, as in a vanishing tail, does not end a bar." : "",
                   unknown ? " Underflow is left out where it cannot be rescaled, as with several inputs." : "");
    free(windows);
}
