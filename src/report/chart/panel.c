#include "report/chart/panel.h"

#include "base/memory.h"
#include "base/number.h"
#include "report/chart/axis.h"
#include "report/chart/series.h"

#include <math.h>
#include <stdlib.h>

static const double digit_width = 7.7, thinnest_band = 2.5;

static struct view view_of(const struct canvas *canvas, const struct panel *panel, struct box frame)
{
    return (struct view){canvas, panel, panel_scale(panel, RULE_AT_X), panel_scale(panel, RULE_AT_Y), frame};
}

static double pixel_x(const struct view *view, double x)
{
    return view->frame.left + clamp(scale_place(&view->x, x), 0, 1) * (view->frame.right - view->frame.left);
}

static struct ticks view_ticks(const struct view *view, enum rule_direction along)
{
    const struct box frame = view->frame;
    const double character = view->canvas->terminal ? cell_width * 1.3 : digit_width;
    return along == RULE_AT_X
               ? axis_ticks(&view->x, view->panel->x.whole, along, (frame.right - frame.left) / character)
               : axis_ticks(&view->y, view->panel->y.whole, along, (frame.bottom - frame.top) / line_height);
}

static bool share_lane(const struct stretch *a, const struct stretch *b)
{
    return a->colour == b->colour && strcmp(a->label, b->label) == 0;
}

static bool opens_lane(const struct panel *panel, size_t band)
{
    for (size_t i = 0; i < band; i++)
        if (share_lane(&panel->bands[i], &panel->bands[band]))
            return false;
    return true;
}

static size_t band_lanes(const struct panel *panel)
{
    size_t lanes = 0;
    for (size_t i = 0; i < panel->band_count; i++)
        lanes += opens_lane(panel, i);
    return lanes;
}

static bool rule_shows(const struct view *view, const struct rule *rule, enum rule_direction direction)
{
    const double place = scale_place(direction == RULE_AT_X ? &view->x : &view->y, rule->at);
    return rule->direction == direction && place >= 0 && place <= 1;
}

/* Where the label of each upright rule goes: in the lowest lane that has room. Returns how many lanes that takes. */
static size_t place_rule_labels(const struct view *view, struct box *labels)
{
    size_t lanes = 0;
    for (size_t i = 0; i < view->panel->rule_count; i++) {
        const struct rule *const rule = &view->panel->rules[i];
        labels[i] = (struct box){.top = -1};
        if (!*rule->label || !rule_shows(view, rule, RULE_AT_X))
            continue;
        const double width = canvas_text_width(view->canvas, FACE_SMALL, rule->label);
        const double left = clamp(pixel_x(view, rule->at) - width / 2, view->frame.left, view->frame.right - width);
        size_t lane = 0;
        for (size_t j = 0; j < i;) {
            const bool clash =
                labels[j].top == (double)lane && labels[j].left < left + width + 8 && left < labels[j].right + 8;
            lane += clash;
            j = clash ? 0 : j + 1;
        }
        labels[i] = (struct box){.left = left, .right = left + width, .top = (double)lane};
        lanes = size_max(lanes, lane + 1);
    }
    return lanes;
}

struct box panel_margins(const struct canvas *canvas, const struct panel *panel, double width, double height)
{
    const struct view view = view_of(canvas, panel, (struct box){0, 0, width, height});
    const struct ticks ticks = view_ticks(&view, RULE_AT_Y);
    const bool sideways_label = *panel->y.label && !canvas->terminal;
    struct box margins = {.right = 16, .bottom = line_height * (*panel->x.label ? 3 : 2)};
    for (size_t i = 0; i < ticks.count; i++)
        margins.left = fmax(margins.left, (ticks.items[i].width + canvas->terminal) * digit_width);
    margins.left += 14 + (sideways_label ? line_height : 0);
    for (size_t i = 0; i < panel->rule_count; i++)
        if (rule_shows(&view, &panel->rules[i], RULE_AT_Y))
            margins.right = fmax(margins.right, canvas_text_width(canvas, FACE_SMALL, panel->rules[i].label) +
                                                    (canvas->terminal ? 24 : 12));
    margins.right = fmin(margins.right, width / 3);
    struct box *const labels = allocate(panel->rule_count + 1, sizeof *labels);
    const size_t lanes = band_lanes(panel) + place_rule_labels(&view, labels);
    free(labels);
    margins.top = line_height * (double)(lanes + (*panel->title || canvas->terminal)) + (canvas->terminal ? 0 : 6);
    return margins;
}

