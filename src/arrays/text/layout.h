/* Which lines and columns of a text table hold its data, as pandas, R, spreadsheets and Markdown lay them out. */
#ifndef ACTPREC_ARRAYS_TEXT_LAYOUT_H
#define ACTPREC_ARRAYS_TEXT_LAYOUT_H

#include "arrays/text/cells.h"

enum column_use { COLUMN_NUMBERS, COLUMN_INDEX, COLUMN_TEXT, COLUMN_EMPTY };

struct layout {
    char separator;
    size_t headed;         /* how many columns lie under a header */
    enum column_use *uses; /* of the first columns; any others hold numbers. The caller frees it */
    size_t use_count;
    bool first_column_rises; /* as an index would, though nothing says that it is one */
    size_t doubtful_line;    /* a first line that could be a header or data, or 0 */
};

/* `lines` is at the first line after the titles, and moves past a header of column numbers. Notes what is left out. */
struct layout layout_find(struct reader *reader, const struct titles *titles, struct lines *lines);
/* Whether it is what pandas prints below a table. */
bool is_footer(struct slice line);

#endif
