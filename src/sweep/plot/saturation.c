/* Overflow and underflow against the scale of the inputs: a panel for each function and order, and for each format two
 * curves and a bar that spans the window between them. */
#include "sweep/plot/plot.h"

#include <math.h>
#include <stdlib.h>

static void add_curve(struct panel *panel, const struct curve *curve, enum series_style style, uint32_t colour,
                      const char *label)
{
    struct chart_series *const series = panel_add_series(panel, label, style, colour);
    for (size_t i = 0; i < curve->count; i++)
        series_add(series, curve->points[i].x, curve->points[i].y);
}

static void add_bar(struct panel *panel, const struct row *row, uint32_t colour)
{
    const struct window *const window = &row->window;
    struct text label = {0};
    text_printf(&label, "%s: ", row->spec->format.name);
    const struct digits lo = digits_rounded(window->lo, 3), hi = digits_rounded(window->hi, 3);
    if (isnan(window->hi))
        text_add(&label, "its overflow does not grow steadily with the scale");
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
                               const struct saturation *saturation)
{
    const struct sweep *const sweep = subject->sweep;
    struct text title = {0}, label = {0};
    text_printf(&title, "%s%s%s", subject->count > 1 ? like->spec->function->label : "", subject->count > 1 ? " " : "",
                order_words(like->spec->order));
    char *const name = sweep->distribution.kind == DIST_DATA
                           ? string_printf("multiple of the data")
                           : string_printf("%s of the inputs", distribution_size_name(&sweep->distribution));
    struct panel *const panel = chart_add_panel(chart, text_string(&title), plot_axis(&label, name, saturation->x),
                                                (struct axis){.label = "probability", .scale = saturation->y});
    panel_add_rule(panel, "risk", COLOUR_GREY, RULE_AT_Y, sweep->risk);
    if (like->spec->input_count == 1)
        panel_add_rule(panel, "1%", COLOUR_GREY, RULE_AT_Y, WINDOW_UNDERFLOW);
    free(name);
    text_free(&title);
    text_free(&label);
    return panel;
}

static void fill_panel(struct panel *panel, const struct sweep *sweep, const struct row *like,
                       const struct saturation *saturation)
{
    size_t formats = 0;
    for (size_t i = 0; i < saturation->count; i++) {
        const struct row *const row = saturation->items[i].row;
        const struct window *const window = &row->window;
        const struct curve *const curves = saturation->items[i].curves;
        if (row->spec->function != like->spec->function || row->spec->order != like->spec->order)
            continue;
        const uint32_t colour = chart_colour(formats++);
        add_curve(panel, &curves[LOSS_OVERFLOW], SERIES_LINE, colour, row->spec->format.name);
        add_curve(panel, &curves[LOSS_UNDERFLOW], SERIES_DASHED, colour, NULL);
        add_bar(panel, row, colour);
        if (!window->inputs_limit && window->hi > 0)
            series_add(panel_add_series(panel, NULL, SERIES_POINTS, colour), window->hi, sweep->risk);
    }
    panel_add_series(panel, "overflow", SERIES_LINE, COLOUR_INK);
    if (like->spec->input_count == 1)
        panel_add_series(panel, "underflow to zero", SERIES_DASHED, COLOUR_INK);
    panel_add_series(panel, "safe scale", SERIES_POINTS, COLOUR_INK);
}

void plot_saturation(struct chart *chart, const struct subject *subject, const struct saturation *saturation)
{
    const struct sweep *const sweep = subject->sweep;
    const struct window_curves *const items = saturation->items;
    bool starred = false, unknown = false, known = false, returns = false;
    for (size_t i = 0; i < saturation->count; i++) {
        const struct row *const row = items[i].row;
        returns |= !isnan(row->window.underflow_again);
        starred |= row->window.inputs_limit;
        unknown |= isnan(row->window.lo);
        known |= !isnan(row->window.lo);
        bool is_first = true;
        for (size_t k = 0; k < i; k++)
            is_first &=
                items[k].row->spec->function != row->spec->function || items[k].row->spec->order != row->spec->order;
        if (is_first)
            fill_panel(add_panel(chart, subject, row, saturation), sweep, row, saturation);
    }
    if (chart->panel_count == 1 && items->row->spec->order == ORDER_VALUE)
        chart->panels[0]->title[0] = '\0';
    chart->columns = subject->count > 1 ? subject_columns(subject, chart->panel_count) : 1;
    chart->panel_height = chart->panel_count > 1 ? 220 : 300;
    chart_set_note(chart,
                   "Inputs are %s, spread wider or narrower about %s. A bar runs %sto the safe scale, where overflow "
                   "reaches %s.%s%s%s",
                   sweep->distribution.name, digits_rounded(distribution_centre(&sweep->distribution), 6).text,
                   known ? "from where underflow first falls to 1% " : "up ", digits_rounded(sweep->risk, 3).text,
                   starred ? " *The results never overflow that often, but here the inputs do." : "",
                   returns ? " Underflow that rises again, as in a vanishing tail, does not end a bar." : "",
                   unknown ? " Underflow is left out where it cannot be rescaled, as with several inputs." : "");
}
