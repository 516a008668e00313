#include "base/strict_json.h"

#include "base/names.h"
#include "base/version.h"

#include <stdlib.h>

bool fields_read(json_t *object, const char *what, const char *const names[], size_t count, json_t *values[],
                 struct error *error)
{
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;
    if (!json_is_object(object))
        return fail_input(error, "%s must be an object, such as {\"%s\": ...}", what, names[0]);
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        size_t index;
        if (!name_choose(key, "key", names, count, &index, error))
            return false;
        if (values[index])
            return fail_input(error, "\"%s\" is given twice; keep one", names[index]);
        values[index] = value;
    }
    return true;
}

bool schema_check(const json_t *document, int known, struct error *error)
{
    const json_t *const schema = json_object_get(document, "schema");
    if (!schema || json_number_value(schema) == known)
        return true;
    char *const text = json_dumps(schema, JSON_ENCODE_ANY);
    error_set(error, STATUS_BAD_INPUT, "it has schema %.40s, and actprec " ACTPREC_RELEASE " reads schema %d%s", text,
              known, json_number_value(schema) > known ? "; use a newer actprec" : "");
    free(text);
    return false;
}
