/* The page of a chart: title, note, legend, a grid of panels, and the command. Everything is placed here rather than
 * by gnuplot, so that no label can cover data and every medium looks the same. */
#include "report/chart/script.h"

#include "base/memory.h"
#include "report/chart/panel.h"
#include "report/chart/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { EDGE = 16, COLOUR_FAINT = 0x595959 };

static const double sample_width = 24, terminal_columns = 100, terminal_panel_lines = 14;

/* Cairo draws no larger picture. */
static const double most_pixels = 32000;

static double edge(const struct canvas *canvas)
{
    return canvas->terminal ? 0 : EDGE;
}

/* Each of these draws from `top` down, and returns where it ended. */
static double draw_paragraph(const struct canvas *canvas, double top, enum face face, const char *text)
{
    const double height = face == FACE_TITLE && !canvas->terminal ? 22 : line_height;
    struct words lines =
        canvas_wrap(canvas, face, text, canvas->width - 2 * edge(canvas) - cell_width, face == FACE_TITLE ? 2 : 8);
    for (size_t i = 0; i < lines.count; i++, top += height)
        canvas_text(canvas, (struct point){edge(canvas), top + height / 2}, ANCHOR_LEFT, face,
                    face == FACE_TITLE ? COLOUR_INK : COLOUR_FAINT, lines.items[i]);
    words_free(&lines);
    return top;
}

static void draw_sample(const struct canvas *canvas, const struct chart *chart, const struct chart_series *series,
                        struct point at)
{
    const char symbol = series_symbol(chart, series);
    char sample[] = {symbol, symbol, symbol, '\0'};
    if (series->style == SERIES_DASHED)
        sample[1] = ' ';
    if (series->style == SERIES_POINTS)
        sample[0] = sample[1] = ' ';
    const struct point middle = {at.x + sample_width / 2.0, at.y}, end = {at.x + sample_width, at.y};
    if (canvas->terminal)
        canvas_text(canvas, at, ANCHOR_LEFT, FACE_PLAIN, series->colour, sample);
    else if (series->style == SERIES_BOXES)
        canvas_box(canvas, (struct box){at.x + 8, at.y - 6, end.x, at.y + 6}, series->colour, 1);
    else if (series->style == SERIES_POINTS)
        canvas_dot(canvas, middle, series->colour, fmax(series->weight, 0.8));
    else
        canvas_line(canvas, at, end, series->colour, series->weight, series->style == SERIES_DASHED);
}

static bool is_listed(const struct words *labels, const char *label)
{
    for (size_t i = 0; i < labels->count; i++)
        if (strcmp(labels->items[i], label) == 0)
            return true;
    return false;
}

static double draw_legend(const struct canvas *canvas, const struct chart *chart, double top)
{
    const double pitch = canvas->terminal ? line_height : 19, right = canvas->width - edge(canvas);
    struct words listed = {0};
    struct point at = {INFINITY, top - pitch / 2};
    for (size_t i = 0; i < chart->panel_count; i++)
        for (size_t j = 0; j < chart->panels[i]->series_count; j++) {
            const struct chart_series *const series = chart->panels[i]->series[j];
            if (!*series->label || is_listed(&listed, series->label))
                continue;
            words_add(&listed, series->label);
            struct words line = canvas_wrap(canvas, FACE_PLAIN, series->label, right - 3 * sample_width, 1);
            const double width = sample_width + cell_width + canvas_text_width(canvas, FACE_PLAIN, line.items[0]);
            if (at.x + width > right)
                at = (struct point){edge(canvas), at.y + pitch};
            draw_sample(canvas, chart, series, at);
            canvas_text(canvas, (struct point){at.x + sample_width + cell_width, at.y}, ANCHOR_LEFT, FACE_PLAIN,
                        COLOUR_INK, line.items[0]);
            at.x += width + 2 * cell_width;
            words_free(&line);
        }
    words_free(&listed);
    return at.y + pitch / 2;
}

static size_t column_count(const struct canvas *canvas, const struct chart *chart)
{
    return canvas->terminal ? 1 : size_max(size_min(chart->columns, chart->panel_count), 1);
}

static double frame_height(const struct canvas *canvas, const struct chart *chart)
{
    if (canvas->terminal)
        return terminal_panel_lines * line_height;
    if (chart->panel_height)
        return chart->panel_height;
    return chart->panel_count > column_count(canvas, chart) ? 200 : 340;
}

/* The largest of the margins of some panels. */
static struct box shared_margins(const struct canvas *canvas, const struct chart *chart, size_t first, size_t end,
                                 double width)
{
    struct box all = {0};
    for (size_t i = first; i < size_min(end, chart->panel_count); i++) {
        const struct box own = panel_margins(canvas, chart->panels[i], width, frame_height(canvas, chart));
        all = (struct box){fmax(all.left, own.left), fmax(all.top, own.top), fmax(all.right, own.right),
                           fmax(all.bottom, own.bottom)};
    }
    return all;
}

/* In a terminal, the edges go to the middles of cells. */
static struct box snapped(const struct canvas *canvas, struct box box)
{
    if (!canvas->terminal)
        return box;
    return (struct box){(floor(box.left / cell_width) + 0.5) * cell_width, box.top + line_height / 2.0,
                        (floor(box.right / cell_width) + 0.5) * cell_width, box.bottom + line_height / 2.0};
}

