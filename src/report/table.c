#include "report/table.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

void table_cell(struct table *table, enum tone tone, const char *pattern, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    text_vprintf(&text, pattern, arguments);
    va_end(arguments);
    APPEND(table->cells, table->count,
           (struct table_cell){text_take(&text), tone, table->rank, table->row, table->column});
    table->column++;
}

void table_headings(struct table *table, const char *headings)
{
    struct words words = words_split(headings, ',');
    for (size_t i = 0; i < words.count; i++)
        table_cell(table, TONE_HEADING, "%s", words.items[i]);
    words_free(&words);
}

void table_end_row(struct table *table)
{
    table->row++;
    table->column = 0;
}

size_t table_rows_above(const struct table *table, int rank)
{
    size_t rows = 0;
    for (size_t i = 0; i < table->count; i++)
        rows += table->cells[i].column == 0 && table->cells[i].rank > rank;
    return rows;
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i].text);
    free(table->cells);
}