static void short_text(const struct canvas *canvas, struct point at, enum anchor anchor, enum face face,
                       const char *text, double width)
{
    struct words line = canvas_wrap(canvas, face, text, width, 1);
    if (line.count)
        canvas_text(canvas, at, anchor, face, COLOUR_INK, line.items[0]);
    words_free(&line);
}

static struct box band_box(const struct view *view, const struct stretch *band, double middle)
{
    const double left = pixel_x(view, band->lo), right = pixel_x(view, band->hi);
    const double widening = fmax(thinnest_band - (right - left), 0) / 2;
    return (struct box){left - widening, middle - 6.5, right + widening, middle + 6.5};
}

static void draw_bar(const struct view *view, const struct stretch *band, struct box bar)
{
    const struct canvas *const canvas = view->canvas;
    if (canvas->terminal) {
        const size_t count = (size_t)(floor(bar.right / cell_width) - floor(bar.left / cell_width)) + 1;
        char *const bar_text = memset(allocate(count + 1, 1), '=', count);
        canvas_text(canvas, (struct point){bar.left, bar.top + 6}, ANCHOR_LEFT, FACE_SMALL, band->colour, bar_text);
        free(bar_text);
        return;
    }
    if (band->shaded)
        canvas_box(canvas, (struct box){bar.left, view->frame.top, bar.right, view->frame.bottom}, band->colour, 0.13);
    canvas_box(canvas, bar, band->colour, bar.right - bar.left < 12 ? 0.9 : 0.4);
}

static bool place_beside(const struct view *view, struct box bar, double width, double *centre)
{
    const bool after = view->frame.right - bar.right >= width, before = bar.left - view->frame.left >= width;
    if (after || before)
        *centre = after ? bar.right + width / 2 : bar.left - width / 2;
    return after || before;
}

/* The label goes in the widest bar if it fits there, or else beside the bars if there is room. */
static void draw_lane(const struct view *view, size_t first, double middle)
{
    const struct panel *const panel = view->panel;
    struct box widest = {0}, all = {.left = INFINITY, .right = -INFINITY};
    for (size_t i = first; i < panel->band_count; i++) {
        if (!share_lane(&panel->bands[i], &panel->bands[first]))
            continue;
        const struct box bar = band_box(view, &panel->bands[i], middle);
        draw_bar(view, &panel->bands[i], bar);
        widest = bar.right - bar.left > widest.right - widest.left ? bar : widest;
        all.left = fmin(all.left, bar.left);
        all.right = fmax(all.right, bar.right);
    }
    const char *const label = panel->bands[first].label;
    const double width = canvas_text_width(view->canvas, FACE_SMALL, label) + 10;
    double centre = (widest.left + widest.right) / 2;
    if (width > widest.right - widest.left && !place_beside(view, all, width, &centre))
        place_beside(view, widest, width, &centre);
    centre = fmax(fmin(centre, view->frame.right - width / 2), view->frame.left + width / 2);
    const double room = view->frame.right - view->frame.left;
    if (width > room)
        centre = view->frame.left + room / 2;
    short_text(view->canvas, (struct point){centre, middle}, ANCHOR_CENTRE, FACE_SMALL, label, room);
}

static double lane_middle(const struct view *view, double lane)
{
    return view->frame.top - (lane + 0.5) * line_height - 1;
}

