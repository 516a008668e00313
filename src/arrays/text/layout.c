#include "arrays/text/layout.h"

#include "arrays/text/row_sample.h"
#include "base/memory.h"
#include "base/names.h"

#include <ctype.h>
#include <stdlib.h>

enum { ROWS_SAMPLED = 200, ROWS_COMPARED = 8, FEWEST_TO_COUNT = 3 };

struct header {
    struct slice line; /* empty if there is none */
    size_t width;
    bool lacks_first; /* R and printed frames give the rows' labels no cell in it */
};

bool is_footer(struct slice line)
{
    line = slice_trim(line);
    if (slice_starts_with(line, "["))
        return slice_ends_with(line, " columns]");
    return !isdigit((unsigned char)*line.start) &&
           (slice_starts_with(line, "dtype: ") || slice_contains(line, ", dtype: "));
}

/* Whether the lines that follow have their words in the same places, and numbers beside them. */
static bool is_repeated(struct lines lines, struct row_sample first, bool may_stand_alone)
{
    size_t rows = 0;
    for (; rows < ROWS_COMPARED && lines_next(&lines) && !is_footer(lines.line); rows++) {
        const struct row_sample next = row_sample_with(lines.line, first.separator);
        if (next.cells != first.cells || next.word_places != first.word_places)
            return false;
    }
    return rows > 0 || may_stand_alone;
}

bool opens_delimited(struct lines lines, const struct titles *titles)
{
    while (is_empty_quotes(lines.line)) /* a NaN if data follows it, and else an empty row among the titles */
        if (!lines_next(&lines))
            return true;
    const struct row_sample sample = row_sample_of(lines.line);
    const bool mostly_numbers = sample.numbers + sample.missing > sample.words - sample.missing;
    const bool led_by_numbers = sample.number_first && sample.numbers == sample.words;
    if (mostly_numbers || led_by_numbers)
        return true;
    const bool headed =
        titles->count && sample.separator != ' ' && row_width(titles->last[0], sample.separator) >= sample.cells;
    const bool has_gaps_under_header = headed && sample.words < sample.cells;
    return (sample.numbers || has_gaps_under_header) && is_repeated(lines, sample, headed);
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
        if (is_empty_quotes(line))
            continue;
        if (!cell_number(line, &value, &mark) || mark == MARK_POINT)
            return COMMAS_SEPARATE_CELLS;
        const char *const comma = mark == MARK_COMMA ? memchr(line.start, ',', slice_length(line)) : NULL;
        if (comma && (slice_starts_with(line, "-0,") || (comma[1] == '0' && comma + 2 < line.end)))
            reading = COMMAS_ARE_DECIMAL;
    } while (lines_next(&lines));
    return reading;
}

static struct slice cell_at(struct slice line, char separator, size_t column)
{
    struct slice cell;
    for (size_t i = 0; i <= column; i++)
        if (!cell_next(&line, separator, &cell))
            return (struct slice){line.end, line.end};
    return cell;
}

/* Its width is 0 if the line does not head the row's columns. */
static struct header header_over(struct slice line, struct slice row, char separator)
{
    const size_t width = row_width(line, separator), filled = row_width(row, separator);
    if (separator == ' ' ? width == filled || filled <= 1 : width >= filled)
        return (struct header){line, filled <= 1 && separator == ' ' ? 1 : width, false};
    const bool set_apart = separator == ' ' && isspace((unsigned char)*line.start);
    const bool labelled = (set_apart || *row.start == '"') && is_plain_integer(cell_at(row, separator, 0));
    return width + 1 == filled && labelled ? (struct header){line, filled, true} : (struct header){0};
}

/* The name of the index may have a line of its own, between the header and the rows. */
static struct header header_among(const struct titles *titles, struct slice row, char separator)
{
    struct header header = {0};
    for (size_t i = 0; !header.width && i < size_min(titles->count, COUNT_OF(titles->last)); i++)
        header = header_over(titles->last[i], row, separator);
    return header;
}

