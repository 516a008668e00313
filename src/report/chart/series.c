#include "report/chart/series.h"

#include "base/memory.h"
#include "base/number.h"

/* Greys are for what the data is compared with, such as an exact curve. */
static bool is_backdrop(const struct chart_series *series)
{
    return series->style != SERIES_BOXES && series->colour && series->colour == (series->colour & 255) * 0x010101;
}

char series_symbol(const struct chart *chart, const struct chart_series *series)
{
    static const char symbols[] = "*o#x%@&$sv";
    if (is_backdrop(series))
        return series->style == SERIES_POINTS ? 'O' : '.';
    uint32_t seen[sizeof symbols - 1];
    size_t count = 0;
    for (size_t i = 0; i < chart->panel_count; i++)
        for (size_t j = 0; j < chart->panels[i]->series_count; j++) {
            const uint32_t colour = chart->panels[i]->series[j]->colour;
            size_t known = 0;
            while (known < count && seen[known] != colour)
                known++;
            if (colour == series->colour)
                return symbols[known % COUNT_OF(seen)];
            if (known == count && count < COUNT_OF(seen) && !is_backdrop(chart->panels[i]->series[j]))
                seen[count++] = colour;
        }
    return symbols[0];
}

/* A line's ends may lie outside the frame, so that it leaves in the right direction. */
static struct point place_of(const struct view *view, struct point point, bool inside)
{
    const double beyond = inside ? 0 : 9;
    return (struct point){clamp(scale_place(&view->x, point.x), -beyond, 1 + beyond),
                          clamp(scale_place(&view->y, point.y), -beyond, 1 + beyond)};
}

static void add_point(const struct view *view, struct point point)
{
    const struct point place = place_of(view, point, false);
    text_printf(view->canvas->script, "%.4f %.4f %s %s\n", place.x, place.y, digits_rounded(point.x, 9).text,
                digits_rounded(point.y, 7).text);
}

/* A terminal cannot draw a line or a box in a character of our choice, so it gets a point in each cell. */
static void add_cells(const struct view *view, struct point from, struct point to, enum series_style style)
{
    const bool filled = style == SERIES_BOXES;
    const struct point a = place_of(view, from, filled), b = place_of(view, to, filled);
    const double columns = (view->frame.right - view->frame.left) / cell_width;
    const int across = (int)(fabs(b.x - a.x) * columns) + 1;
    const int up = (int)(fabs(b.y - a.y) * (view->frame.bottom - view->frame.top) / line_height) + 1;
    const int steps = across > up ? across : up;
    for (int i = 0; i < (filled ? (across + 1) * (up + 1) : steps + 1); i++) {
        const int row = i / (across + 1);
        const double x = a.x + (b.x - a.x) * (filled ? (double)(i % (across + 1)) / across : (double)i / steps);
        const double y = a.y + (b.y - a.y) * (filled ? (double)row / up : (double)i / steps);
        if (style != SERIES_DASHED || lround(x * columns) % 2 == 0)
            text_printf(view->canvas->script, "%.4f %.4f\n", x, y);
    }
}

static void add_box(const struct view *view, struct point from, struct point to)
{
    const struct point a = place_of(view, from, true), b = place_of(view, to, true);
    text_printf(view->canvas->script, "%.4f %.4f %.4f %.4f %.6g %.6g %.6g %.6g\n", a.x, a.y, b.x, b.y, from.x, from.y,
                to.x, to.y);
}

static bool is_gap(struct point point)
{
    return isnan(point.x) || isnan(point.y);
}

static void add_data(const struct view *view, const struct chart_series *series)
{
    const bool terminal = view->canvas->terminal;
    const size_t stride = series->style == SERIES_BOXES ? 2 : 1;
    for (size_t i = stride - 1; i < series->count; i += stride) {
        const struct point point = series->points[i];
        struct point last = i && series->style != SERIES_POINTS ? series->points[i - 1] : (struct point){NAN, NAN};
        if (series->style == SERIES_STEPS && !is_gap(last) && !isnan(point.x) && point.y != last.y) {
            const struct point corner = {point.x, last.y};
            terminal ? add_cells(view, last, corner, series->style) : add_point(view, corner);
            last = corner;
        }
        if (is_gap(point))
            text_add(view->canvas->script, "\n");
        else if (terminal)
            add_cells(view, is_gap(last) ? point : last, point, series->style);
        else if (series->style == SERIES_BOXES)
            add_box(view, last, point);
        else
            add_point(view, point);
    }
}

static bool has_points(const struct chart_series *series)
{
    for (size_t i = series->style == SERIES_BOXES; i < series->count; i++)
        if (!is_gap(series->points[i]))
            return true;
    return false;
}

static void add_style(const struct canvas *canvas, const struct chart *chart, const struct chart_series *series)
{
    if (canvas->terminal) {
        text_printf(canvas->script, " using 1:2 with points pointtype '%c' textcolor rgb '#%06X'",
                    series_symbol(chart, series), series->colour);
    } else if (series->style == SERIES_BOXES) {
        text_printf(canvas->script,
                    " using 1:2:1:3:2:4 with boxxyerror fillstyle solid border linewidth 0.5 linecolor rgb '#%06X'",
                    series->colour);
    } else if (series->style == SERIES_POINTS) {
        text_add(canvas->script, " using 1:2 with points");
        canvas_add_dot(canvas, series->colour, series->weight);
    } else {
        text_add(canvas->script, " using 1:2 with lines");
        canvas_add_stroke(canvas, series->colour, series->weight, series->style == SERIES_DASHED);
    }
}

void series_script(const struct view *view, const struct chart *chart, size_t index)
{
    const struct canvas *const canvas = view->canvas;
    const struct panel *const panel = view->panel;
    for (size_t i = 0; i < panel->series_count; i++)
        if (has_points(panel->series[i])) {
            text_printf(canvas->script, "$panel%zu_series%zu << END\n", index + 1, i + 1);
            add_data(view, panel->series[i]);
            text_add(canvas->script, "END\n");
        }
    text_add(canvas->script, "plot -1"); /* below the frame: a plot needs something to draw */
    for (size_t i = 0; i < panel->series_count; i++)
        if (has_points(panel->series[i])) {
            text_printf(canvas->script, ", \\\n    $panel%zu_series%zu", index + 1, i + 1);
            add_style(canvas, chart, panel->series[i]);
        }
}
