/* Cells in rows, for people to read. */
#ifndef ACTPREC_REPORT_TABLE_H
#define ACTPREC_REPORT_TABLE_H

#include "base/error.h"

#include <limits.h>
#include <stddef.h>

enum tone { TONE_PLAIN, TONE_HEADING, TONE_BAD, TONE_WARNING, TONE_GOOD, TONE_FAINT };

/* A rank says how soon something gives way when a report is too long: the higher, the sooner. In a list that starts
 * with the worst, an item's place is a good rank. */
enum {
    RANK_ASKED_FOR = -1, /* always shown, and not counted against the length */
    RANK_ESSENTIAL = 0,
    RANK_LAST_ON_SCREEN = 20,
    RANK_LAST_ON_PAGE = 200,
    RANK_ALL = INT_MAX,
};

struct table_cell {
    char *text;
    enum tone tone;
    int rank; /* of its row */
    size_t row, column;
};

/* Start it as {.alignment = "lrr"}: a letter for each column, left or right; the last one repeats. */
struct table {
    const char *alignment;
    size_t keys; /* if not 0, columns that do not fit the screen continue below, after this many of the first again */
    struct table_cell *cells;
    size_t count, row, column;
    int rank; /* for the cells that are added next */
};

void table_cell(struct table *table, enum tone tone, const char *pattern, ...) PRINTF_LIKE(3, 4);
/* A cell for each of the comma-separated headings. */
void table_headings(struct table *table, const char *headings);
void table_end_row(struct table *table);
/* How many rows have a higher rank. */
size_t table_rows_above(const struct table *table, int rank);
void table_free(struct table *table);

#endif
