/* A picture as a plain record, and the calls that draw it with gnuplot. The chart keeps copies of all texts, which may
 * hold any bytes or be NULL.
 *
 *     struct chart chart = chart_new("Title");
 *     struct panel *panel = chart_add_panel(&chart, "fp16", (struct axis){.label = "x"},
 *                                           (struct axis){.label = "share", .scale.kind = SCALE_LOG});
 *     struct chart_series *series = panel_add_series(panel, "gelu", SERIES_LINE, chart_colour(0));
 *     series_add(series, x, y);
 *     ok = chart_draw(&chart, MEDIUM_SVG, out, error);
 *     chart_free(&chart);
 */
#ifndef ACTPREC_REPORT_CHART_CHART_H
#define ACTPREC_REPORT_CHART_CHART_H

#include "base/text.h"
#include "report/chart/scale.h"

#include <stdint.h>
#include <stdio.h>

enum { COLOUR_INK = 0x222222, COLOUR_GREY = 0x8C8C8C, CHART_COLOURS = 7, MAX_PANELS = 256 };

/* If the scale's ends are equal, as when both are left out, they are fitted to the panel's series, bands and rules. */
struct axis {
    const char *label;
    struct scale scale;
    bool whole; /* ticks only at whole numbers */
};

/* A point with a NaN breaks a line. One beyond the axes is cut off; so is zero on a logarithmic axis. */
enum series_style {
    SERIES_LINE,
    SERIES_DASHED,
    SERIES_STEPS, /* each y holds until the next x */
    SERIES_POINTS,
    SERIES_BOXES, /* filled; each two points are opposite corners */
};

/* Labels go to one legend above the panels, where a label that repeats shows once. */
struct chart_series {
    char *label;
    enum series_style style;
    uint32_t colour; /* 0xRRGGBB */
    double weight;   /* the thickness of its line or the size of its points; starts at 1 */
    struct point *points;
    size_t count;
};

/* A stretch of x, drawn as a labelled bar above the panel. Those with the same label and colour share a lane. */
struct stretch {
    char *label;
    uint32_t colour;
    double lo, hi; /* may be infinite */
    bool shaded;   /* it tints the panel below it too */
};

enum rule_direction { RULE_AT_X, RULE_AT_Y };

/* A dashed line across the panel, with its label outside. */
struct rule {
    char *label;
    uint32_t colour;
    enum rule_direction direction;
    double at;
};

struct panel {
    char *title;
    struct axis x, y;
    struct chart_series **series;
    struct stretch *bands;
    struct rule *rules;
    size_t series_count, band_count, rule_count;
};

struct chart {
    char *title;
    const char *footer; /* the command that drew it; borrowed, and may be NULL */
    bool has_maps;
    char *note;              /* a sentence under the title */
    size_t columns;          /* panels fill rows of this many; starts at 1 */
    int width, panel_height; /* in CSS pixels; 0 for the default */
    struct panel **panels;
    size_t panel_count;
};

struct chart chart_new(const char *title);
void chart_set_note(struct chart *chart, const char *pattern, ...) PRINTF_LIKE(2, 3);
void chart_free(struct chart *chart);

/* What these two return stays valid until the chart is freed. */
struct panel *chart_add_panel(struct chart *chart, const char *title, struct axis x, struct axis y);
struct chart_series *panel_add_series(struct panel *panel, const char *label, enum series_style style, uint32_t colour);
void series_add(struct chart_series *series, double x, double y);
void panel_add_band(struct panel *panel, const char *label, uint32_t colour, double lo, double hi, bool shaded);
void panel_add_rule(struct panel *panel, const char *label, uint32_t colour, enum rule_direction direction, double at);

/* Colours that colour-blind readers can tell apart. They repeat after CHART_COLOURS. */
uint32_t chart_colour(size_t index);

enum medium { MEDIUM_PNG, MEDIUM_SVG, MEDIUM_PDF, MEDIUM_SCRIPT, MEDIUM_TERMINAL };

/* The medium that a file's ending names; the terminal for NULL, "-" and devices. */
bool chart_medium(const char *path, enum medium *medium, struct error *error);
/* Whether the medium can be drawn here: all but a script need gnuplot. */
bool chart_ready(enum medium medium, struct error *error);
/* Adds the picture's bytes to `picture`. */
bool chart_render(const struct chart *chart, enum medium medium, struct text *picture, struct error *error);
/* Writes nothing if it fails. */
bool chart_draw(const struct chart *chart, enum medium medium, FILE *out, struct error *error);

#endif
