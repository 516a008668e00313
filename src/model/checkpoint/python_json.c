#include "model/checkpoint/python_json.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An integer with more digits may be beyond Jansson's. */
enum { MOST_DIGITS = 18 };

static size_t string_length(const char *start)
{
    size_t length = 1;
    while (start[length] && start[length] != '"')
        length += start[length] == '\\' && start[length + 1] ? 2 : 1;
    return length + (start[length] != '\0');
}

static void add_number(struct text *text, const char *start, size_t length)
{
    const double value = strtod(start, NULL);
    if (isfinite(value))
        text_add_bytes(text, start, length);
    else
        text_printf(text, "{\"__float__\": \"%s%s\"}", value < 0 ? "-" : "", isnan(value) ? "NaN" : "Infinity");
    if (isfinite(value) && length > MOST_DIGITS && strspn(start, "-0123456789") == length)
        text_add(text, ".0");
}

json_t *python_json_parse(const char *bytes, size_t size, struct error *error)
{
    char *const given = copy_bytes(bytes, size);
    struct text strict = {0};
    for (const char *at = given + (strncmp(given, "\xEF\xBB\xBF", 3) ? 0 : 3); *at;) {
        const size_t number = strchr("-0123456789IN", *at) ? strcspn(at, " \t\r\n,]}") : 0;
        const size_t length = *at == '"' ? string_length(at) : size_max(number, 1);
        if (number)
            add_number(&strict, at, length);
        else
            text_add_bytes(&strict, at, length);
        at += length;
    }
    json_error_t fault;
    json_t *const json = json_loads(text_string(&strict), JSON_ALLOW_NUL, &fault);
    if (!json)
        error_set(error, STATUS_BAD_INPUT, "line %d is not valid JSON: %s", fault.line, fault.text);
    text_free(&strict);
    free(given);
    return json;
}
