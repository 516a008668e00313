/* A baseline as JSON. Reading is strict: what is skipped here would be a regression that passes. */
#include "sweep/gate/baseline.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/strict_json.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static const char *const special_names[SPECIAL_INPUTS] = {"inf", "-inf", "nan"};

static json_t *figures_json(const double figure[FIGURE_COUNT])
{
    json_t *const json = json_object();
    for (enum figure f = 0; f < FIGURE_COUNT; f++)
        if (figure_is_error(f) ? !isnan(figure[f]) : figure[f] > 0)
            json_object_set_new(json, figure_names[f], json_double(figure[f]));
    return json;
}

static json_t *record_json(const struct baseline_row *record)
{
    json_t *const limits = json_array(), *const binades = json_object();
    for (size_t i = 0; i < SPECIAL_INPUTS; i++)
        if (record->at_limit[i])
            json_array_append_new(limits, json_string(special_names[i]));
    for (size_t i = 0; i < record->run_count; i++) {
        const struct binade_run *const run = &record->runs[i];
        char *const label =
            string_printf(run->first == run->last ? "%s" : "%s..%s", binade_label(&record->input, run->first).text,
                          binade_label(&record->input, run->last).text);
        json_object_set_new(binades, label, figures_json(run->figure));
        free(label);
    }
    return json_pack("{s:o, s:o, s:o}", "row", key_json(&record->key), "limit_at", limits, "binades", binades);
}

void baseline_write(FILE *out, const struct baseline *baseline)
{
    json_t *const rows = json_array();
    for (size_t i = 0; i < baseline->count; i++)
        json_array_append_new(rows, record_json(&baseline->records[i]));
    json_t *const document = json_pack("{s:i, s:[s], s:o}", "schema", BASELINE_SCHEMA, "also_counts",
                                       figure_names[FIGURE_WRONG_OVERFLOW], "rows", rows);
    json_write(out, document);
    json_decref(document);
}

static bool read_key(json_t *json, struct key *key, struct error *error)
{
    json_t *field[KEY_FIELD_COUNT];
    if (!fields_read(json, "\"row\"", key_field_names, KEY_FIELD_COUNT, field, error))
        return false;
    for (enum key_field i = 0; i < KEY_FIELD_COUNT; i++) {
        if (!field[i] && (i == KEY_CHECK || i == KEY_UP || i == KEY_VARIANT || i == KEY_RANGE || i == KEY_INCOMING))
            continue;
        if (json_string_length(field[i]) == 0)
            return fail_input(error, "\"%s\" must be a string", key_field_names[i]);
        key->field[i] = copy_string(json_string_value(field[i]));
    }
    return true;
}

static bool read_limits(const json_t *json, struct baseline_row *record, struct error *error)
{
    if (!json_is_array(json))
        return fail_input(error, "\"limit_at\" must be a list");
    for (size_t i = 0, index; i < json_array_size(json); i++) {
        const char *const name = json_string_value(json_array_get(json, i));
        if (!name_choose(name ? name : "", "special input", special_names, SPECIAL_INPUTS, &index, error))
            return false;
        record->at_limit[index] = true;
    }
    return true;
}

static bool read_figures(json_t *json, double figure[FIGURE_COUNT], struct error *error)
{
    json_t *field[FIGURE_COUNT];
    if (!fields_read(json, "a binade", figure_names, FIGURE_COUNT, field, error))
        return false;
    for (enum figure f = 0; f < FIGURE_COUNT; f++) {
        figure[f] = field[f] ? json_number_value(field[f]) : figure_is_error(f) ? NAN : 0;
        if (field[f] &&
            !(figure[f] >= 0 && (figure_is_error(f) ? json_is_number(field[f]) : json_is_integer(field[f]))))
            return fail_input(error, "\"%s\" must be a %s of 0 or more", figure_names[f],
                              figure_is_error(f) ? "number" : "whole number");
    }
    return !field[FIGURE_MAX] == !field[FIGURE_MEAN] || fail_input(error, "\"max\" and \"mean\" must come together");
}

