/* actprec list: the catalogue and the formats, or a variant as code. */
#include "base/memory.h"
#include "base/names.h"
#include "cli/commands.h"
#include "output/emit.h"
#include "output/listing.h"

#include <stdlib.h>

static bool read_functions(const char *given, bool everything, struct function_list *functions, struct error *error)
{
    struct text all = {0};
    for (size_t i = 0; i < catalog_size; i++)
        text_printf(&all, "%s%s", i ? "," : "", catalog[i].name);
    const bool ok = (!given && !everything) ||
                    function_list_parse(given ? given : text_string(&all), functions, error) ||
                    fail_within(error, "--fn");
    text_free(&all);
    return ok;
}

static bool read_formats(const char *given, bool everything, struct format_list *formats, struct error *error)
{
    struct format format;
    const char *aliases;
    for (size_t i = 0; everything && format_at(i, &format, &aliases); i++)
        APPEND(formats->items, formats->count, format);
    return !given || format_list_parse(given, formats, error) || fail_within(error, "--fmt");
}

static bool emit(const struct invocation *invocation, const struct function_list *functions, struct error *error)
{
    static const char *const languages[] = {[LANGUAGE_C] = "c", [LANGUAGE_TORCH] = "torch"};
    char *const *const value = invocation->arguments->value;
    size_t language;
    if (!name_choose(value[OPTION_EMIT], "language", languages, COUNT_OF(languages), &language, error))
        return fail_within(error, "--emit");
    if (!value[SETTING_FN] || value[SETTING_FMT] || wants_data(invocation))
        return fail_input(error, "--emit needs --fn, and takes no --fmt, --json or --csv: the code is in fp32");
    return emit_code(invocation->out, (enum language)language, functions, value[SETTING_IMPL], value[SETTING_GRAD_IMPL],
                     error);
}

static bool check_variant(const struct function_list *functions, const char *variant, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && variant && i < functions->count; i++) {
        struct implementation implementation;
        ok = function_implement(&functions->items[i], ORDER_VALUE, variant, NULL, &implementation, error);
        implementation_free(&implementation);
    }
    return ok;
}

static bool show(const struct invocation *invocation, const struct function_list *functions,
                 const struct format_list *formats, bool everything, struct error *error)
{
    const char *const impl = invocation->arguments->value[SETTING_IMPL], *const variant =
                                                                             impl && !names_equal(impl, "all") ? impl
                                                                                                               : NULL;
    if (!check_variant(functions, variant, error))
        return false;
    if (wants_data(invocation)) {
        json_t *const rows = json_array();
        for (size_t i = 0; i < functions->count; i++)
            json_array_append_new(rows, function_json(&functions->items[i]));
        for (size_t i = 0; i < formats->count; i++)
            json_array_append_new(rows, format_json(&formats->items[i]));
        write_data(invocation, rows, NULL);
        return true;
    }
    if (functions->count)
        list_functions(invocation->out, functions, everything && !impl ? NAMES_OF_VARIANTS : FORMULAS_OF_VARIANTS,
                       variant);
    fputs(functions->count && formats->count ? "\n" : "", invocation->out);
    if (formats->count)
        list_formats(invocation->out, formats);
    if (everything)
        list_vocabulary(invocation->out);
    return true;
}

bool command_list(struct invocation *invocation, struct error *error)
{
    char *const *const value = invocation->arguments->value;
    const bool everything = !value[SETTING_FN] && !value[SETTING_FMT];
    struct function_list functions = {0};
    struct format_list formats = {0};
    const bool ok = read_functions(value[SETTING_FN], everything, &functions, error) &&
                    read_formats(value[SETTING_FMT], everything, &formats, error) &&
                    (value[OPTION_EMIT] ? emit(invocation, &functions, error)
                                        : show(invocation, &functions, &formats, everything, error));
    function_list_free(&functions);
    free(formats.items);
    return ok;
}
