/* The ULP error against x: a panel for each format and order, and a colour for each arithmetic or variant. */
#include "report/report.h"
#include "sweep/plot/plot.h"

#include <math.h>
#include <stdlib.h>

/* One row as it is drawn. */
struct drawing {
    const struct row *row;
    const struct band *bins;
    size_t bin_count;
    char *legend;
    size_t index; /* in the legend */
};

static double capped(double error)
{
    return fmin(error, 1e300);
}

static void add_bands(struct panel *panel, const struct drawing *drawing, enum input_class kind, bool alone)
{
    const bool shared = band_is_shared(kind);
    char *const label = shared || alone ? string_printf("%s", band_name(kind))
                                        : string_printf("%s: %s", band_name(kind), drawing->legend);
    const struct band *const bins = drawing->bins;
    for (size_t first = 0, last; first < drawing->bin_count; first = last + 1) {
        last = first;
        if (!bins[first].totals.classes[kind].count)
            continue;
        while (last + 1 < drawing->bin_count && bins[last + 1].totals.classes[kind].count)
            last++;
        panel_add_band(panel, label, shared ? COLOUR_GREY : chart_colour(drawing->index),
                       row_x(drawing->row->spec, bins[first].totals.extent[kind].first),
                       row_x(drawing->row->spec, bins[last].totals.extent[kind].last), shared);
    }
    free(label);
}

static bool is_measured(const struct drawing *drawing, size_t bin)
{
    return bin < drawing->bin_count && drawing->bins[bin].totals.measured.count > 0;
}

static bool is_level(const struct drawing *drawing, size_t bin, double error)
{
    return is_measured(drawing, bin) && rint(drawing->bins[bin].totals.worst.error * 1e4) == rint(error * 1e4);
}

/* The line runs through the worst input of each bin. Dots mark the worst of all, and any that the line would miss. */
static void add_errors(struct panel *panel, const struct drawing *drawing)
{
    const uint32_t colour = chart_colour(drawing->index);
    struct chart_series *const line = panel_add_curve(panel, NULL, drawing->index);
    struct chart_series *const dots = panel_add_series(panel, NULL, SERIES_POINTS, colour);
    const bool few = span_length(drawing->row->spec->span) <= PLOT_BINS / 4;
    const struct peak *const worst = &drawing->row->tally.totals.worst;
    dots->weight = 0.8;
    for (size_t i = 0; i < drawing->bin_count; i++) {
        const struct peak *const peak = &drawing->bins[i].totals.worst;
        if (!is_measured(drawing, i)) {
            series_add(line, NAN, NAN);
            continue;
        }
        if (!is_level(drawing, i - 1, peak->error) || !is_level(drawing, i + 1, peak->error))
            series_add(line, peak->input[0], capped(peak->error));
        if (few || (!is_measured(drawing, i - 1) && !is_measured(drawing, i + 1)) ||
            (peak->input[0] == worst->input[0] && worst->error > 0.5))
            series_add(dots, peak->input[0], capped(peak->error));
    }
}

static struct axis error_axis(double largest)
{
    if (largest <= 12)
        return (struct axis){.label = "error in ULP",
                             .scale = scale_padded((struct scale){.hi = fmax(largest, 0.6)}, 0.03, 0.05)};
    const struct scale scale = {.kind = SCALE_SIGNED_LOG, .hi = capped(largest), .linear_below = 1};
    return (struct axis){.label = "error in ULP (log above 1)", .scale = scale_padded(scale, 0.03, 0.05)};
}

static struct panel *add_panel(struct chart *chart, const struct subject *subject, const struct group *group,
                               const struct plot_bins *bins)
{
    const struct row *const lead = group->lead;
    double largest = -1;
    for (size_t i = 0; i < group->count; i++)
        largest = fmax(largest, group->rows[i].tally.totals.worst.error);
    struct text title = {0}, label = {0};
    if (subject->count > 1)
        text_printf(&title, "%s, ", lead->spec->function->label);
    text_printf(&title, "%s %s: ", lead->spec->format.name, order_words(lead->spec->order));
    if (largest > 0)
        text_printf(&title, "up to %s ULP", digits_ulp(largest).text);
    else
        text_add(&title, largest == 0 ? "no error" : "no result to measure");
    const struct scale x = scale_padded(bins->x, 0.008, 0.008);
    struct panel *const panel = chart_add_panel(
        chart, text_string(&title),
        plot_axis(&label, bins->zoomed ? "x, zoomed: no error above 1 ULP lies outside" : "x", x), error_axis(largest));
    text_free(&title);
    text_free(&label);
    return panel;
}

static void add_group(struct chart *chart, const struct subject *subject, const struct group *group,
                      const struct plot_bins *bins, struct words *legend)
{
    struct panel *const panel = add_panel(chart, subject, group, &bins[group->lead - subject->sweep->rows]);
    panel_add_legend(panel, subject->sweep, group, legend);
    for (size_t i = group->count; i-- > 0;) {
        const struct row *const row = group_layer(group, i);
        const struct bands bands = bins[row - subject->sweep->rows].bands;
        struct drawing drawing = {row, bands.items, bands.count, .legend = row_legend(subject->sweep, row->spec)};
        drawing.index = words_add_once(legend, drawing.legend);
        add_errors(panel, &drawing);
        for (enum input_class kind = 0; kind < CLASS_COUNT; kind++)
            if (band_name(kind) && (i + 1 == group->count || !band_is_shared(kind)))
                add_bands(panel, &drawing, kind, group->count == 1);

        free(drawing.legend);
    }
    panel_add_series(panel, "0.5 ULP: correct rounding", SERIES_DASHED, COLOUR_INK)->weight = 0.6;
    panel_add_rule(panel, "0.5", COLOUR_INK, RULE_AT_Y, 0.5);
}

void plot_error(struct chart *chart, const struct subject *subject, const struct plot_bins *bins)
{
    struct words legend = {0};
    size_t map_columns = 0;
    for (struct group group = {0}; subject_next_group(subject, &group);) {
        if (group.lead->spec->input_count > 1 && !group.lead->map)
            continue;
        if (group.lead->spec->input_count > 1) {
            for (size_t i = 0; i < group.count; i++)
                plot_map(chart, subject, &group.rows[i], bins[group.lead - subject->sweep->rows].x);
            map_columns = 2;
        } else {
            add_group(chart, subject, &group, bins, &legend);
        }
    }
    chart->has_maps = map_columns > 0;
    chart->columns = map_columns ? map_columns : subject_columns(subject, chart->panel_count);
    chart->panel_height = map_columns ? 360 : chart->panel_height;
    chart_set_note(
        chart, "Every input is tried.%s%s%s",
        legend.count ? " Lines join the largest error in each bin of x; bars mark overflow and spurious results." : "",
        legend.count > 1 ? " Where lines agree, the first hides the rest." : "",
        map_columns ? " A cell of a map shows the worst that happens in it." : "");
    words_free(&legend);
}