/* Whether one of the next lines spells a zero as 0.0. A writer that does so would not spell another as 0. */
static bool spells_zero_with_decimals(struct lines lines, char separator)
{
    for (size_t row = 0; row < ROWS_SAMPLED && lines_next(&lines); row++) {
        const struct row_sample sample = row_sample_with(lines.line, separator);
        if (sample.with_decimals && sample.first == 0)
            return true;
    }
    return false;
}

enum first_line { FIRST_IS_DATA, FIRST_IS_HEADER, FIRST_MAY_BE_HEADER, FIRST_MAY_BE_NAME };

/* pandas names columns 0, 1, 2 and so on. `next` is at the line that would then be the first row. */
static enum first_line judge_first_line(struct lines lines, struct lines next, char separator, bool headed)
{
    const struct row_sample first = row_sample_with(lines.line, separator), second = row_sample_of(next.line);
    if (!first.counts)
        return FIRST_IS_DATA;
    const bool ruled = next.skipped[SKIPPED_RULE].count > lines.skipped[SKIPPED_RULE].count;
    if (headed) {
        const bool second_level =
            first.first == 0 && first.numbers >= FEWEST_TO_COUNT && second.with_decimals >= first.numbers;
        return second_level ? FIRST_IS_HEADER : FIRST_IS_DATA;
    }
    const bool leaves_corner_empty = first.margin > second.margin;
    const bool names_the_index = first.words && !first.number_first && !second.words;
    const bool lacks_label = header_over(lines.line, next.line, second.separator).lacks_first ||
                             (second.words && second.cells == first.cells + 1);
    if (ruled || leaves_corner_empty || names_the_index || lacks_label)
        return FIRST_IS_HEADER;
    if (first.numbers > 1)
        return first.first == 0 && second.with_decimals ? FIRST_IS_HEADER : FIRST_MAY_BE_HEADER;
    if (first.first == 1)
        return FIRST_IS_DATA;
    if (spells_zero_with_decimals(lines, separator))
        return FIRST_IS_HEADER;
    return second.with_decimals ? FIRST_MAY_BE_NAME : FIRST_IS_DATA;
}

static char separator_of(struct slice row)
{
    const struct row_sample sample = row_sample_of(row);
    if (sample.cells > 1)
        return sample.separator;
    return *slice_trim(row).start == '"' ? ',' : ' ';
}

static bool is_index_name(struct slice line, char separator)
{
    const struct row_sample sample = row_sample_with(line, separator);
    return sample.words == 1 && !sample.missing && row_width(line, separator) == 1 &&
           !isspace((unsigned char)*line.start);
}

static void pass_numbered_header(struct reader *reader, struct lines *lines, struct header *header,
                                 struct layout *layout)
{
    struct lines next = *lines;
    if (!lines_next(&next))
        return;
    struct lines after = next;
    const bool printed = layout->separator == ' ' && isspace((unsigned char)*lines->line.start);
    const bool may_name_index = printed || (header->width && layout->separator != ' ');
    if (may_name_index && is_index_name(next.line, layout->separator) && lines_next(&after))
        next = after;
    const enum first_line first = judge_first_line(*lines, next, layout->separator, header->width > 0);
    if (first == FIRST_MAY_BE_HEADER)
        layout->doubtful_line = lines->number;
    if (first == FIRST_MAY_BE_NAME)
        reader_note(reader, "read the 0 on line %zu as data; if it names the column, start the line with #",
                    lines->number);
    if (first != FIRST_IS_HEADER)
        return;
    reader_note(reader, "skipped line %zu ('%s'), a header that numbers the columns", lines->number,
                slice_quote(lines->line).text);
    layout->separator = separator_of(next.line);
    *header = header_over(lines->line, next.line, layout->separator);
    *lines = next;
}

