/* Numbers in rows and columns, as spreadsheets, pandas and numpy.savetxt write them. */
#include "tensor/cells.h"

#include "base/memory.h"

#include <ctype.h>

enum { CELLS_SAMPLED = 64, FEWEST_NUMBERED_COLUMNS = 3 };

/* How a line's first cells read under one separator. */
struct sample {
    char separator;
    size_t cells, numbers, words;
    size_t missing;       /* words that stand for a number */
    size_t margin;        /* empty cells before the first that is not */
    size_t with_decimals; /* numbers written with a decimal point */
    bool number_first;
    bool counts_up; /* the numbers are 0, 1, 2 and so on, as pandas names columns */
};

struct layout {
    char separator;
    size_t margin; /* leading cells that hold no data */
    bool indexed;  /* those cells label the rows; else they are empty */
    size_t line_with[MARK_COUNT];
};

static struct sample sample_with(struct slice line, char separator)
{
    struct sample sample = {.separator = separator, .counts_up = true};
    for (struct slice cell; sample.numbers + sample.words < CELLS_SAMPLED && cell_next(&line, separator, &cell);) {
        const bool first = sample.cells++ == sample.margin;
        double value;
        enum decimal_mark mark;
        if (cell.start == cell.end) {
            sample.margin += first;
        } else if (cell_number(cell, &value, &mark)) {
            sample.number_first |= first;
            sample.counts_up &=
                mark == MARK_NONE && isdigit((unsigned char)*cell.start) && value == (double)sample.numbers;
            sample.with_decimals += mark != MARK_NONE;
            sample.numbers++;
        } else {
            sample.missing += is_missing_value(cell);
            sample.words++;
        }
    }
    return sample;
}

/* Under the first separator that splits the line into numbers; else under the first that splits it at all. */
static struct sample sample_of(struct slice line)
{
    static const char separators[] = {';', '\t', '|', ',', ' '};
    struct sample best = sample_with(line, ';');
    for (size_t i = 1; i < COUNT_OF(separators) && (best.cells < 2 || best.words); i++) {
        const struct sample sample = sample_with(line, separators[i]);
        if (sample.cells > 1 && (best.cells < 2 || !sample.words))
            best = sample;
    }
    return best;
}

bool opens_delimited(struct slice line)
{
    const struct sample sample = sample_of(line);
    return sample.numbers + sample.missing > sample.words - sample.missing ||
           (sample.number_first && sample.numbers == sample.words);
}

/* A column with decimal commas looks like two columns of integers. */
enum comma_reading { COMMAS_SEPARATE_CELLS, COMMAS_MAY_BE_DECIMAL, COMMAS_ARE_DECIMAL };

/* They are decimal if each line is one number, and one of them, such as 0,05 or -0,5, makes no sense as two. */
static enum comma_reading read_commas(struct lines lines)
{
    enum comma_reading reading = COMMAS_MAY_BE_DECIMAL;
    do {
        const struct slice line = slice_trim(lines.line);
        double value;
        enum decimal_mark mark;
        if (!cell_number(line, &value, &mark) || mark == MARK_POINT)
            return COMMAS_SEPARATE_CELLS;
        const char *const comma = mark == MARK_COMMA ? memchr(line.start, ',', slice_length(line)) : NULL;
        if (comma && (slice_starts_with(line, "-0,") || (comma[1] == '0' && comma + 2 < line.end)))
            reading = COMMAS_ARE_DECIMAL;
    } while (lines_next(&lines));
    return reading;
}

/* pandas and R leave the heading of the rows' labels empty. */
static bool has_index(struct slice header, struct sample first)
{
    struct slice cell, rest = header;
    if (first.separator == ' ' || first.margin || first.cells < 2 || !cell_next(&rest, first.separator, &cell))
        return false;
    const struct sample heading = sample_with(header, first.separator);
    const bool named =
        slice_starts_with(cell, "Unnamed: 0") || (slice_length(cell) == 5 && slice_starts_with(cell, "index"));
    return (named || heading.margin == 1) &&
           heading.numbers + heading.words + heading.margin >= first.numbers + first.words;
}

