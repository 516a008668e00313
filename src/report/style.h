/* What the text writers share: colour, wrapped paragraphs, aligned tables, and figures in words. */
#ifndef ACTPREC_REPORT_STYLE_H
#define ACTPREC_REPORT_STYLE_H

#include "base/number.h"
#include "base/text.h"

#include <stdio.h>

enum { PAGE_WIDTH = 100, LABEL_COLUMN = 12 };

enum tone { TONE_PLAIN, TONE_HEADING, TONE_BAD, TONE_WARNING, TONE_GOOD, TONE_FAINT };

struct page {
    FILE *out;
    bool colour;
};

/* In colour only on a terminal, and not under NO_COLOR. */
struct page page_on(FILE *out);
void page_write(const struct page *page, enum tone tone, const char *text);
/* `label` in a column of `indent`, then `text` wrapped beside it. A new line in the text starts a new line; one that
 * begins with "$ " is a command, which is broken only as a shell allows. */
void page_paragraph(const struct page *page, int indent, enum tone tone, const char *label, const char *text);

/* The first few, each on a line after "actprec: " and the subject, which may be NULL. */
void notes_print(FILE *out, const char *subject, const struct words *notes);

struct grid_cell {
    char *text;
    enum tone tone;
    size_t row, column;
};

/* Cells in rows. Start it as {.alignment = "lrr"}: a letter for each column, left or right; the last one repeats. */
struct grid {
    const char *alignment;
    struct grid_cell *cells;
    size_t count, row, column;
};

void grid_cell(struct grid *grid, enum tone tone, const char *pattern, ...) PRINTF_LIKE(3, 4);
void grid_end_row(struct grid *grid);
/* Prints and frees the grid. Columns that do not fit the page continue below, after the first `keys` again. */
void grid_print(struct grid *grid, const struct page *page, size_t keys);

/* "51.3%", "0.87%" or "2.1e-9"; "< 1e-300" if it is `possible` but too small for a double. */
struct digits digits_probability(double probability, bool possible);
/* An error in ULP, rounded up from 0.5 if it is above it; "-" for NaN. */
struct digits digits_ulp(double ulps);
/* "2^-3"; "any" for an infinity. */
struct digits digits_power_of_two(double power);

#endif
