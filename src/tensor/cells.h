/* Text as lines, cells and numbers: what the readers of tables and of printed arrays share. */
#ifndef ACTPREC_TENSOR_CELLS_H
#define ACTPREC_TENSOR_CELLS_H

#include "tensor/reader.h"

#include <string.h>

/* Text that need not end in a zero byte. */
struct slice {
    const char *start, *end;
};

struct lines {
    struct slice rest, line;
    size_t number; /* of `line`, from 1 */
};

/* The numbers read so far, as doubles in rows of one length. */
struct sheet {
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
/* Without the white space at its ends, no-break spaces included. */
struct slice slice_trim(struct slice slice);

/* Moves to the next line that is neither a comment nor a row of empty cells; false at the end. */
bool lines_next(struct lines *lines);
/* Takes the first cell off a line, without its padding and quotes; false if none is left. The separator ' ' stands
 * for any run of white space. */
bool cell_next(struct slice *line, char separator, struct slice *cell);
bool cell_number(struct slice cell, double *value, enum decimal_mark *mark);
/* Whether it is what a spreadsheet, R or Python writes in place of a number. */
bool is_missing_value(struct slice cell);
bool fail_cell(struct slice cell, size_t line, struct error *error);

bool sheet_add(struct sheet *sheet, double value, struct error *error);
bool sheet_end_row(struct sheet *sheet, size_t line, struct error *error);

/* Whether the line opens an array as NumPy, PyTorch or JSON print it. */
bool opens_printed_array(struct slice line);
/* Both start at the current line. */
bool read_printed_array(struct lines lines, struct sheet *sheet, struct error *error);
/* `header` is the last line before the data, and may be empty. */
bool read_delimited(struct reader *reader, struct slice header, struct lines lines, struct sheet *sheet,
                    struct error *error);
/* Whether the line is mostly numbers, and so no title or header. */
bool opens_delimited(struct slice line);

#endif
