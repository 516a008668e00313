/* How one line of a text table reads: its separator, and which of its first cells are numbers. */
#ifndef ACTPREC_ARRAYS_TEXT_ROW_SAMPLE_H
#define ACTPREC_ARRAYS_TEXT_ROW_SAMPLE_H

#include "arrays/text/cells.h"

struct row_sample {
    char separator;
    size_t cells, numbers, words;
    size_t missing;       /* words that stand for a number */
    size_t margin;        /* empty cells before the first that is not */
    size_t with_decimals; /* numbers written with a decimal mark */
    uint64_t word_places; /* a bit for each of the first 64 cells that is a word */
    bool number_first;
    bool counts;  /* the numbers are 0, 1, 2... or 1, 2, 3..., in plain digits */
    double first; /* number */
};

struct row_sample row_sample_with(struct slice line, char separator);
/* Under the separator that suits the line best. */
struct row_sample row_sample_of(struct slice line);
/* The number of cells up to the last that is not empty. */
size_t row_width(struct slice line, char separator);

#endif
