#include "output/csv.h"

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

static json_t *lines_of(const json_t *rows, const char *unfold)
{
    json_t *const lines = json_array(), *row, *part, *value;
    size_t i, k;
    const char *key;
    json_array_foreach(rows, i, row) {
        if (!json_object_get(row, unfold)) {
            json_t *const line = json_object();
            flatten(line, "", row);
            json_array_append_new(lines, line);
        }
        json_array_foreach(json_object_get(row, unfold), k, part) {
            json_t *const line = json_object();
            json_object_foreach(row, key, value) {
                if (json_is_string(value) || strcmp(key, "parameters") == 0)
                    json_object_set(line, key, value);
            }
            flatten(line, "", part);
            json_array_append_new(lines, line);
        }
    }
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

/* An object whose keys are the columns, in order. */
static json_t *columns_of(const json_t *lines, const char *added_fields)
{
    json_t *const columns = json_object(), *const last = json_object(), *line, *value;
    size_t i;
    const char *key;
    json_array_foreach(lines, i, line) {
        json_object_update_missing(columns, line);
    }
    struct words added = words_split(added_fields ? added_fields : "", ' ');
    void *next;
    json_object_foreach_safe(columns, next, key, value) {
        if (is_within(key, &added)) {
            json_object_set(last, key, value);
            json_object_del(columns, key);
        }
    }
    words_free(&added);
    json_object_update(columns, last);
    json_decref(last);
    return columns;
}

void csv_write(FILE *out, const json_t *rows, struct csv_layout layout)
{
    json_t *const lines = lines_of(rows, layout.unfold), *const columns = columns_of(lines, layout.added_fields);
    json_t *line, *value;
    size_t i, count = 0;
    const char *key;
    json_object_foreach(columns, key, value) {
        fprintf(out, "%s%s", count++ ? "," : "", key);
    }
    fputc('\n', out);
    json_array_foreach(lines, i, line) {
        count = 0;
        json_object_foreach(columns, key, value) {
            fputs(count++ ? "," : "", out);
            write_cell(out, json_object_get(line, key));
        }
        fputc('\n', out);
    }
    json_decref(columns);
    json_decref(lines);
}
