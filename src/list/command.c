/* actprec list: the catalogue and the formats, or a variant as code. */
#include "options/command.h"
#include "base/memory.h"
#include "base/names.h"
#include "emit/emit.h"
#include "list/words.h"
#include "numerics/expr/derive.h"
#include "report/report.h"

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

static bool read_functions(const char *const text[OPTION_COUNT], bool everything, struct function_list *functions,
                           struct error *error)
{
    struct text all = {0};
    for (size_t i = 0; i < catalog_size; i++)
        text_printf(&all, "%s%s", i ? "," : "", catalog[i].name);
    const struct function_choice choice = {
        .fn = everything ? text_string(&all) : text[OPTION_FN], .def = text[OPTION_DEF], .param = text[OPTION_PARAM]};
    const bool ok = (!choice.fn && !choice.def) || function_list_select(&choice, functions, error);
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

static bool read_language(const struct job *job, enum language *language, struct error *error)
{
    char *const *const value = job->arguments->value;
    return language_parse(value[OPTION_EMIT], language, error) &&
           (((value[OPTION_FN] || value[OPTION_DEF]) && !value[OPTION_FMT] && !job_writes_data(job)) ||
            fail_input(error, "--emit needs --fn or --def, and takes no --fmt, --json or --csv: what has no type in "
                              "the code is in fp32"));
}

static bool compile_routines(const struct list_record *record, const char *impl, const char *grad_impl,
                             struct routines *routines, struct error *error)
{
    /* No order names the gradient in v, so that comes from the value. */
    static const enum order orders[INPUT_COUNT] = {ORDER_GRAD, ORDER_GRAD_UP, ORDER_VALUE};
    const struct arithmetic fp32 = {.kind = ARITHMETIC_FORMAT, .format = format_named("fp32")};
    bool ok = true;
    for (int k = -1; ok && k < INPUT_COUNT && k < function_input_count(routines->function); k++) {
        struct implementation code;
        ok = function_implement(routines->function, k < 0 ? ORDER_VALUE : orders[k], impl, grad_impl, &code, error);
        if (ok && k == INPUT_V)
            code.formula.root = expr_autograd(code.formula.expr, code.formula.root, INPUT_V);
        if (ok)
            *(k < 0 ? &routines->value : &routines->gradient[k]) =
                routine_compile(&code.formula, record->language, &fp32, &fp32.format, record->caches);
        implementation_free(&code);
    }
    return ok;
}

static bool compile_code(const char *const text[OPTION_COUNT], struct list_record *record, struct words *notes,
                         struct error *error)
{
    record->caches = piece_caches_new();
    record->routines = allocate(record->functions.count, sizeof *record->routines);
    bool ok = true;
    const char *const impl = text[OPTION_IMPL], *const grad_impl = text[OPTION_GRAD_IMPL];
    for (size_t i = 0; ok && i < record->functions.count; i++) {
        const struct function *const function = &record->functions.items[i];
        record->routines[i].function = function;
        ok = compile_routines(record, impl, grad_impl, &record->routines[i], error) &&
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

static bool show_code(struct report *report, const struct list_record *record, struct error *error)
{
    char *const code = emit_code(record->language, record->routines, record->functions.count, "", error);
    if (!code)
        return false;
    report_code(report, code);
    free(code);
    return true;
}

static json_t *function_at(const void *record, size_t index)
{
    return function_json(&((const struct list_record *)record)->listed[index]);
}

static json_t *format_row_at(const void *record, size_t index)
{
    return format_json(&((const struct list_record *)record)->formats.items[index]);
}

static bool run(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    struct list_record *const record = job->record;
    const bool emits = arguments->value[OPTION_EMIT] != NULL;
    if (!emits &&
        (arguments->value[OPTION_SOURCE] || arguments->value[OPTION_GRAD_SOURCE] || arguments->value[OPTION_DEF]))
        return fail_input(error, "list takes --def, --source and --grad-source only to print them as code; add --emit");
    const char *text[OPTION_COUNT];
    arguments_lend(arguments, text);
    record->everything = !text[OPTION_FN] && !text[OPTION_DEF] && !text[OPTION_FMT];
    record->variant = text[OPTION_IMPL] && !names_equal(text[OPTION_IMPL], "all") ? text[OPTION_IMPL] : NULL;
    if (!read_functions(text, record->everything, &record->functions, error) ||
        !read_formats(text[OPTION_FMT], record->everything, &record->formats, error))
        return false;
    if (emits)
        return read_language(job, &record->language, error) && compile_code(text, record, &job->report.notes, error) &&
               show_code(&job->report, record, error);
    if (!list_variants(record, error))
        return false;
    if (record->functions.count)
        list_functions(&job->report, record->listed, record->functions.count,
                       record->everything && !text[OPTION_IMPL] ? NAMES_OF_VARIANTS : FORMULAS_OF_VARIANTS,
                       record->variant);
    if (record->formats.count)
        list_formats(&job->report, &record->formats);
    if (record->everything)
        list_vocabulary(&job->report);
    report_rows(&job->report, (struct row_source){function_at, record, record->functions.count});
    report_rows(&job->report, (struct row_source){format_row_at, record, record->formats.count});
    return true;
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

const struct command list_command = {
    .id = COMMAND_LIST,
    .name = "list",
    .summary = "show the functions and formats, or print a variant as code",
    .examples = "actprec list --fn gelu --impl stable --emit c",
    .record_size = sizeof(struct list_record),
    .run = run,
    .free = release,
};