/* "-2^3" or "+0", as the first `length` bytes of the text. */
static bool read_label(const struct baseline_row *record, const char *text, size_t length, int *number)
{
    const long exponent = length > 3 ? strtol(text + 3, NULL, 10) : 0;
    if (exponent < -1000 || exponent > 1000)
        return false;
    const int field = length > 3 ? (int)exponent - record->input.emin + 1 : 0;
    *number = *text == '-' ? -1 - field : field;
    const struct digits label = binade_label(&record->input, *number);
    return *number >= record->first && *number <= record->last && strlen(label.text) == length &&
           memcmp(label.text, text, length) == 0;
}

static int compare_stretches(const void *a, const void *b)
{
    return ((const struct binade_run *)a)->first - ((const struct binade_run *)b)->first;
}

/* The members of an object may come in any order, for a formatter may have sorted them. */
static bool read_stretches(json_t *json, struct baseline_row *record, struct error *error)
{
    const char *label;
    json_t *value;
    json_object_foreach(json, label, value) {
        const char *const dots = strstr(label, ".."), *const last = dots ? dots + 2 : label;
        struct binade_run run;
        if (!read_label(record, label, dots ? (size_t)(dots - label) : strlen(label), &run.first) ||
            !read_label(record, last, strlen(last), &run.last) || run.first > run.last)
            return fail_input(error, "\"%.200s\" names no binades of this row", label);
        if (!read_figures(value, run.figure, error))
            return fail_within(error, "binade %s", label);
        APPEND(record->runs, record->run_count, run);
    }
    if (record->run_count == 0)
        return fail_input(error, "it has no \"binades\"");
    qsort(record->runs, record->run_count, sizeof *record->runs, compare_stretches);
    int next = record->first;
    for (size_t i = 0; i <= record->run_count; i++) {
        const int first = i < record->run_count ? record->runs[i].first : record->last + 1;
        if (first != next)
            return fail_input(error, "binade %s is %s", binade_label(&record->input, first < next ? first : next).text,
                              first < next ? "there twice" : "missing");
        next = i < record->run_count ? record->runs[i].last + 1 : next;
    }
    return true;
}

static bool read_record(json_t *json, struct baseline_row *record, struct error *error)
{
    enum { ROW, LIMIT_AT, BINADES, FIELDS };
    static const char *const names[FIELDS] = {"row", "limit_at", "binades"};
    json_t *field[FIELDS];
    return fields_read(json, "each of the rows", names, FIELDS, field, error) &&
           read_key(field[ROW], &record->key, error) && record_lay_out(record, error) &&
           read_limits(field[LIMIT_AT], record, error) && read_stretches(field[BINADES], record, error);
}

bool baseline_parse(json_t *json, struct baseline *baseline, struct error *error)
{
    enum { SCHEMA, ALSO_COUNTS, ROWS, FIELDS };
    static const char *const names[FIELDS] = {"schema", "also_counts", "rows"};
    json_t *field[FIELDS];
    *baseline = (struct baseline){0};
    if (!schema_check(json, BASELINE_SCHEMA, error))
        return false;
    if (!json_object_get(json, "schema") || json_array_size(json_object_get(json, "rows")) == 0)
        return fail_input(error, "it is not a baseline, which has a \"schema\" and \"rows\"; --update writes one");
    if (!fields_read(json, "a baseline", names, FIELDS, field, error))
        return false;
    for (size_t i = 0; i < json_array_size(field[ROWS]); i++) {
        APPEND(baseline->records, baseline->count, (struct baseline_row){0});
        if (!read_record(json_array_get(field[ROWS], i), &baseline->records[i], error))
            return fail_within(error, "row %zu is damaged (restore the file, or rewrite it with --update)", i + 1);
    }
    /* A count of zero is left out of a binade, so the file says which of the later counts it has at all. */
    baseline->lacks_wrong_overflows = !field[ALSO_COUNTS];
    for (size_t i = 0; baseline->lacks_wrong_overflows && i < baseline->count; i++)
        for (size_t k = 0; k < baseline->records[i].run_count; k++)
            baseline->records[i].runs[k].figure[FIGURE_WRONG_OVERFLOW] = NAN;
    return baseline_sort(baseline, error);
}
