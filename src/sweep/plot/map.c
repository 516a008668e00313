/* A row of several inputs as a map over x and the last input. */
#include "base/memory.h"
#include "sweep/plot/plot.h"

#include <math.h>
#include <stdlib.h>

/* A cell takes the last shade that applies to it. */
static const struct shade {
    const char *label;
    uint32_t colour;
    float error_above;
    unsigned classes;
} shades[] = {
    {"within 0.5 ULP", 0xE3EFF8, -0.5F, 0},
    {"within 1", 0xA5CDEB, 0.500001F, 0},
    {"within 4", 0x4A9BD1, 1.000001F, 0},
    {"beyond 4", 0x0B4A7A, 4, 0},
    {"spurious zero or sign", 0xE69F00, INFINITY, 1U << CLASS_SPURIOUS_ZERO | 1U << CLASS_WRONG_SIGN},
    {"overflow", 0x9A9A9A, INFINITY, 1U << CLASS_OVERFLOW},
    {"no value", 0xCC79A7, INFINITY, 1U << CLASS_UNDEFINED | 1U << CLASS_UNDECIDED},
    {"spurious inf or NaN", 0x000000, INFINITY, 1U << CLASS_SPURIOUS_NONFINITE},
};

static size_t shade_of(struct cell cell)
{
    size_t index = COUNT_OF(shades) - 1;
    while (index > 0 && cell.max_ulp <= shades[index].error_above && !(cell.classes & shades[index].classes))
        index--;
    return index;
}

/* Where the reals that round to a position begin; the outermost edges are infinite. */
static double edge(const struct row *row, uint64_t position)
{
    return format_edge(&row->spec->inputs->format, position);
}

static void add_cells(struct panel *panel, const struct row *row)
{
    const struct span all = {0, row->spec->inputs->count - 1};
    struct span across, up, above;
    for (size_t i = 0; map_part(row->spec->span, i, &across); i++) {
        const struct cell *const column = &row->map[i * MAP_CELLS];
        for (size_t j = 0; map_part(all, j, &up); j++) {
            const size_t shade = shade_of(column[j]);
            for (; map_part(all, j + 1, &above) && shade_of(column[j + 1]) == shade; j++)
                up.last = above.last;
            series_add(panel->series[shade], edge(row, across.first), edge(row, up.first));
            series_add(panel->series[shade], edge(row, across.last + 1), edge(row, up.last + 1));
        }
    }
}

void plot_map(struct chart *chart, const struct subject *subject, const struct row *row, struct scale x)
{
    const struct format *const in = &row->spec->inputs->format;
    const struct scale y = {.kind = SCALE_SIGNED_LOG, .lo = -in->max, .hi = in->max, .linear_below = in->min_normal};
    x.squeeze = 0; /* cells hold equal numbers of inputs, so they would grow coarse in the middle */
    char *const legend = row_legend(subject->sweep, row->spec);
    struct text title = {0}, x_label = {0}, y_label = {0};
    if (subject->count > 1)
        text_printf(&title, "%s, ", row->spec->function->label);
    text_printf(&title, "%s %s, %s", row->spec->format.name, order_words(row->spec->order), legend);
    struct panel *const panel =
        chart_add_panel(chart, text_string(&title), plot_axis(&x_label, "x", x),
                        plot_axis(&y_label, row->spec->input_count == 2 ? "u" : "v, at the worst u", y));
    for (size_t i = 0; i < COUNT_OF(shades); i++)
        panel_add_series(panel, shades[i].label, SERIES_BOXES, shades[i].colour);
    add_cells(panel, row);
    /* The scale of errors always shows whole; a class shows only if it occurs. */
    for (size_t i = 0; i < COUNT_OF(shades); i++)
        if (shades[i].classes && !panel->series[i]->count)
            panel->series[i]->label[0] = '\0';
    text_free(&title);
    text_free(&x_label);
    text_free(&y_label);
    free(legend);
}
