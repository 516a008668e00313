/* A table with one function's formats side by side, in which each line shows one row of every format. */
#ifndef ACTPREC_SWEEP_WORDS_SHEET_H
#define ACTPREC_SWEEP_WORDS_SHEET_H

#include "report/report.h"
#include "sweep/words/phrases.h"

struct sheet {
    struct table *table;
    const struct sweep *sweep;
    const struct function *function;
};

/* Which row of each format a line shows: that with the order of `like`, and if `exactly`, its arithmetic and variant.
 */
struct selector {
    const struct row *like;
    bool exactly;
};

typedef void cell_writer(struct table *table, const struct row *row);

cell_writer format_cell, error_cell;

/* The next format's row on a line. `*row` is NULL where that format has none. */
bool next_column(const struct sheet *sheet, struct selector selector, struct group *group, const struct row **row);
bool any_column(const struct sheet *sheet, struct selector selector, bool (*holds)(const struct row *));
/* The line's label is `label` and then `more`. */
void add_line(struct sheet *sheet, struct selector selector, cell_writer *write, const char *label, const char *more);
bool same_line(const struct row *a, const struct row *b);
bool is_first_on_line(const struct sweep *sweep, const struct row *row);

#endif
