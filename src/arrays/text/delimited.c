/* Numbers in rows and columns, as spreadsheets, pandas and numpy.savetxt write them. */
#include "arrays/text/layout.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct table {
    struct layout layout;
    struct number_rows *sheet;
    size_t line_with[MARK_COUNT];
    size_t line_with_gap, line_with_spare; /* an empty cell under the header, and one after the last column */
};

static void remember(size_t *first_line, size_t line)
{
    if (!*first_line)
        *first_line = line;
}

static bool read_row(struct table *table, const struct lines *lines, struct error *error)
{
    const struct layout *const layout = &table->layout;
    struct slice line = lines->line, cell, gap = {0};
    for (size_t column = 0; cell_next(&line, layout->separator, &cell); column++) {
        const enum column_use use = column < layout->use_count ? layout->uses[column] : COLUMN_NUMBERS;
        const bool empty = cell.start == cell.end;
        double value = NAN;
        enum decimal_mark mark = MARK_NONE;
        if (use == COLUMN_EMPTY && !empty)
            return fail_input(error,
                              "line %zu fills a column that is empty in the first rows; write nan for a missing value",
                              lines->number);
        if (use != COLUMN_NUMBERS)
            continue;
        if (empty && column >= layout->headed) {
            gap = cell;
            continue;
        }
        if (gap.start || (!empty && !cell_number(cell, &value, &mark)))
            return fail_cell(gap.start ? gap : cell, lines->number, error);
        remember(empty ? &table->line_with_gap : &table->line_with[mark], lines->number);
        if (!sheet_add(table->sheet, value, error))
            return false;
    }
    if (gap.start && table->sheet->in_row == 0)
        return fail_cell(gap, lines->number, error);
    if (gap.start && layout->separator != '|')
        remember(&table->line_with_spare, lines->number);
    return sheet_end_row(table->sheet, lines->number, error);
}

static bool check_marks(const struct table *table, struct error *error)
{
    const struct layout *const layout = &table->layout;
    const size_t *const line_with = table->line_with;
    const size_t comma = line_with[MARK_COMMA] ? line_with[MARK_COMMA] : line_with[MARK_COMMA_OR_THOUSANDS];
    if (comma && line_with[MARK_POINT])
        return fail_input(error,
                          "line %zu has a comma in a number and line %zu a point, which is ambiguous; write "
                          "decimal points, and no thousands separators",
                          comma, line_with[MARK_POINT]);
    if (comma && layout->separator != ';' &&
        (!line_with[MARK_COMMA] || (layout->separator == ' ' && table->sheet->columns == 1)))
        return fail_input(error,
                          "line %zu: the comma is ambiguous, as it may part columns, thousands or decimals; "
                          "write decimal points, or end each cell with a semicolon",
                          comma);
    return true;
}

static bool read_rows(struct reader *reader, struct table *table, struct lines *lines, struct error *error)
{
    do {
        struct lines next = *lines;
        if (is_footer(lines->line) && !lines_next(&next))
            reader_note(reader, "skipped line %zu ('%s'), a footer", lines->number, slice_quote(lines->line).text);
        else if (!read_row(table, lines, error))
            return false;
    } while (lines_next(lines));
    return true;
}

static void note_gaps(struct reader *reader, const struct table *table, const struct lines *lines)
{
    static const char *const names[] = {[SKIPPED_EMPTY] = "empty row", [SKIPPED_COMMENT] = "comment"};
    for (size_t kind = 0; kind < COUNT_OF(names); kind++) {
        const struct skipped_lines skipped = lines->skipped[kind];
        if (skipped.count == 1)
            reader_note(reader, "skipped 1 %s, on line %zu", names[kind], skipped.first);
        else if (skipped.count)
            reader_note(reader, "skipped %zu %ss, from line %zu on", skipped.count, names[kind], skipped.first);
    }
    if (table->line_with_gap)
        reader_note(reader, "read empty cells as NaN, from line %zu on", table->line_with_gap);
    if (table->line_with_spare)
        reader_note(reader, "skipped empty cells at the ends of lines, from line %zu on", table->line_with_spare);
}

bool read_delimited(struct reader *reader, const struct titles *titles, struct lines lines, struct number_rows *sheet,
                    struct error *error)
{
    struct table table = {.layout = layout_find(reader, titles, &lines), .sheet = sheet};
    const bool ok = read_rows(reader, &table, &lines, error) && check_marks(&table, error);
    free(table.layout.uses);
    if (ok && table.layout.doubtful_line)
        return fail_input(error,
                          "line %zu counts up, so it is ambiguous: start it with # if it names the columns, or write "
                          "its first number with .0 if it is data",
                          table.layout.doubtful_line);
    note_gaps(reader, &table, &lines);
    return ok && (sheet->columns || fail_input(error, "has no column of numbers, only labels and text"));
}
