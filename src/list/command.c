/* actprec list: the catalogue and the formats, or a variant as code. */
#include "options/command.h"
#include "base/memory.h"
#include "base/names.h"
#include "emit/emit.h"
#include "list/words.h"
#include "report/findings.h"

#include <stdlib.h>

struct list_record {
    bool everything; /* nothing was named */
    struct function_list functions;
    struct format_list formats;
    const char *variant;            /* NULL for all */
    struct listed_function *listed; /* for each function, except under --emit */

    enum language language;
    struct routines *routines; /* for each function, under --emit */
    struct piece_caches *caches;
};

static bool read_functions(const char *const text[SETTING_COUNT], bool everything, struct function_list *functions,
                           struct error *error)
{
    struct text all = {0};
    for (size_t i = 0; i < catalog_size; i++)
        text_printf(&all, "%s%s", i ? "," : "", catalog[i].name);
    const struct function_choice choice = {.fn = everything ? text_string(&all) : text[SETTING_FN],
                                           .param = text[SETTING_PARAM]};
    const bool ok = !choice.fn || function_list_select(&choice, functions, error);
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

static bool read_language(const struct arguments *arguments, enum language *language, struct error *error)
{
    static const char *const languages[] = {[LANGUAGE_C] = "c", [LANGUAGE_TORCH] = "torch"};
    char *const *const value = arguments->value;
    size_t index;
    if (!name_choose(value[OPTION_EMIT], "language", languages, COUNT_OF(languages), &index, error))
        return fail_within(error, "--emit");
    *language = (enum language)index;
    return (value[SETTING_FN] && !value[SETTING_FMT] && !wants_data(arguments)) ||
           fail_input(
               error,
               "--emit needs --fn, and takes no --fmt, --json or --csv: what has no type in the code is in fp32");
}

static bool compile_code(const char *const text[SETTING_COUNT], struct list_record *record, struct words *notes,
                         struct error *error)
{
    const struct format in = record->language == LANGUAGE_C ? format_named("fp32") : caller_format();
    record->caches = piece_caches_new();
    record->routines = allocate(record->functions.count, sizeof *record->routines);
    bool ok = true;
    const char *const impl = text[SETTING_IMPL], *const grad_impl = text[SETTING_GRAD_IMPL];
    for (size_t i = 0; ok && i < record->functions.count; i++) {
        const struct function *const function = &record->functions.items[i];
        ok = routines_compile(function, impl, grad_impl, &in, record->caches, &record->routines[i], error) &&
             function_review_code(function, impl, grad_impl, notes, error);
    }
    return ok;
}

static bool list_variants(struct list_record *record, struct error *error)
{
    record->listed = allocate(record->functions.count, sizeof *record->listed);
    for (size_t i = 0; i < record->functions.count; i++)
        record->listed[i] = listed_function_for(&record->functions.items[i]);
    return check_variant(&record->functions, record->variant, error);
}

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    (void)progress;
    struct list_record *const record = outcome->record;
    const bool emits = arguments->value[OPTION_EMIT] != NULL;
    if (arguments->value[OPTION_SOURCE] && !(emits && arguments->python_code))
        return fail_input(error, "--source: list takes only a .py file, and only with --emit");
    const char *text[SETTING_COUNT];
    arguments_settings(arguments, text);
    record->everything = !text[SETTING_FN] && !text[SETTING_FMT];
    record->variant = text[SETTING_IMPL] && !names_equal(text[SETTING_IMPL], "all") ? text[SETTING_IMPL] : NULL;
    if (!read_functions(text, record->everything, &record->functions, error) ||
        !read_formats(text[SETTING_FMT], record->everything, &record->formats, error))
        return false;
    if (!emits)
        return list_variants(record, error);
    return read_language(arguments, &record->language, error) && compile_code(text, record, &outcome->notes, error);
}

static void release(void *memory)
{
    struct list_record *const record = memory;
    for (size_t i = 0; record->listed && i < record->functions.count; i++)
        listed_function_free(&record->listed[i]);
    for (size_t i = 0; record->routines && i < record->functions.count; i++)
        routines_free(&record->routines[i]);
    free(record->listed);
    free(record->routines);
    piece_caches_free(record->caches);
    function_list_free(&record->functions);
    free(record->formats.items);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    const struct list_record *const record = outcome->record;
    char *const *const value = outcome->arguments->value;
    if (value[OPTION_EMIT])
        return emit_code(out, record->language, record->routines, record->functions.count, error);
    if (record->functions.count)
        list_functions(out, record->listed, record->functions.count,
                       record->everything && !value[SETTING_IMPL] ? NAMES_OF_VARIANTS : FORMULAS_OF_VARIANTS,
                       record->variant);
    fputs(record->functions.count && record->formats.count ? "\n" : "", out);
    if (record->formats.count)
        list_formats(out, &record->formats);
    if (record->everything)
        list_vocabulary(out);
    return true;
}

static json_t *document(const struct outcome *outcome)
{
    const struct list_record *const record = outcome->record;
    json_t *const rows = json_array();
    for (size_t i = 0; i < record->functions.count; i++)
        json_array_append_new(rows, function_json(&record->listed[i]));
    for (size_t i = 0; i < record->formats.count; i++)
        json_array_append_new(rows, format_json(&record->formats.items[i]));
    return document_json(rows, NULL);
}

const struct command list_command = {
    .name = "list",
    .summary = "show the functions and formats, or print a variant as code",
    .example = "actprec list --fn gelu --impl stable --emit c",
    .record_size = sizeof(struct list_record),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
};