/* A name, a date or a time, but not a number that is written in a way that cannot be read, such as 1,234.5 or 12%. */
static bool is_label(struct slice cell)
{
    size_t digits = 0, points = 0, dashes = 0;
    bool letters = false;
    for (const char *c = cell.start; c < cell.end; c++) {
        digits += isdigit((unsigned char)*c) != 0;
        points += *c == '.';
        dashes += *c == '-';
        letters |= (isalpha((unsigned char)*c) && tolower(*c) != 'e') || *c == ':' || *c == '/' || *c == '_';
    }
    const bool is_cut_from_list =
        slice_starts_with(cell, "..") || slice_contains(cell, "[") != slice_contains(cell, "]");
    if (is_missing_value(cell) || is_cut_from_list)
        return false;
    const bool is_name = letters || !digits || isalpha((unsigned char)*cell.start);
    const bool is_date =
        dashes > 2 || (dashes == 2 && *cell.start != '-') || (points == 2 && !slice_contains(cell, ","));
    const bool is_label_in_r = slice_ends_with(cell, ",]");
    return is_name || is_date || is_label_in_r;
}

struct column_survey {
    unsigned filled, labels, integers;
};

/* Of the first rows. The caller frees it. */
static struct column_survey *survey_columns(struct lines lines, char separator, size_t count, size_t *rows)
{
    struct column_survey *const columns = allocate(count + 1, sizeof *columns);
    *rows = 0;
    do {
        struct slice line = lines.line, cell;
        for (size_t i = 0; i < count && cell_next(&line, separator, &cell); i++) {
            double value;
            enum decimal_mark mark;
            columns[i].integers += is_plain_integer(cell);
            columns[i].filled += cell.start != cell.end;
            columns[i].labels += cell.start != cell.end && !cell_number(cell, &value, &mark) && is_label(cell);
        }
    } while (++*rows < ROWS_SAMPLED && lines_next(&lines) && !is_footer(lines.line));
    return columns;
}

/* How many rows there are if the column counts them, from 0 or 1; else 0. */
static size_t counted_rows(struct lines lines, char separator, size_t column, bool *plain)
{
    size_t rows = 0;
    double first = 0;
    *plain = true;
    do {
        const struct slice cell = cell_at(lines.line, separator, column);
        double value;
        enum decimal_mark mark;
        if (!cell_number(cell, &value, &mark))
            return 0;
        first = rows ? first : value == 1;
        if (value != first + (double)rows++)
            return 0;
        *plain &= is_plain_integer(cell);
    } while (lines_next(&lines) && !is_footer(lines.line));
    return rows;
}

static bool holds_rising_integers(struct lines lines, char separator, size_t column)
{
    size_t rows = 0;
    bool beside_decimals = false;
    double last = -1;
    do {
        const struct slice cell = cell_at(lines.line, separator, column);
        double value;
        enum decimal_mark mark;
        if (!is_plain_integer(cell) || !cell_number(cell, &value, &mark) || value <= last)
            return false;
        last = value;
        rows++;
        beside_decimals = beside_decimals || row_sample_with(lines.line, separator).with_decimals;
    } while (lines_next(&lines) && !is_footer(lines.line));
    return rows > 1 && beside_decimals;
}

static void skip_counting_column(struct reader *reader, struct lines lines, struct layout *layout)
{
    size_t first = 0, others = 0;
    while (first < layout->use_count && layout->uses[first] == COLUMN_EMPTY)
        first++;
    for (size_t i = first + 1; i < layout->use_count; i++)
        others += layout->uses[i] == COLUMN_NUMBERS;
    if (!others || layout->uses[first] != COLUMN_NUMBERS)
        return;
    bool plain;
    const size_t rows = counted_rows(lines, layout->separator, first, &plain);
    const struct row_sample row = row_sample_with(lines.line, layout->separator);
    const bool looks_indexed = layout->headed || (row.first == 0 && row.with_decimals);
    if (rows >= FEWEST_TO_COUNT && !plain) {
        reader_note(reader, "read the first column as data, since it has decimals, though it counts the rows");
    } else if (plain && rows >= (looks_indexed ? 2 : FEWEST_TO_COUNT)) {
        layout->uses[first] = COLUMN_INDEX;
        reader_note(reader, "skipped the first column, an index that counts the rows; write %.0f.0 if it is data",
                    row.first);
    } else if (!rows) {
        layout->first_column_rises = holds_rising_integers(lines, layout->separator, first);
    }
}

