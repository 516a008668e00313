/* The magnitudes of the worst tensors as histograms, under each format's range. */
#include "output/tensor/report.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PANELS = 6 };

/* How many binades the axis reaches beyond the data, at most, to show where a format's range ends. */
enum { AXIS_MARGIN = 12 };

static double binade_start(size_t bin)
{
    return power_of_two((int)bin + LEAST_MAGNITUDE_EXPONENT);
}

static struct scale magnitude_scale(const struct tensor_result *result)
{
    size_t first = 0;
    while (first < MAGNITUDE_BINADES && !result->magnitudes[first])
        first++;
    const bool empty = first == MAGNITUDE_BINADES;
    return (struct scale){.kind = SCALE_LOG,
                          .lo = empty ? power_of_two(-AXIS_MARGIN) : binade_start(first) / 4,
                          .hi = (empty ? 1 : result->amax) * power_of_two(AXIS_MARGIN)};
}

static bool is_new_format(const struct tensor_analysis *analysis, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(analysis->storages[i].format.name, analysis->storages[index].format.name) == 0)
            return false;
    return true;
}

static void add_ranges(struct panel *panel, const struct tensor_analysis *analysis, const struct tensor_result *result)
{
    for (size_t i = 0, shown = 0; i < analysis->storage_count; i++) {
        const struct format *const format = &analysis->storages[i].format;
        if (!is_new_format(analysis, i))
            continue;
        const uint32_t colour = chart_colour(shown++);
        panel_add_band(panel, format->name, colour, format->least, format->max, false);
        if (format->exp_bits == 8)
            continue;
        const double unit = result->casts[i].tensor_unit;
        char *const label = string_printf("%s, tensor scaling", format->name);
        panel_add_band(panel, label, colour, format->least * unit, format->max * unit, false);
        free(label);
    }
}

static void add_histogram(struct chart *chart, const struct tensor_analysis *analysis,
                          const struct tensor_result *result)
{
    static const double foot = 0.5; /* below the least count, so that a lone outlier shows */
    uint64_t tallest = 1;
    for (size_t bin = 0; bin < MAGNITUDE_BINADES; bin++)
        tallest = size_max(tallest, result->magnitudes[bin]);
    struct panel *const panel =
        chart_add_panel(chart, result->label, (struct axis){.label = "magnitude", .scale = magnitude_scale(result)},
                        (struct axis){.label = "elements per binade",
                                      .scale = {.kind = SCALE_LOG, .lo = foot, .hi = 2 * (double)tallest}});
    struct chart_series *const bars = panel_add_series(panel, NULL, SERIES_BOXES, COLOUR_GREY);
    for (size_t bin = 0; bin < MAGNITUDE_BINADES; bin++) {
        if (result->magnitudes[bin]) {
            series_add(bars, binade_start(bin), foot);
            series_add(bars, binade_start(bin + 1), (double)result->magnitudes[bin]);
        }
    }
    add_ranges(panel, analysis, result);
}

struct chart tensor_chart(const struct tensor_analysis *analysis, const struct tensor_rankings *rankings,
                          const char *command)
{
    char *const title = string_printf("Magnitudes of %s against each format's range",
                                      analysis->functions.count ? analysis->functions.items->label : "the elements");
    struct chart chart = chart_new(title, command);
    free(title);
    if (rankings->tensor_count > MOST_PANELS)
        chart_set_note(&chart,
                       "The worst %d of %zu tensors. A bar runs from a format's least positive value to its largest.",
                       MOST_PANELS, rankings->tensor_count);
    else
        chart_set_note(&chart, "A bar runs from a format's least positive value to its largest. Zeros are left out.");
    for (size_t i = 0; i < size_min(rankings->tensor_count, MOST_PANELS); i++)
        add_histogram(&chart, analysis, rankings->tensors[i].result);
    return chart;
}
