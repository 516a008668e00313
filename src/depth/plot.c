/* The signal's size against the layer, between the limits of each format. */
#include "base/memory.h"
#include "base/text.h"
#include "depth/report.h"
#include "report/chart/chart.h"

#include <math.h>
#include <stdlib.h>

/* A limit further than this factor from every curve would only flatten them. */
static const double in_sight = 1e5;

struct end {
    double layer, size;
    bool overflows;
};

/* What a panel's lines have reached. */
struct extremes {
    double least, most;
    struct end *ends;
    size_t end_count;
};

static void add_descent(struct panel *panel, const struct depth *depth, const struct descent *descent, size_t index,
                        struct extremes *seen)
{
    const struct row_spec *const spec = descent->spec;
    char *const label = depth->sweep.all_variants
                            ? string_printf("%.60s, %s", spec->function->label,
                                            spec->implementation.name ? spec->implementation.name : "exact")
                            : string_printf("%.60s", spec->function->label);
    struct chart_series *const line = panel_add_series(panel, label, SERIES_LINE, chart_colour(index));
    free(label);
    const size_t clipped = descent->first_clipped;
    series_add(line, 0, 1);
    double size = 1;
    size_t count = 0;
    while (count < (clipped ? clipped : depth->layer_count) && size >= spec->format.least) {
        /* A signal that has vanished is drawn just under the limit, since zero has no place on the axis. */
        size = sqrt(descent->layers[count++].mean_square);
        size = size < spec->format.least / 4 ? spec->format.least / 4 : size;
        series_add(line, (double)count, size);
        seen->least = fmin(seen->least, size);
        seen->most = fmax(seen->most, size);
    }
    if (count == clipped || count == descent->first_vanished)
        APPEND(seen->ends, seen->end_count, (struct end){(double)count, size, count == clipped});
}

static void add_end(struct panel *panel, struct end end)
{
    struct chart_series *const mark = panel_add_series(panel, end.overflows ? "overflows" : "vanishes", SERIES_POINTS,
                                                       end.overflows ? COLOUR_INK : COLOUR_GREY);
    mark->weight = 1.5;
    series_add(mark, end.layer, end.size);
}

static void add_format(struct chart *chart, const struct depth *depth, const struct format *format)
{
    struct panel *const panel = chart_add_panel(
        chart, format->name, (struct axis){.label = "layer", .scale.hi = (double)depth->layer_count, .whole = true},
        (struct axis){.label = "root mean square", .scale.kind = SCALE_LOG});
    struct extremes seen = {.least = 1, .most = 1};
    for (size_t i = 0, index = 0; i < depth->count; i++)
        if (strcmp(depth->descents[i].spec->format.name, format->name) == 0)
            add_descent(panel, depth, &depth->descents[i], index++, &seen);
    for (size_t i = 0; i < seen.end_count; i++)
        add_end(panel, seen.ends[i]);
    free(seen.ends);
    if (format->max <= seen.most * in_sight)
        panel_add_rule(panel, "largest", COLOUR_GREY, RULE_AT_Y, format->max);
    if (format->least >= seen.least / in_sight)
        panel_add_rule(panel, "least", COLOUR_GREY, RULE_AT_Y, format->least);
}

struct chart depth_chart(const struct depth *depth)
{
    char *const title = string_printf("A signal through wide layers, with gain %s and bias %s",
                                      digits_rounded(depth->gain, 6).text, digits_rounded(depth->bias, 6).text);
    struct chart chart = chart_new(title);
    free(title);
    chart_set_note(&chart,
                   "At initialisation, without normalisation. A line ends where overflow is likelier than %s, "
                   "or the signal vanishes.",
                   digits_rounded(depth->sweep.risk, 3).text);
    for (size_t i = 0; i < depth->count && chart.panel_count < MAX_PANELS; i++) {
        const struct format *const format = &depth->descents[i].spec->format;
        bool drawn = false;
        for (size_t k = 0; k < chart.panel_count; k++)
            drawn |= strcmp(chart.panels[k]->title, format->name) == 0;
        if (!drawn)
            add_format(&chart, depth, format);
    }
    chart.columns = chart.panel_count > 1 ? 2 : 1;
    return chart;
}