static bool names_index(struct slice heading, struct column_survey column)
{
    const struct quote name = slice_quote(heading);
    if (slice_starts_with(heading, "Unnamed: 0") || names_equal(name.text, "index"))
        return true;
    return column.integers == column.filled &&
           name_in_list(name.text, "step steps _step global_step iter iteration epoch idx id row");
}

static void choose_columns(struct header header, struct lines lines, struct layout *layout)
{
    size_t rows;
    layout->use_count = size_max(header.width, row_width(lines.line, layout->separator));
    layout->uses = allocate(layout->use_count + 1, sizeof *layout->uses);
    struct column_survey *const columns = survey_columns(lines, layout->separator, layout->use_count, &rows);
    const bool several = layout->use_count > 1, may_hold_text = several && (rows > 1 || header.width);
    bool leading = true; /* no heading has come yet; or, where there is no header, no filled column */
    for (size_t i = 0; i < layout->use_count; i++) {
        struct slice heading = {0};
        if (i >= header.lacks_first)
            cell_next(&header.line, layout->separator, &heading);
        const bool unnamed = heading.start == heading.end;
        leading &= header.width ? unnamed : !columns[i].filled;
        if (!columns[i].filled && unnamed && (leading || header.width))
            layout->uses[i] = COLUMN_EMPTY;
        else if (leading || (several && names_index(heading, columns[i])))
            layout->uses[i] = COLUMN_INDEX;
        else if (may_hold_text && 4 * columns[i].labels > 3 * columns[i].filled)
            layout->uses[i] = COLUMN_TEXT;
    }
    free(columns);
}

/* pandas prints a Series as its index and its values, above a footer that gives their type. */
static bool is_printed_series(struct lines lines, const struct layout *layout)
{
    struct slice last = slice_trim(lines.rest);
    const char *const start = last.start;
    for (last.start = last.end; last.start > start && last.start[-1] != '\n';)
        last.start--;
    return layout->separator == ' ' && layout->use_count == 2 && slice_contains(last, "dtype: ");
}

static void note_columns(struct reader *reader, struct slice row, const struct layout *layout)
{
    const size_t border = layout->separator == '|' && layout->uses[0] == COLUMN_EMPTY; /* which is no column */
    struct slice cell = {0};
    for (size_t i = 0; i < layout->use_count; i++) {
        cell_next(&row, layout->separator, &cell);
        const size_t number = i + 1 - border;
        if (layout->uses[i] == COLUMN_EMPTY && number)
            reader_note(reader, "skipped column %zu, which is empty", number);
        else if (layout->uses[i] == COLUMN_INDEX)
            reader_note(reader, "skipped column %zu, an index that labels the rows", number);
        else if (layout->uses[i] == COLUMN_TEXT)
            reader_note(reader, "skipped column %zu, which holds text, such as '%s'", number, slice_quote(cell).text);
    }
}

struct layout layout_find(struct reader *reader, const struct titles *titles, struct lines *lines)
{
    const enum comma_reading commas = read_commas(*lines);
    struct layout layout = {.separator = separator_of(lines->line)};
    if (commas == COMMAS_ARE_DECIMAL)
        layout.separator = ';';
    struct header header = header_among(titles, lines->line, layout.separator);
    if (commas == COMMAS_MAY_BE_DECIMAL && layout.separator == ',' && header.width != 2 &&
        row_width(lines->line, ',') == 2)
        reader_note(reader, "read as two columns of integers; if the commas are decimal, end each line with ';'");
    pass_numbered_header(reader, lines, &header, &layout);
    layout.headed = header.width;
    choose_columns(header, *lines, &layout);
    if (is_printed_series(*lines, &layout))
        layout.uses[0] = COLUMN_INDEX;
    note_columns(reader, lines->line, &layout);
    skip_counting_column(reader, *lines, &layout);
    return layout;
}
