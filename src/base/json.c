#include "base/json.h"

#include "base/claims.h"
#include "base/memory.h"
#include "base/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

json_t *json_double(double value)
{
    return isfinite(value) ? json_real(value) : json_string(digits_exact(value).text);
}

json_t *json_figure(double value)
{
    return isnan(value) ? json_null() : json_double(value);
}

json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_text(const char *text)
{
    json_t *json = text ? json_string(text) : json_null();
    if (json)
        return json;
    char *const ascii = copy_string(text);
    for (char *c = ascii; *c; c++)
        if ((unsigned char)*c >= 0x80)
            *c = '?';
    json = json_string(ascii);
    free(ascii);
    return json;
}

json_t *json_taken(char *text)
{
    json_t *const json = json_text(text);
    free(text);
    return json;
}

bool json_read_double(const json_t *json, double *value)
{
    const char *const word = json_string_value(json);
    *value = word ? strtod(word, NULL) : json_number_value(json);
    return word ? !isfinite(*value) && strcmp(word, digits_exact(*value).text) == 0 : json_is_number(json);
}

static bool holds_object(json_t *json)
{
    const char *key;
    size_t index;
    json_t *item;
    json_object_foreach(json, key, item) {
        if (json_is_object(item) || holds_object(item))
            return true;
    }
    json_array_foreach(json, index, item) {
        if (json_is_object(item) || holds_object(item))
            return true;
    }
    return false;
}

static void write_scalar(FILE *out, const json_t *json)
{
    const double value = json_real_value(json);
    if (!json_is_real(json))
        json_dumpf(json, out, JSON_ENCODE_ANY);
    else /* "-0" and long integers would be read back as integers, and changed */
        fprintf(out,
                strpbrk(digits_exact(value).text, ".e") || (fabs(value) < 1e15 && bits_of(value) != bits_of(-0.0))
                    ? "%s"
                    : "%s.0",
                digits_exact(value).text);
}

void json_write_nested(FILE *out, json_t *json, int depth)
{
    if (!json_is_object(json) && !json_is_array(json)) {
        write_scalar(out, json);
        return;
    }
    const bool object = json_is_object(json), spread = holds_object(json);
    const size_t count = object ? json_object_size(json) : json_array_size(json);
    void *member = json_object_iter(json);
    fputc(object ? '{' : '[', out);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(json, member)) {
        fputs(i == 0 ? "" : spread ? "," : ", ", out);
        if (spread)
            fprintf(out, "\n%*s", depth + 1, "");
        if (object) {
            json_t *const key = json_string(json_object_iter_key(member));
            write_scalar(out, key);
            fputs(": ", out);
            json_decref(key);
        }
        json_write_nested(out, object ? json_object_iter_value(member) : json_array_get(json, i), depth + 1);
    }
    if (spread)
        fprintf(out, "\n%*s", depth, "");
    fputc(object ? '}' : ']', out);
}

void json_write(FILE *out, const json_t *json)
{
    json_write_nested(out, (json_t *)json, 0);
    fputc('\n', out);
}

json_t *json_read_file(const char *path, struct error *error)
{
    if (!check_unclaimed(path, error))
        return NULL;
    FILE *const file = fopen(path, "rbe");
    int first = file ? getc(file) : EOF;
    if (!file || ferror(file)) {
        error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        if (file)
            fclose(file);
        return NULL;
    }
    const bool wide = first == 0xFF || first == 0xFE;
    if (first == 0xEF && getc(file) == 0xBB && getc(file) == 0xBF)
        first = getc(file);
    if (!ferror(file))
        ungetc(first, file);
    json_error_t cause;
    json_t *const json = json_loadf(file, JSON_REJECT_DUPLICATES, &cause);
    fclose(file);
    if (!json && wide)
        error_set(error, STATUS_BAD_INPUT, "%s is in UTF-16; save it as UTF-8", path);
    else if (!json)
        error_set(error, STATUS_BAD_INPUT, "%s, line %d: not valid JSON: %s", path, cause.line, cause.text);
    return json;
}
