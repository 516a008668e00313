/* A report's rows as CSV. The columns are the JSON's fields, so the two cannot drift apart. */
#include "base/memory.h"
#include "report/write/rows.h"
#include "report/write/writers.h"

#include <stdlib.h>

static void flatten(json_t *line, const char *prefix, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char *const name = string_printf("%s%s%s", prefix, *prefix ? "." : "", key);
        if (json_is_object(value) && strcmp(key, "parameters") != 0)
            flatten(line, name, value);
        else
            json_object_set(line, name, value);
        free(name);
    }
}

/* The items of a list are parted by spaces, and those of a list within it by colons: "-inf:-4 4:inf". */
static void spell(struct text *cell, json_t *value, const char *separator)
{
    const char *key;
    size_t index, count = 0;
    json_t *item;
    json_array_foreach(value, index, item) {
        text_add(cell, index ? separator : "");
        spell(cell, item, ":");
    }
    json_object_foreach(value, key, item) {
        text_printf(cell, "%s%s=", count++ ? ":" : "", key);
        spell(cell, item, ":");
    }
    if (json_is_string(value))
        text_add(cell, json_string_value(value));
    else if (json_is_number(value))
        text_add(cell, digits_exact(json_number_value(value)).text);
    else if (json_is_boolean(value))
        text_add(cell, json_is_true(value) ? "true" : "false");
}

static void write_cell(FILE *out, json_t *value)
{
    struct text cell = {0};
    spell(&cell, value, " ");
    const char *const text = text_string(&cell);
    /* A spreadsheet would run a user's "=..." or "-log(x)"; an apostrophe keeps it text. */
    double number;
    const bool runs = json_is_string(value) && *text && strchr("=+-@\t\r", *text) && !number_parse(text, &number);
    const bool quoted = runs || strpbrk(text, ",;\"\r\n");
    fputs(runs ? "\"'" : quoted ? "\"" : "", out);
    for (const char *c = text; *c; c++)
        *c == '"' ? fputs("\"\"", out) : fputc(*c, out);
    fputs(quoted ? "\"" : "", out);
    text_free(&cell);
}

/* One row's lines, each an object from column to cell. It takes the row. */
static json_t *lines_of(json_t *row, const char *unfold)
{
    json_t *const lines = json_array(), *part, *value;
    size_t i;
    const char *key;
    if (!json_object_get(row, unfold)) {
        json_t *const line = json_object();
        flatten(line, "", row);
        json_array_append_new(lines, line);
    }
    json_array_foreach(json_object_get(row, unfold), i, part) {
        json_t *const line = json_object();
        json_object_foreach(row, key, value) {
            if (json_is_string(value) || strcmp(key, "parameters") == 0)
                json_object_set(line, key, value);
        }
        flatten(line, "", part);
        json_array_append_new(lines, line);
    }
    json_decref(row);
    return lines;
}

/* A column that earlier lines lacked goes before the next of this line's that they had, or else last. */
static void add_columns(struct words *columns, json_t *line, bool is_like_the_first)
{
    size_t waiting = 0, guess = 0;
    const char *key;
    json_t *value;
    json_object_foreach(line, key, value) {
        const size_t known = columns->count;
        const size_t place =
            guess < known && strcmp(columns->items[guess], key) == 0 ? guess : words_add_once(columns, key);
        guess = place + 1;
        waiting += columns->count - known;
        for (; is_like_the_first && place < known && waiting; waiting--) {
            char *const last = columns->items[known - 1];
            memmove(columns->items + place + 1, columns->items + place, (known - 1 - place) * sizeof *columns->items);
            columns->items[place] = last;
        }
    }
}

static void write_line(FILE *out, const struct words *columns, const json_t *line)
{
    for (size_t i = 0; i < columns->count; i++) {
        fputs(i ? "," : "", out);
        write_cell(out, json_object_get(line, columns->items[i]));
    }
    fputc('\n', out);
}

void write_csv(FILE *out, const struct report *report)
{
    struct words columns = {0};
    size_t k;
    json_t *row, *line;
    for (struct row_walk walk = {.report = report}; (row = row_walk_next(&walk));) {
        json_t *const lines = lines_of(row, report->unfold);
        json_array_foreach(lines, k, line) {
            add_columns(&columns, line, report->sources[walk.source].row == report->sources->row);
        }
        json_decref(lines);
    }
    for (size_t i = 0; i < columns.count; i++)
        fprintf(out, "%s%s", i ? "," : "", columns.items[i]);
    fputc('\n', out);
    for (struct row_walk walk = {.report = report}; (row = row_walk_next(&walk));) {
        json_t *const lines = lines_of(row, report->unfold);
        json_array_foreach(lines, k, line) {
            write_line(out, &columns, line);
        }
        json_decref(lines);
    }
    words_free(&columns);
}
