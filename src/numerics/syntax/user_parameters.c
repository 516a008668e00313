#include "numerics/syntax/user_parameters.h"

#include "base/names.h"
#include "numerics/syntax/token.h"

bool is_identifier(const char *text)
{
    struct tokens tokens = tokens_split(text, LEXIS_MIXED);
    const bool is_one_name = tokens.items->kind == TOKEN_NAME && tokens.items->length == strlen(text);
    tokens_free(&tokens);
    return is_one_name;
}

/* The code may say self.alpha, and quote its words. */
static bool add_parameter(char *name, char *value, struct user_parameters *parameters, struct error *error)
{
    if (name_after(name, "self."))
        name += strlen("self.");
    const size_t length = strlen(value);
    if (length > 2 && strchr("'\"", *value) && value[length - 1] == *value) {
        value[length - 1] = '\0';
        value++;
    }
    if (!is_identifier(name))
        return fail_input(error, "'%.200s' is no name", name);
    if (word_among(name, "pi inf"))
        return fail_input(error, "'%s' has a meaning of its own; rename it in the code", name);
    for (size_t i = 0; i < parameters->names.count; i++)
        if (strcmp(parameters->names.items[i], name) == 0)
            return fail_input(error, "'%.200s' is given twice", name);
    if (parameters->names.count == MAX_USER_PARAMETERS)
        return fail_input(error, "there are more than %d names", MAX_USER_PARAMETERS);
    words_add(&parameters->names, name);
    words_add(&parameters->values, value);
    return true;
}

bool user_parameters_parse(const char *text, struct user_parameters *parameters, struct error *error)
{
    *parameters = (struct user_parameters){0};
    struct words items = words_split(text, ',');
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++) {
        struct words sides = words_split(items.items[i], '=');
        ok = sides.count == 2 ? add_parameter(sides.items[0], sides.items[1], parameters, error)
                              : fail_input(error, "'%.200s' is not NAME=VALUE, such as alpha=0.2", items.items[i]);
        words_free(&sides);
    }
    words_free(&items);
    return ok;
}

void user_parameters_free(struct user_parameters *parameters)
{
    words_free(&parameters->names);
    words_free(&parameters->values);
}
