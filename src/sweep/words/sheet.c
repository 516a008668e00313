#include "sweep/words/sheet.h"

#include <stdlib.h>

static bool same_arithmetic(const struct row *a, const struct row *b)
{
    char *const first = arithmetic_words(a->spec), *const second = arithmetic_words(b->spec);
    const bool same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

bool same_line(const struct row *a, const struct row *b)
{
    return a->spec->function == b->spec->function && a->spec->order == b->spec->order && same_arithmetic(a, b) &&
           a->spec->variant == b->spec->variant;
}

bool next_column(const struct sheet *sheet, struct selector selector, struct group *group, const struct row **row)
{
    do {
        if (!next_group(sheet->sweep, sheet->function, group))
            return false;
    } while (group->lead->spec->order != selector.like->spec->order);
    *row = selector.exactly ? NULL : group->lead;
    for (size_t i = 0; selector.exactly && i < group->count; i++)
        *row = same_line(&group->rows[i], selector.like) ? &group->rows[i] : *row;
    return true;
}

bool any_column(const struct sheet *sheet, struct selector selector, bool (*holds)(const struct row *))
{
    const struct row *row;
    for (struct group group = {0}; next_column(sheet, selector, &group, &row);)
        if (row && holds(row))
            return true;
    return false;
}

void add_line(struct sheet *sheet, struct selector selector, cell_writer *write, const char *label, const char *more)
{
    const struct row *row;
    table_cell(sheet->table, TONE_PLAIN, "%s%s", label, more);
    for (struct group group = {0}; next_column(sheet, selector, &group, &row);)
        row ? write(sheet->table, row) : table_cell(sheet->table, TONE_PLAIN, "-");
    table_end_row(sheet->table);
}

bool is_first_on_line(const struct sweep *sweep, const struct row *row)
{
    for (const struct row *earlier = row; earlier > sweep->rows && earlier[-1].spec->function == row->spec->function;
         earlier--)
        if (same_line(earlier - 1, row))
            return false;
    return true;
}

void format_cell(struct table *table, const struct row *row)
{
    table_cell(table, TONE_HEADING, "%s", row->spec->format.name);
}

void error_cell(struct table *table, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    table_cell(table, totals->worst.error > 1 ? TONE_WARNING : TONE_PLAIN, "%s",
               digits_ulp(totals_max_ulp(totals)).text);
}
