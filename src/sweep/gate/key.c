#include "sweep/gate/key.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* Enough to tell parameters apart, and few enough that 0.1 and 1/10 are one. */
enum { PARAMETER_DIGITS = 15 };

const char *const key_field_names[KEY_FIELD_COUNT] = {"check", "function", "up",      "format", "input",
                                                      "order", "compute",  "variant", "range",  "incoming"};

/* --param is part of a definition, but for a catalogue function it belongs to the formula, which may change. */
static char *function_text(const struct function *function, const char *param)
{
    struct text text = {0};
    for (const char *c = function->name; *c; c++)
        if (!isspace((unsigned char)*c))
            text_add_bytes(&text, c, 1);
    for (size_t i = 0; i < MAX_PARAMETERS && function->parameters[i]; i++)
        text_printf(&text, ":%s=%s", function->activation->parameters[i].name,
                    digits_rounded(function_parameter_value(function, i), PARAMETER_DIGITS).text);
    if (param && !function->activation)
        text_printf(&text, ":%s", param);
    return text_take(&text);
}

static char *constant_text(const char *constant)
{
    double value;
    if (!constant)
        return NULL;
    return copy_string(number_parse(constant, &value) ? digits_exact(value).text : constant);
}

struct key key_of(const char *check, const struct sweep *sweep, const struct row_spec *spec)
{
    const bool whole = sweep->lo == -INFINITY && sweep->hi == INFINITY;
    return (struct key){{
        [KEY_CHECK] = check ? copy_string(check) : NULL,
        [KEY_FUNCTION] = function_text(spec->function, sweep->request.text[OPTION_PARAM]),
        [KEY_UP] = constant_text(spec->function->up),
        [KEY_INCOMING] = constant_text(spec->order == ORDER_VALUE ? NULL : spec->function->incoming),
        [KEY_FORMAT] = copy_string(spec->format.name),
        [KEY_INPUT] = copy_string(spec->inputs->format.name),
        [KEY_ORDER] = copy_string(order_names[spec->order]),
        [KEY_COMPUTE] = copy_string(arithmetic_name(&spec->arithmetic)),
        [KEY_VARIANT] = spec->variant ? copy_string(spec->variant) : NULL,
        [KEY_RANGE] =
            whole ? NULL
                  : string_printf("%s:%s", digits_exact(sweep->lo + 0.0).text, digits_exact(sweep->hi + 0.0).text),
    }};
}

void key_free(struct key *key)
{
    for (int i = 0; i < KEY_FIELD_COUNT; i++)
        free(key->field[i]);
}

int key_compare(const struct key *a, const struct key *b)
{
    int order = 0;
    for (int i = 0; i < KEY_FIELD_COUNT && order == 0; i++)
        order = strcmp(a->field[i] ? a->field[i] : "", b->field[i] ? b->field[i] : "");
    return order;
}

char *key_title(const struct key *key)
{
    static const enum key_field details[] = {KEY_UP, KEY_INPUT, KEY_COMPUTE, KEY_VARIANT, KEY_RANGE, KEY_INCOMING};
    char *const *const field = key->field;
    struct text title = {0};
    if (field[KEY_CHECK])
        text_printf(&title, "%s: ", field[KEY_CHECK]);
    text_printf(&title, "%s %s %s", field[KEY_FUNCTION], field[KEY_FORMAT], field[KEY_ORDER]);
    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (field[details[i]] && (details[i] != KEY_INPUT || strcmp(field[KEY_INPUT], field[KEY_FORMAT]) != 0))
            text_printf(&title, ", %s %s", key_field_names[details[i]], field[details[i]]);
    return text_take(&title);
}

json_t *key_json(const struct key *key)
{
    json_t *const json = json_object();
    for (int i = 0; i < KEY_FIELD_COUNT; i++)
        if (key->field[i])
            json_object_set_new(json, key_field_names[i], json_text(key->field[i]));
    return json;
}