static void draw_level_rules(const struct view *view, double room)
{
    const struct box frame = view->frame;
    double *const taken = allocate(view->panel->rule_count + 1, sizeof *taken);
    size_t count = 0;
    for (size_t i = 0; i < view->panel->rule_count; i++) {
        const struct rule *const rule = &view->panel->rules[i];
        if (!rule_shows(view, rule, RULE_AT_Y))
            continue;
        double y = frame.bottom - scale_place(&view->y, rule->at) * (frame.bottom - frame.top);
        canvas_line(view->canvas, (struct point){frame.left, y}, (struct point){frame.right, y}, rule->colour, 0.6,
                    true);
        if (!*rule->label)
            continue;
        const double spacing = view->canvas->terminal ? line_height : (double)TEXT_SIZE;
        double way = 0;
        for (size_t j = 0; j < count;) {
            const bool clash = fabs(y - taken[j]) < spacing - 0.5;
            if (clash && way == 0)
                way = y > taken[j] ? 1 : -1;
            y = clash ? taken[j] + way * spacing : y;
            j = clash ? 0 : j + 1;
        }
        taken[count++] = y;
        short_text(view->canvas, (struct point){frame.right + (view->canvas->terminal ? 16 : 8), y}, ANCHOR_LEFT,
                   FACE_SMALL, rule->label, room);
    }
    free(taken);
}

static void draw_bands_and_upright_rules(const struct view *view)
{
    const struct panel *const panel = view->panel;
    struct box *const labels = allocate(panel->rule_count + 1, sizeof *labels);
    size_t lane = place_rule_labels(view, labels) + band_lanes(panel);
    for (size_t i = 0; i < panel->band_count; i++)
        if (opens_lane(panel, i))
            draw_lane(view, i, lane_middle(view, (double)--lane));
    for (size_t i = 0; i < panel->rule_count; i++) {
        const struct rule *const rule = &panel->rules[i];
        if (!rule_shows(view, rule, RULE_AT_X))
            continue;
        const double x = pixel_x(view, rule->at);
        canvas_line(view->canvas, (struct point){x, view->frame.top}, (struct point){x, view->frame.bottom},
                    rule->colour, 0.6, true);
        canvas_text(view->canvas,
                    (struct point){(labels[i].left + labels[i].right) / 2, lane_middle(view, labels[i].top)},
                    ANCHOR_CENTRE, FACE_SMALL, rule->colour, rule->label);
    }
    free(labels);
}

static void draw_ticks(const struct view *view, enum rule_direction along)
{
    struct text *const script = view->canvas->script;
    const struct ticks ticks = view_ticks(view, along);
    text_printf(script, "set %ctics (", along == RULE_AT_X ? 'x' : 'y');
    for (size_t i = 0; i < ticks.count; i++)
        text_printf(script, "%s'%s' %.5f", i ? ", " : "",
                    view->canvas->terminal ? ticks.items[i].plain : ticks.items[i].typeset,
                    clamp(ticks.items[i].place, 0, 1));
    text_add(script, ticks.count ? ")\n" : "'' 0)\n");
}

static void draw_names(const struct view *view, struct box margins)
{
    const struct canvas *const canvas = view->canvas;
    const struct panel *const panel = view->panel;
    const struct box frame = view->frame;
    const double width = frame.right - frame.left;
    const bool joined = canvas->terminal && *panel->y.label;
    char *const title =
        string_printf("%s%s%s", panel->title, joined && *panel->title ? " | " : "", joined ? panel->y.label : "");
    short_text(canvas, (struct point){frame.left, frame.top - margins.top + 7.5}, ANCHOR_LEFT, FACE_HEADING, title,
               width);
    free(title);
    short_text(canvas, (struct point){frame.left + width / 2, frame.bottom + 2 * line_height + 1}, ANCHOR_CENTRE,
               FACE_PLAIN, panel->x.label, width + 2 * fmin(margins.left, margins.right));
    if (!canvas->terminal)
        short_text(canvas, (struct point){frame.left - margins.left + 10, (frame.top + frame.bottom) / 2},
                   ANCHOR_UPRIGHT, FACE_PLAIN, panel->y.label, frame.bottom - frame.top + 2 * line_height);
}

void panel_script(const struct canvas *canvas, const struct chart *chart, size_t index, struct box frame,
                  struct box margins)
{
    const struct panel *const panel = chart->panels[index];
    const struct view view = view_of(canvas, panel, frame);
    canvas_frame(canvas, frame);
    draw_ticks(&view, RULE_AT_X);
    draw_ticks(&view, RULE_AT_Y);
    draw_names(&view, margins);
    draw_bands_and_upright_rules(&view);
    draw_level_rules(&view, margins.right - 8);
    series_script(&view, chart, index);
    text_add(canvas->script, "\nunset label; unset arrow; unset object\n\n");
}
