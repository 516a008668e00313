#include "report/csv.h"

#include "base/number.h"
#include "base/text.h"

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

/* One row's lines, each an object from column to cell. */
static json_t *lines_of(json_t *result, const char *unfold)
{
    json_t *const lines = json_array(), *const row = json_expanded(result), *part, *value;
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

static bool is_within(const char *column, const struct words *fields)
{
    struct words path = words_split(column, '.');
    bool within = false;
    for (size_t i = 0; i < path.count; i++)
        within |= words_hold(fields, path.items[i]);
    words_free(&path);
    return within;
}

static void move_to_the_end(json_t *columns, const char *fields)
{
    json_t *const last = json_object(), *value;
    struct words names = words_split(fields, ' ');
    const char *key;
    void *next;
    json_object_foreach_safe(columns, next, key, value) {
        if (is_within(key, &names)) {
            json_object_set(last, key, value);
            json_object_del(columns, key);
        }
    }
    json_object_update(columns, last);
    words_free(&names);
    json_decref(last);
}

/* An object whose keys are the columns, in order. */
static json_t *columns_of(const json_t *rows, struct csv_layout layout)
{
    json_t *const columns = json_object(), *row, *line;
    size_t i, k;
    json_array_foreach(rows, i, row) {
        json_t *const lines = lines_of(row, layout.unfold);
        json_array_foreach(lines, k, line) {
            json_object_update_missing(columns, line);
        }
        json_decref(lines);
    }
    if (layout.added_fields)
        move_to_the_end(columns, layout.added_fields);
    return columns;
}

static void write_line(FILE *out, json_t *columns, const json_t *line)
{
    size_t count = 0;
    const char *key;
    json_t *value;
    json_object_foreach(columns, key, value) {
        fputs(count++ ? "," : "", out);
        write_cell(out, json_object_get(line, key));
    }
    fputc('\n', out);
}

void csv_write(FILE *out, const json_t *rows, struct csv_layout layout)
{
    json_t *const columns = columns_of(rows, layout), *row, *line, *value;
    size_t i, k, count = 0;
    const char *key;
    json_object_foreach(columns, key, value) {
        fprintf(out, "%s%s", count++ ? "," : "", key);
    }
    fputc('\n', out);
    json_array_foreach(rows, i, row) {
        json_t *const lines = lines_of(row, layout.unfold);
        json_array_foreach(lines, k, line) {
            write_line(out, columns, line);
        }
        json_decref(lines);
    }
    json_decref(columns);
}