/* Moves past a header of column numbers, if the lines start with one. */
static bool find_layout(struct reader *reader, struct slice header, struct lines *lines, struct layout *layout,
                        struct error *error)
{
    struct sample first = sample_of(lines->line);
    struct lines next = *lines;
    if (first.counts_up && lines_next(&next)) {
        const struct sample second = sample_with(next.line, first.separator);
        if (has_index(lines->line, second)) {
            header = lines->line;
            *lines = next;
            first = second;
        } else if (first.numbers >= FEWEST_NUMBERED_COLUMNS && second.with_decimals == first.numbers && !header.start) {
            return fail_input(error,
                              "line %zu (0, 1, 2, ...) is ambiguous: start it with # if it names the columns, "
                              "or write 0.0 if it is data",
                              lines->number);
        }
    }
    *layout = (struct layout){.separator = first.separator, .margin = first.margin};
    const enum comma_reading commas = read_commas(*lines);
    if (commas == COMMAS_MAY_BE_DECIMAL && first.cells == 2 && sample_with(header, ',').cells != 2)
        reader_note(reader, "read as two columns of integers; if the commas are decimal, end each line with ';'");
    if (commas == COMMAS_ARE_DECIMAL)
        layout->separator = ';';
    else if (first.cells == 1)
        layout->separator = *slice_trim(lines->line).start == '"' ? ',' : ' ';
    if (header.start && has_index(header, first)) {
        layout->margin = 1;
        layout->indexed = true;
        reader_note(reader, "skipped the first column, which labels the rows");
    }
    return true;
}

static bool read_row(struct layout *layout, const struct lines *lines, struct sheet *sheet, struct error *error)
{
    struct slice line = lines->line, cell, gap = {0};
    for (size_t column = 0; cell_next(&line, layout->separator, &cell); column++) {
        const bool empty = cell.start == cell.end;
        double value;
        enum decimal_mark mark;
        if (column < layout->margin && (empty || layout->indexed))
            continue;
        if (column < layout->margin)
            return fail_input(error,
                              "line %zu fills a column that is empty in the first row; write nan for a missing "
                              "value",
                              lines->number);
        if (empty) {
            gap = cell;
            continue;
        }
        if (gap.start || !cell_number(cell, &value, &mark))
            return fail_cell(gap.start ? gap : cell, lines->number, error);
        if (!layout->line_with[mark])
            layout->line_with[mark] = lines->number;
        if (!sheet_add(sheet, value, error))
            return false;
    }
    return sheet_end_row(sheet, lines->number, error);
}

static bool check_marks(const struct layout *layout, const struct sheet *sheet, struct error *error)
{
    const size_t *const line_with = layout->line_with;
    const size_t comma = line_with[MARK_COMMA] ? line_with[MARK_COMMA] : line_with[MARK_COMMA_OR_THOUSANDS];
    if (comma && line_with[MARK_POINT])
        return fail_input(error,
                          "line %zu has a comma in a number and line %zu a point, which is ambiguous; write "
                          "decimal points, and no thousands separators",
                          comma, line_with[MARK_POINT]);
    if (comma && layout->separator != ';' &&
        (!line_with[MARK_COMMA] || (layout->separator == ' ' && sheet->columns == 1)))
        return fail_input(error,
                          "line %zu: the comma is ambiguous, as it may part columns, thousands or decimals; "
                          "write decimal points, or end each cell with a semicolon",
                          comma);
    return true;
}

bool read_delimited(struct reader *reader, struct slice header, struct lines lines, struct sheet *sheet,
                    struct error *error)
{
    struct layout layout;
    if (!find_layout(reader, header, &lines, &layout, error))
        return false;
    do {
        if (!read_row(&layout, &lines, sheet, error))
            return false;
    } while (lines_next(&lines));
    return check_marks(&layout, sheet, error);
}
