/* Building and freeing the record of a chart. */
#include "report/chart/chart.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdlib.h>

static char *copy_label(const char *label)
{
    return copy_string(label ? label : "");
}

struct chart chart_new(const char *title)
{
    return (struct chart){.title = copy_label(title), .note = copy_label(NULL), .columns = 1};
}

void chart_set_note(struct chart *chart, const char *pattern, ...)
{
    char note[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(note, sizeof note, pattern, arguments);
    va_end(arguments);
    free(chart->note);
    chart->note = copy_string(note);
}

static void panel_free(struct panel *panel)
{
    for (size_t i = 0; i < panel->series_count; i++) {
        free(panel->series[i]->label);
        free(panel->series[i]->points);
        free(panel->series[i]);
    }
    for (size_t i = 0; i < panel->band_count; i++)
        free(panel->bands[i].label);
    for (size_t i = 0; i < panel->rule_count; i++)
        free(panel->rules[i].label);
    free(panel->series);
    free(panel->bands);
    free(panel->rules);
    free((char *)panel->x.label);
    free((char *)panel->y.label);
    free(panel->title);
    free(panel);
}

void chart_free(struct chart *chart)
{
    for (size_t i = 0; i < chart->panel_count; i++)
        panel_free(chart->panels[i]);
    free(chart->panels);
    free(chart->title);
    free(chart->note);
    *chart = (struct chart){0};
}

struct panel *chart_add_panel(struct chart *chart, const char *title, struct axis x, struct axis y)
{
    struct panel *const panel = allocate(1, sizeof *panel);
    x.label = copy_label(x.label);
    y.label = copy_label(y.label);
    *panel = (struct panel){.title = copy_label(title), .x = x, .y = y};
    chart->panels = grow(chart->panels, chart->panel_count, sizeof(struct panel *));
    return chart->panels[chart->panel_count++] = panel;
}

struct chart_series *panel_add_series(struct panel *panel, const char *label, enum series_style style, uint32_t colour)
{
    struct chart_series *const series = allocate(1, sizeof *series);
    *series = (struct chart_series){.label = copy_label(label), .style = style, .colour = colour, .weight = 1};
    panel->series = grow(panel->series, panel->series_count, sizeof(struct chart_series *));
    return panel->series[panel->series_count++] = series;
}

void series_add(struct chart_series *series, double x, double y)
{
    APPEND(series->points, series->count, (struct point){x, y});
}

void panel_add_band(struct panel *panel, const char *label, uint32_t colour, double lo, double hi, bool shaded)
{
    APPEND(panel->bands, panel->band_count, (struct stretch){copy_label(label), colour, lo, hi, shaded});
}

void panel_add_rule(struct panel *panel, const char *label, uint32_t colour, enum rule_direction direction, double at)
{
    APPEND(panel->rules, panel->rule_count, (struct rule){copy_label(label), colour, direction, at});
}

/* Okabe and Ito's palette, without its yellow, which is too faint on white. */
uint32_t chart_colour(size_t index)
{
    static const uint32_t colours[CHART_COLOURS] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7,
                                                    0xE69F00, 0x56B4E9, 0x000000};
    return colours[index % CHART_COLOURS];
}
