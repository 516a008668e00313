#include "report/chart/canvas.h"

#include "base/memory.h"
#include "report/chart/gnuplot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *font;
    double size, widening;
} faces[] = {
    [FACE_PLAIN] = {"sans-serif", TEXT_SIZE, 1},
    [FACE_TITLE] = {"sans-serif Bold", 16, 1.14},
    [FACE_HEADING] = {"sans-serif Bold", TEXT_SIZE, 1.14},
    [FACE_SMALL] = {"sans-serif", 11, 1},
    [FACE_CODE] = {"monospace", 10, 1},
};

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static double byte_width(const struct canvas *canvas, enum face face, char byte)
{
    if (continues_character(byte))
        return 0;
    if (canvas->terminal)
        return cell_width;
    double ems = 0.63;
    if (face != FACE_CODE && strchr(" .,:;'|!()ijlftr-/", byte))
        ems = 0.36;
    else if (face != FACE_CODE && (byte & 0x80 || strchr("mwMW%<>=+^~", byte)))
        ems = 0.92;
    return ems * faces[face].size * faces[face].widening;
}

double canvas_text_width(const struct canvas *canvas, enum face face, const char *text)
{
    double width = 0;
    for (; *text; text++)
        width += byte_width(canvas, face, *text);
    return width;
}

/* How many bytes fit: at least one character. */
static size_t fitting_bytes(const struct canvas *canvas, enum face face, const char *text, double width)
{
    size_t length = 0;
    for (; text[length]; length++) {
        width -= byte_width(canvas, face, text[length]);
        if (width < 0 && length && !continues_character(text[length]))
            break;
    }
    return length;
}

struct words canvas_wrap(const struct canvas *canvas, enum face face, const char *text, double width, size_t most)
{
    struct words lines = {0};
    while (*text && lines.count < most) {
        size_t length = fitting_bytes(canvas, face, text, width);
        const bool cut = text[length] && lines.count + 1 == most;
        size_t space = text[length] ? length : 0;
        while (space && text[space] != ' ')
            space--;
        if (cut)
            length = fitting_bytes(canvas, face, text, width - canvas_text_width(canvas, face, "..."));
        else if (space > length / 2)
            length = space;
        APPEND(lines.items, lines.count, string_printf("%.*s%s", (int)length, text, cut ? "..." : ""));
        text += length + strspn(text + length, " ");
    }
    return lines;
}

/* gnuplot puts the ends of the screen on the first and last character, and rounds down. */
static double across(const struct canvas *canvas, double x)
{
    return canvas->terminal ? (floor(x / cell_width) + 0.25) / (canvas->width / cell_width - 1) : x / canvas->width;
}

static double up(const struct canvas *canvas, double y)
{
    return canvas->terminal ? 1 - (floor(y / line_height) - 0.25) / (canvas->height / line_height - 1)
                            : 1 - y / canvas->height;
}

static void add_place(const struct canvas *canvas, const char *word, struct point at)
{
    text_printf(canvas->script, " %s screen %.5f,%.6f", word, across(canvas, at.x), up(canvas, at.y));
}

void canvas_text(const struct canvas *canvas, struct point at, enum anchor anchor, enum face face, uint32_t colour,
                 const char *text)
{
    static const char *const anchors[] = {"left", "center", "right", "center rotate by 90"};
    if (!*text)
        return;
    text_add(canvas->script, "set label ");
    gnuplot_add_string(canvas->script, text);
    add_place(canvas, "at", at);
    text_printf(canvas->script, " %s front noenhanced font '%s,%g' textcolor rgb '#%06X'\n", anchors[anchor],
                faces[face].font, faces[face].size, colour);
}

static uint32_t tint(uint32_t colour, double strength)
{
    uint32_t tinted = 0;
    for (int shift = 0; shift < 24; shift += 8)
        tinted |= (uint32_t)lround(255 - (255 - (colour >> shift & 255)) * strength) << shift;
    return tinted;
}

void canvas_box(const struct canvas *canvas, struct box box, uint32_t colour, double strength)
{
    text_add(canvas->script, "set object rectangle");
    add_place(canvas, "from", (struct point){box.left, box.bottom});
    add_place(canvas, "to", (struct point){box.right, box.top});
    text_printf(canvas->script, " behind noclip fillcolor rgb '#%06X' fillstyle solid noborder\n",
                tint(colour, strength));
}

void canvas_add_stroke(const struct canvas *canvas, uint32_t colour, double weight, bool dashed)
{
    /* gnuplot's SVG keeps the last line's dashes unless the colour or the width changes too. */
    text_printf(canvas->script, " linecolor rgb '#%06X' linewidth %.2f", colour, (dashed ? 1.55 : 1.7) * weight);
    if (dashed)
        text_add(canvas->script, " dashtype (10,10)");
}

void canvas_add_dot(const struct canvas *canvas, uint32_t colour, double weight)
{
    text_printf(canvas->script, " pointtype 7 pointsize %.2f*dot linecolor rgb '#%06X'", weight, colour);
}

/* gnuplot rounds an arrow to other cells than it does data, so a terminal gets a row or a column of dots. */
static void add_dots(const struct canvas *canvas, struct point from, struct point to)
{
    const struct point step = from.y == to.y ? (struct point){2 * cell_width, 0} : (struct point){0, line_height};
    for (struct point at = from; at.x <= to.x && at.y <= to.y; at = (struct point){at.x + step.x, at.y + step.y}) {
        text_add(canvas->script, "set label '.' back");
        add_place(canvas, "at", at);
        text_add(canvas->script, "\n");
    }
}

void canvas_line(const struct canvas *canvas, struct point from, struct point to, uint32_t colour, double weight,
                 bool dashed)
{
    if (canvas->terminal) {
        add_dots(canvas, from, to);
        return;
    }
    text_add(canvas->script, "set arrow");
    add_place(canvas, "from", from);
    add_place(canvas, "to", to);
    text_add(canvas->script, " nohead back");
    canvas_add_stroke(canvas, colour, weight, dashed);
    text_add(canvas->script, "\n");
}

void canvas_dot(const struct canvas *canvas, struct point at, uint32_t colour, double weight)
{
    text_add(canvas->script, "set label ''");
    add_place(canvas, "at", at);
    text_add(canvas->script, " front point");
    canvas_add_dot(canvas, colour, weight);
    text_add(canvas->script, "\n");
}

void canvas_frame(const struct canvas *canvas, struct box box)
{
    text_printf(canvas->script,
                "set lmargin at screen %.5f; set rmargin at screen %.5f\n"
                "set tmargin at screen %.6f; set bmargin at screen %.6f\n",
                across(canvas, box.left), across(canvas, box.right), up(canvas, box.top), up(canvas, box.bottom));
}
