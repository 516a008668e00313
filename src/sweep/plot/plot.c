/* What the kinds of plot share. */
#include "sweep/plot/plot.h"

#include <stdlib.h>

enum { MOST_NAMES = 6, LONGEST_NAME = 80 };

size_t subject_columns(const struct subject *subject, size_t panels)
{
    unsigned orders = 0;
    for (struct group group = {0}; subject_next_group(subject, &group);)
        orders |= 1U << group.lead->spec->order;
    const size_t count = (size_t)__builtin_popcount(orders);
    return count > 1 ? count : panels > 3 ? 2 : 1;
}

char *subject_names(const struct subject *subject)
{
    if (subject->count > MOST_NAMES)
        return string_printf("%zu functions", subject->count);
    struct text names = {0};
    for (size_t i = 0; i < subject->count; i++) {
        const char *const label = subject->functions[i].label;
        text_printf(&names, "%s%.*s%s", i ? ", " : "", LONGEST_NAME, label, strlen(label) > LONGEST_NAME ? "..." : "");
    }
    if (subject->functions->up)
        text_printf(&names, " with u = %s", subject->functions->up);
    return text_take(&names);
}

struct chart plot_chart(const struct subject *subject, enum plot_kind kind)
{
    static const char *const headlines[PLOT_KINDS] = {"error in units in the last place", "computed and exact results",
                                                      "the input scales at which each format works"};
    char *const names = subject_names(subject), *const title = string_printf("%s: %s", names, headlines[kind]);
    const struct chart chart = chart_new(title);
    free(title);
    free(names);
    return chart;
}

char *row_legend(const struct sweep *sweep, const struct row_spec *spec)
{
    char *const arithmetic = arithmetic_words(spec);
    if (!sweep->all_variants || !spec->implementation.name)
        return arithmetic;
    char *const both = string_printf("%s, %s", spec->implementation.name, arithmetic);
    free(arithmetic);
    return both;
}

struct chart_series *panel_add_curve(struct panel *panel, const char *label, size_t index)
{
    struct chart_series *const series =
        panel_add_series(panel, label, index < CHART_COLOURS ? SERIES_LINE : SERIES_DASHED, chart_colour(index));
    series->weight = 0.85;
    return series;
}

void panel_add_legend(struct panel *panel, const struct sweep *sweep, const struct group *group, struct words *seen)
{
    for (size_t i = 0; i < group->count; i++) {
        char *const label = row_legend(sweep, group_layer(group, i)->spec);
        panel_add_curve(panel, label, words_add_once(seen, label));
        free(label);
    }
}

struct axis plot_axis(struct text *label, const char *name, struct scale scale)
{
    text_add(label, name);
    if (scale.squeeze > 1)
        text_add(label, " (log; squeezed below 0.001 and above 1000)");
    else if (scale.kind == SCALE_SIGNED_LOG)
        text_add(label, scale.lo < 0 ? " (signed log)" : " (log)");
    return (struct axis){.label = text_string(label), .scale = scale};
}

const char *band_name(enum input_class kind)
{
    static const char *const names[CLASS_COUNT] = {
        [CLASS_OVERFLOW] = "overflow",           [CLASS_SPURIOUS_NONFINITE] = "spurious inf or NaN",
        [CLASS_SPURIOUS_ZERO] = "spurious zero", [CLASS_WRONG_SIGN] = "wrong sign",
        [CLASS_UNDEFINED] = "no real value",     [CLASS_UNDECIDED] = "undecided"};
    return names[kind];
}

bool band_is_shared(enum input_class kind)
{
    return kind == CLASS_OVERFLOW || kind == CLASS_UNDEFINED || kind == CLASS_UNDECIDED;
}
