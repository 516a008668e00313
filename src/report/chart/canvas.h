/* Text, lines and boxes at places on a page, as gnuplot commands. Places are in pixels from the top left corner. */
#ifndef ACTPREC_REPORT_CHART_CANVAS_H
#define ACTPREC_REPORT_CHART_CANVAS_H

#include "base/text.h"
#include "report/chart/chart.h"

enum { TEXT_SIZE = 12 };

static const double line_height = 16, cell_width = 8;

struct canvas {
    struct text *script;
    bool terminal; /* it is a grid of characters, each cell_width by line_height */
    double width, height;
};

struct box {
    double left, top, right, bottom;
};

enum anchor { ANCHOR_LEFT, ANCHOR_CENTRE, ANCHOR_RIGHT, ANCHOR_UPRIGHT };
enum face { FACE_PLAIN, FACE_TITLE, FACE_HEADING, FACE_SMALL, FACE_CODE };

/* An estimate, on the wide side, since fonts differ. */
double canvas_text_width(const struct canvas *canvas, enum face face, const char *text);
/* Lines no wider than `width`; the last of `most` ends in "..." if the text goes on. The caller frees them. */
struct words canvas_wrap(const struct canvas *canvas, enum face face, const char *text, double width, size_t most);

/* `at.y` is the middle of the line. */
void canvas_text(const struct canvas *canvas, struct point at, enum anchor anchor, enum face face, uint32_t colour,
                 const char *text);
/* `strength` runs from 0 for white to 1 for the full colour. */
void canvas_box(const struct canvas *canvas, struct box box, uint32_t colour, double strength);
void canvas_line(const struct canvas *canvas, struct point from, struct point to, uint32_t colour, double weight,
                 bool dashed);
void canvas_dot(const struct canvas *canvas, struct point at, uint32_t colour, double weight);
/* Makes the next plot fill the box. */
void canvas_frame(const struct canvas *canvas, struct box box);
/* Adds gnuplot's words for how a line or a dot looks. */
void canvas_add_stroke(const struct canvas *canvas, uint32_t colour, double weight, bool dashed);
void canvas_add_dot(const struct canvas *canvas, uint32_t colour, double weight);

#endif