static double draw_panels(const struct canvas *canvas, const struct chart *chart, double top, bool measuring)
{
    const size_t columns = column_count(canvas, chart);
    const double cell = (canvas->width - edge(canvas)) / (double)columns, height = frame_height(canvas, chart);
    const struct box sides = shared_margins(canvas, chart, 0, chart->panel_count, cell);
    const double width = cell - sides.left - sides.right;
    for (size_t first = 0; first < chart->panel_count; first += columns) {
        struct box margins = shared_margins(canvas, chart, first, first + columns, width);
        margins.left = sides.left;
        margins.right = sides.right;
        top += margins.top;
        for (size_t i = first; !measuring && i < size_min(first + columns, chart->panel_count); i++) {
            const double left = edge(canvas) / 2 + (double)(i - first) * cell + margins.left;
            panel_script(canvas, chart, i, snapped(canvas, (struct box){left, top, left + width, top + height}),
                         margins);
        }
        top += height + margins.bottom + (canvas->terminal ? line_height : 0);
    }
    return top;
}

static double draw_page(const struct canvas *canvas, const struct chart *chart, bool measuring)
{
    const double gap = canvas->terminal ? 0 : 6;
    double top = draw_paragraph(canvas, 1.5 * gap, FACE_TITLE, chart->title);
    top = draw_paragraph(canvas, top, FACE_PLAIN, chart->note);
    top = draw_legend(canvas, chart, top + gap) + (canvas->terminal ? line_height : gap);
    /* Labels are drawn by the next plot command, so the foot of the page comes before the panels. */
    enum { LONGEST_FOOTER = 400 };
    const char *const command = chart->footer ? chart->footer : "";
    char *const footer =
        string_printf("%.*s%s", LONGEST_FOOTER, command, strlen(command) > LONGEST_FOOTER ? " ..." : "");
    const double bottom = draw_paragraph(canvas, draw_panels(canvas, chart, top, true), FACE_CODE, footer);
    free(footer);
    if (!measuring)
        draw_panels(canvas, chart, top, false);
    return ceil(bottom + gap);
}

/* Each terminal has its own units; these factors make a font's size and a line's width mean CSS pixels in all. */
static void add_terminal(const struct canvas *canvas, enum medium medium)
{
    static const char *const common = "enhanced font 'sans-serif,12' background 'white'";
    const double zoom = fmin(canvas->width * canvas->height > 4e6 ? 1 : 2, most_pixels / canvas->height);
    if (medium == MEDIUM_TERMINAL)
        text_printf(canvas->script, "set terminal dumb nofeed noenhanced size %.0f,%.0f\n", canvas->width / cell_width,
                    canvas->height / line_height);
    else if (medium == MEDIUM_PNG)
        text_printf(canvas->script,
                    "set terminal pngcairo size %.0f,%.0f %s fontscale %g linewidth %g rounded\ndot = %g\n",
                    zoom * canvas->width, zoom * canvas->height, common, 0.75 * zoom, zoom, 0.8 * zoom);
    else if (medium == MEDIUM_PDF)
        text_printf(canvas->script,
                    "set terminal pdfcairo size %gin,%gin %s fontscale 0.5625 linewidth 1.5 dashlength 0.7 "
                    "rounded\ndot = 0.6\n",
                    canvas->width / 96, canvas->height / 96, common);
    else
        text_printf(canvas->script, "set terminal svg size %.0f,%.0f %s rounded\ndot = 0.65\n", canvas->width,
                    canvas->height, common);
}

static void add_choice_of_terminal(const struct canvas *canvas)
{
    static const char *const names[] = {[MEDIUM_PNG] = "png", [MEDIUM_SVG] = "svg", [MEDIUM_PDF] = "pdf"};
    text_add(canvas->script, "if (!exists('medium')) { medium = 'svg' }\n");
    for (enum medium medium = MEDIUM_PNG; medium <= MEDIUM_PDF; medium++) {
        text_printf(canvas->script, "if (medium eq '%s') {\n", names[medium]);
        add_terminal(canvas, medium);
        text_add(canvas->script, "}\n");
    }
}

void chart_script(const struct chart *chart, enum medium medium, struct text *script)
{
    struct text scratch = {0};
    struct canvas canvas = {.script = &scratch, .terminal = medium == MEDIUM_TERMINAL, .height = 2 * line_height};
    const double usual_width = fmax(880, 540 * (double)column_count(&canvas, chart));
    canvas.width = canvas.terminal ? terminal_columns * cell_width : chart->width ? chart->width : usual_width;
    canvas.height = draw_page(&canvas, chart, true);
    canvas.script = script;
    text_free(&scratch);

    text_add(script,
             "# Written by actprec. To draw it: gnuplot THIS.gp > picture.svg\n"
             "# For png or pdf instead: gnuplot -e \"medium='png'\" THIS.gp > picture.png\n"
             "# A line of data holds a place in its panel, from 0 to 1 along each axis, then the true x and y;\n"
             "# for a box, two places and then two corners.\n"
             "set encoding utf8\n");
    if (medium == MEDIUM_SCRIPT)
        add_choice_of_terminal(&canvas);
    else
        add_terminal(&canvas, medium);
    text_add(script, "set xrange [0:1]; set yrange [0:1]; set clip two; unset key\n");
    if (canvas.terminal)
        text_add(script, "set border 3 back; set tics nomirror scale 0\n");
    else
        text_add(script, "set border 3 back linecolor rgb '#595959'\n"
                         "set tics out nomirror scale 0.5 textcolor rgb '#222222'\n"
                         "set xtics offset 0,0.2; set ytics offset 0.4,0\n"
                         "set grid back linetype 1 linewidth 0.6 linecolor rgb '#E0E0E0'\n");
    text_add(script, "set multiplot\n\n");
    draw_page(&canvas, chart, false);
    text_add(script, "unset multiplot\n");
}
