#include "check/suite.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/strict_json.h"
#include "sweep/sweep.h"

#include <inttypes.h>
#include <stdlib.h>

/* The value as a command line would spell it, or NULL. */
static char *spelling(const json_t *value)
{
    return json_is_string(value)    ? copy_string(json_string_value(value))
           : json_is_integer(value) ? string_printf("%" PRId64, (int64_t)json_integer_value(value))
           : json_is_real(value)    ? copy_string(digits_exact(json_real_value(value)).text)
                                    : NULL;
}

/* A name or a reason on one line, as every writer wants it; NULL if it is blank or not a string. */
static char *one_line(const json_t *value)
{
    char *const line = copy_string(json_is_string(value) ? json_string_value(value) : "");
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    if (line[strspn(line, " ")])
        return line;
    free(line);
    return NULL;
}

static bool read_waiver(json_t *json, struct waiver *waiver, struct error *error)
{
    enum { RANGE, REASON, NONFINITE, FIELDS };
    static const char *const names[FIELDS] = {"range", "reason", "nonfinite"};
    json_t *field[FIELDS];
    if (!fields_read(json, "a waiver", names, FIELDS, field, error))
        return false;
    if (!json_is_string(field[RANGE]))
        return fail_input(error, "give it a range, such as \"range\": \"-inf:-4\"");
    if (field[NONFINITE] && !json_is_boolean(field[NONFINITE]))
        return fail_input(error, "\"nonfinite\" must be true or false");
    waiver->nonfinite = json_is_true(field[NONFINITE]);
    waiver->reason = one_line(field[REASON]);
    return range_parse(json_string_value(field[RANGE]), &waiver->lo, &waiver->hi, error) &&
           (waiver->reason || fail_input(error, "it has no \"reason\"; say why these inputs do not matter"));
}

/* A value that is not a list stands for a list of one. */
static size_t list_size(const json_t *json)
{
    return json_is_array(json) ? json_array_size(json) : 1;
}

static json_t *list_item(json_t *json, size_t index)
{
    return json_is_array(json) ? json_array_get(json, index) : json;
}

static bool read_waivers(json_t *json, struct waivers *waivers, struct error *error)
{
    if (list_size(json) > MAX_WAIVERS)
        return fail_input(error, "it has more than %d waivers", MAX_WAIVERS);
    for (size_t i = 0; i < list_size(json); i++) {
        APPEND(waivers->items, waivers->count, (struct waiver){0});
        if (!read_waiver(list_item(json, i), &waivers->items[waivers->count - 1], error))
            return fail_within(error, "waiver %zu", i + 1);
    }
    return true;
}

static bool read_option(const char *key, json_t *json, struct suite_check *check, struct error *error)
{
    if (list_size(json) == 0)
        return fail_input(error, "\"%.200s\" is an empty list; give it a value or leave it out", key);
    for (size_t i = 0; i < list_size(json); i++) {
        char *const value = json_is_true(json) ? copy_string("") : spelling(list_item(json, i));
        if (!value)
            return fail_input(error, "\"%.200s\" must be a string, a number, a list of them, or true for a flag", key);
        words_add(&check->keys, key);
        words_add(&check->values, value);
        free(value);
    }
    return true;
}

static bool read_check(json_t *json, struct suite_check *check, struct error *error)
{
    if (!json_is_object(json))
        return fail_input(error, "a check must be an object, such as {\"fn\": \"gelu\", \"max-ulp\": 1}");
    const char *key;
    json_t *value;
    json_object_foreach(json, key, value) {
        if (names_equal(key, "name")) {
            if (!check->name)
                check->name = one_line(value);
            if (!check->name)
                return fail_input(error, "\"name\" must be a string that is not blank");
        } else if (names_equal(key, "waive") ? !read_waivers(value, &check->waivers, error)
                                             : !read_option(key, value, check, error)) {
            return false;
        }
    }
    return true;
}

bool suite_parse(json_t *json, struct suite *suite, struct error *error)
{
    enum { CHECKS, BASELINE, TOLERANCE, SCHEMA, FIELDS };
    static const char *const names[FIELDS] = {"checks", "baseline", "tolerance", "schema"};
    json_t *field[FIELDS];
    *suite = (struct suite){0};
    if (!schema_check(json, SUITE_SCHEMA, error) || !fields_read(json, "a suite", names, FIELDS, field, error))
        return false;
    if (field[BASELINE] && json_string_length(field[BASELINE]) == 0)
        return fail_input(error, "\"baseline\" must be the name of a file");
    suite->baseline = spelling(field[BASELINE]);
    suite->tolerance = spelling(field[TOLERANCE]);
    if (field[TOLERANCE] && !suite->tolerance)
        return fail_input(error, "\"tolerance\" must be a number of ULP");
    const size_t count = json_array_size(field[CHECKS]);
    if (count == 0)
        return fail_input(error, "the suite is empty; list its checks, as in \"checks\": [{\"fn\": \"gelu\", "
                                 "\"max-ulp\": 1}]");
    if (count > MAX_CHECKS)
        return fail_input(error, "the suite has more than %d checks; split it", MAX_CHECKS);
    for (size_t i = 0; i < count; i++) {
        APPEND(suite->checks, suite->count, (struct suite_check){0});
        if (!read_check(json_array_get(field[CHECKS], i), &suite->checks[i], error))
            return fail_in_check(suite, i, error);
    }
    return true;
}

void suite_free(struct suite *suite)
{
    for (size_t i = 0; i < suite->count; i++) {
        struct suite_check *const check = &suite->checks[i];
        for (size_t k = 0; k < check->waivers.count; k++)
            free(check->waivers.items[k].reason);
        free(check->waivers.items);
        words_free(&check->keys);
        words_free(&check->values);
        free(check->name);
    }
    free(suite->checks);
    free(suite->baseline);
    free(suite->tolerance);
}

bool fail_in_check(const struct suite *suite, size_t index, struct error *error)
{
    const char *const name = suite->checks[index].name;
    return name ? fail_within(error, "check %zu ('%.200s')", index + 1, name)
                : fail_within(error, "check %zu", index + 1);
}
