/* Text as lines, cells and numbers: what the readers of tables and of printed arrays share. */
#ifndef ACTPREC_ARRAYS_TEXT_CELLS_H
#define ACTPREC_ARRAYS_TEXT_CELLS_H

#include "arrays/reader.h"

#include <string.h>

/* Text that need not end in a zero byte. */
struct slice {
    const char *start, *end;
};

/* A rule is a line of dashes, as under a Markdown table's header, or a Markdown fence. */
enum skipped_kind { SKIPPED_EMPTY, SKIPPED_COMMENT, SKIPPED_RULE, SKIPPED_KINDS };

struct skipped_lines {
    size_t count, first;
};

struct lines {
    struct slice rest, line;
    size_t number; /* of `line`, from 1 */
    struct skipped_lines skipped[SKIPPED_KINDS];
    struct {
        struct slice rest;
        size_t number;
        struct skipped_lines skipped[SKIPPED_KINDS];
    } before; /* the last move */
    /* Once a table's layout is known: whether a line that begins with # is a row of it, and so no comment. */
    bool (*is_row)(const void *table, struct slice line);
    const void *table;
};

/* The lines of text before the data. */
struct titles {
    size_t count;
    struct slice last[2]; /* the last, and the one before it */
    struct lines first;
};

struct quote {
    char text[64];
};

/* The numbers read so far, as doubles in rows of one length. */
struct number_rows {
    struct store *store;
    uint64_t rows, columns;
    uint64_t in_row;
    size_t first_line;
};

enum decimal_mark {
    MARK_NONE,
    MARK_POINT,
    MARK_COMMA,
    MARK_COMMA_OR_THOUSANDS, /* as in 1,234 */
    MARK_COUNT
};

static inline size_t slice_length(struct slice slice)
{
    return (size_t)(slice.end - slice.start);
}

/* These two ignore letter case. */
bool slice_starts_with(struct slice slice, const char *prefix);
bool slice_ends_with(struct slice slice, const char *ending);
bool slice_contains(struct slice slice, const char *text);
/* Its start, fit for a message. */
struct quote slice_quote(struct slice slice);
/* Without the white space at its ends, no-break spaces included. */
struct slice slice_trim(struct slice slice);

/* Moves to the next line that is of no skipped kind; false at the end. */
bool lines_next(struct lines *lines);
/* Makes the last move again, as `is_row` now has it. */
void lines_repeat(struct lines *lines);

/* Takes the first cell off a line, without its padding and quotes; false if none is left. The separator ' ' stands
 * for any run of white space. */
bool cell_next(struct slice *line, char separator, struct slice *cell);
bool cell_number(struct slice cell, double *value, enum decimal_mark *mark);
/* Whether a cell that is no number holds one all the same, as "1,250.25", "12%" and "tensor(0.5)" do: at its start, or
 * after one of the `openers`. */
bool wraps_number(struct slice cell, const char *openers);
bool is_plain_integer(struct slice cell);
/* pandas writes "" for a NaN that is alone on its line. */
bool is_empty_quotes(struct slice line);
/* Whether it is what a spreadsheet, R or Python writes in place of a number. */
bool is_missing_value(struct slice cell);
bool fail_cell(struct slice cell, size_t line, struct error *error);

bool sheet_add(struct number_rows *sheet, double value, struct error *error);
bool sheet_end_row(struct number_rows *sheet, size_t line, struct error *error);

/* Whether the line opens an array as NumPy, PyTorch or JSON print it. */
bool opens_printed_array(struct slice line);
/* Whether it is a list with a label before it, as in "layer3 [0.5, 1]", and the next line is a list too. */
bool opens_labelled_list(struct lines lines);
/* Whether the line is a row of a table, and so no title. */
bool opens_delimited(struct lines lines, const struct titles *titles);
/* Both start at the current line. */
bool read_printed_array(struct lines lines, struct number_rows *sheet, struct error *error);
bool read_delimited(struct reader *reader, const struct titles *titles, struct lines lines, struct number_rows *sheet,
                    struct error *error);

#endif
