/* Numbers in rows and columns, as spreadsheets, pandas and numpy.savetxt write them. */
#include "arrays/text/layout.h"

#include "arrays/text/row_sample.h"
#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

struct text_table {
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

static bool read_row(struct text_table *table, const struct lines *lines, struct error *error)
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
        if (use == COLUMN_TEXT && wraps_number(cell, "([{=$"))
            return fail_input(error,
                              "line %zu: '%s' may be a number, in a column that reads as text; write its numbers "
                              "plainly, or remove the column",
                              lines->number, slice_quote(cell).text);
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

static bool check_marks(const struct text_table *table, struct error *error)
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

/* Whether a line that is no row by its looks has a row's width, and a number in a column of numbers. Words set apart by
 * spaces make a title, as in "Layer 3", unless the number has decimals. */
static bool has_row_of_numbers(const struct layout *layout, struct slice line, bool whole_ones_too)
{
    const bool alone = layout->use_count == 1;
    if (!alone && row_width(line, layout->separator) != layout->use_count)
        return false;
    const bool is_one_word = row_width(line, ' ') == 1;
    struct slice cell;
    for (size_t column = 0; column < layout->use_count && cell_next(&line, layout->separator, &cell); column++) {
        double value;
        enum decimal_mark mark;
        const bool is_number = cell_number(cell, &value, &mark) ? !alone && (whole_ones_too || mark != MARK_NONE)
                                                                : wraps_number(cell, "([{$");
        if (is_number && layout->uses[column] == COLUMN_NUMBERS && (!alone || is_one_word))
            return true;
    }
    return false;
}

/* A token such as ##ing labels a row. After "# " comes a comment, unless the # is all that the label has. */
static bool is_labelled_row(const void *context, struct slice line)
{
    const struct layout *const layout = context;
    struct slice rest = line, label;
    const bool is_remark = cell_next(&rest, layout->separator, &label) && slice_length(label) > 1 &&
                           isspace((unsigned char)label.start[1]);
    return !is_remark && layout->uses[0] != COLUMN_NUMBERS && has_row_of_numbers(layout, line, true);
}

static bool check_titles(const struct titles *titles, const struct layout *layout, struct error *error)
{
    struct lines lines = titles->first;
    for (size_t i = 0; i < titles->count; i++, lines_next(&lines))
        if (has_row_of_numbers(layout, lines.line, layout->separator != ' ') &&
            !row_sample_with(lines.line, layout->separator).counts)
            return fail_input(error,
                              "line %zu ('%s') is ambiguous: if it is data, write each of its numbers plainly, and if "
                              "it is a title or header, start it with '# '",
                              lines.number, slice_quote(lines.line).text);
    return true;
}

static bool read_rows(struct reader *reader, struct text_table *table, struct lines *lines, struct error *error)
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

static void note_gaps(struct reader *reader, const struct text_table *table, const struct lines *lines)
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
    struct text_table table = {.layout = layout_find(reader, titles, &lines), .sheet = sheet};
    lines.is_row = is_labelled_row;
    lines.table = &table.layout;
    lines_repeat(&lines);
    const bool ok = check_titles(titles, &table.layout, error) && read_rows(reader, &table, &lines, error) &&
                    check_marks(&table, error);
    free(table.layout.uses);
    if (ok && table.layout.doubtful_line)
        return fail_input(error,
                          "line %zu counts up, so it is ambiguous: start it with # if it names the columns, or write "
                          "its first number with .0 if it is data",
                          table.layout.doubtful_line);
    if (ok && table.layout.first_column_rises)
        return fail_input(error,
                          "the first column holds rising integers beside decimals, so it is ambiguous: head it 'step' "
                          "or 'index' if it labels the rows, or write its first number with .0 if it is data");
    note_gaps(reader, &table, &lines);
    return ok && (sheet->columns || fail_input(error, "has no column of numbers, only labels and text"));
}
