#include "sweep/kernel.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "kernels/sources.h"
#include "kernels/tool.h"
#include "numerics/catalog/function.h"
#include "numerics/syntax/excerpt.h"
#include "sweep/data.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_SECONDS = 60 };

/* In FILE:NAME either may hold colons, so the one that counts is the first after a file's ending. NULL if none is. */
static const char *colon_after_ending(const char *value)
{
    for (const char *dot = value; (dot = strchr(dot, '.')); dot++) {
        const char *end = dot + 1;
        while (isalpha((unsigned char)*end) || *end == '+')
            end++;
        if (*end == ':' && end > dot + 1)
            return end;
    }
    return NULL;
}

static bool choose_option(const struct arguments *arguments, enum option *chosen, struct error *error)
{
    *chosen = OPTION_COUNT;
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (!arguments->value[option] || !option_has(option, SUPPLIES_RESULTS))
            continue;
        if (*chosen != OPTION_COUNT)
            return fail_input(error, "--%s '%.200s' and --%s '%.200s' both supply the results; keep one",
                              option_table[*chosen].name, arguments->value[*chosen], option_table[option].name,
                              arguments->value[option]);
        *chosen = option;
    }
    if (*chosen == OPTION_SOURCE && source_is_python(arguments->value[OPTION_SOURCE]))
        *chosen = OPTION_COUNT;
    return true;
}

static bool compiles_gradient(const struct arguments *arguments)
{
    return arguments->value[OPTION_GRAD_SOURCE] && !source_is_python(arguments->value[OPTION_GRAD_SOURCE]);
}

static bool check_companions(const struct arguments *arguments, enum option chosen, struct error *error)
{
    const bool library = chosen == OPTION_KERNEL || chosen == OPTION_ARRAY_KERNEL,
               compiled = chosen == OPTION_SOURCE || compiles_gradient(arguments);
    const struct {
        enum option option;
        bool applies;
        const char *scope;
    } companions[] = {
        {OPTION_KERNEL_TYPE, library, "describes only --kernel and --array-kernel"},
        {OPTION_CFLAGS, compiled, "serves only --source with a C, C++ or CUDA file"},
        {OPTION_TIMEOUT, library || compiled || chosen == OPTION_EXEC || chosen == OPTION_OUTPUTS,
         "limits only --kernel, --array-kernel, --exec and a compiled --source"},
    };
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (arguments->value[companions[i].option] && !companions[i].applies)
            return fail_input(error, "--%s '%.200s' %s; leave it out", option_table[companions[i].option].name,
                              arguments->value[companions[i].option], companions[i].scope);
    return true;
}

/* With --data, --tensor and --stored describe that file instead. */
static struct source *open_outputs(const struct arguments *arguments, struct error *error)
{
    struct tensor_choice choice = {0};
    struct format stored;
    if (!arguments->value[OPTION_DATA] && !tensor_choice_parse(arguments, &stored, &choice, error))
        return NULL;
    return file_source(arguments->value[OPTION_OUTPUTS], choice);
}

static bool read_type(const char *text, enum actprec_element *type, struct error *error)
{
    static const char *const names[] = {"float", "double", "half", "bits"};
    static const enum actprec_element types[] = {ACTPREC_FLOAT, ACTPREC_DOUBLE, ACTPREC_HALF, ACTPREC_BITS32};
    size_t index = 0;
    if (text && !name_choose(text, "type", names, COUNT_OF(names), &index, error))
        return fail_within(error, "--kernel-type");
    *type = types[index];
    return true;
}

static struct fixed_up read_up(const char *text)
{
    if (!text || names_equal(text, "x"))
        return (struct fixed_up){.kind = text ? UP_TIED : UP_FREE};
    double value;
    return (struct fixed_up){UP_CONSTANT, number_parse(text, &value) ? value : NAN};
}

/* The options that name the kernel, quoted so that a report's commands can repeat them. */
static char *describe(const struct arguments *arguments, enum option chosen)
{
    const char *text[OPTION_COUNT];
    for (enum option option = 0; option < OPTION_COUNT; option++)
        text[option] = option == chosen || option_has(option, DESCRIBES_KERNEL) ? arguments->value[option] : NULL;
    struct text line = {0};
    options_spell(&line, text);
    char *const description = copy_string(text_string(&line) + strlen(" "));
    text_free(&line);
    return description;
}

static struct source *open_kernel(const struct arguments *arguments, enum option option, double timeout,
                                  struct error *error)
{
    const bool compiled = option == OPTION_SOURCE || option == OPTION_GRAD_SOURCE;
    const char *const value = arguments->value[option];
    const char *const colon = compiled ? colon_after_ending(value) : strrchr(value, ':');
    if (!colon || colon == value || !colon[1] || (compiled && strpbrk(colon, "\r\n"))) {
        error_set(error, STATUS_BAD_INPUT, "--%s: '%.200s' is not %s, such as %s:gelu", option_table[option].name,
                  value, option_table[option].argument, compiled ? "kernels.cu" : "./kernels.so");
        return NULL;
    }
    struct kernel_request request = {.kind = option == OPTION_ARRAY_KERNEL ? KERNEL_ARRAY : KERNEL_SCALAR,
                                     .name = colon + 1,
                                     .cflags = arguments->value[OPTION_CFLAGS],
                                     .up = read_up(arguments->value[OPTION_UP]),
                                     .is_gradient = option == OPTION_GRAD_SOURCE,
                                     .incoming = 1,
                                     .timeout = timeout};
    const char *const incoming = arguments->value[OPTION_INCOMING];
    if (incoming && !constant_value_of(incoming, &request.incoming, error)) {
        error_prefix(error, "--incoming");
        return NULL;
    }
    if (!read_type(arguments->value[OPTION_KERNEL_TYPE], &request.type, error))
        return NULL;
    if (compiled)
        request.kind = KERNEL_WRAPPED;
    char *const file = copy_bytes(value, (size_t)(colon - value)), *const description = describe(arguments, option);
    request.file = file;
    request.description = description;
    struct source *const source = kernel_source(&request, error);
    free(file);
    free(description);
    return source;
}

bool sources_open(const struct arguments *arguments, struct source **source, struct source **gradient_source,
                  struct error *error)
{
    char *const *const value = arguments->value;
    const char *const limit = value[OPTION_TIMEOUT];
    double timeout = DEFAULT_TIMEOUT_SECONDS;
    enum option option;
    *source = *gradient_source = NULL;
    if (limit && (!number_parse(limit, &timeout) || timeout <= 0))
        return fail_input(error, "--timeout: '%.200s' is not a number of seconds above 0, or inf", limit);
    if (!choose_option(arguments, &option, error) || !check_companions(arguments, option, error))
        return false;
    if (option != OPTION_COUNT && arguments->python_gradient)
        return fail_input(error,
                          "--%s is a real kernel, and --grad-source is emulated; measure each in a command of its own",
                          option_table[option].name);
    if (compiles_gradient(arguments)) {
        *gradient_source = open_kernel(arguments, OPTION_GRAD_SOURCE, timeout, error);
        if (!*gradient_source)
            return false;
    }
    if (option == OPTION_COUNT)
        return true;
    if (option == OPTION_OUTPUTS)
        *source = open_outputs(arguments, error);
    else if (option == OPTION_EXEC)
        *source = command_source(value[option], timeout, error);
    else if (option == OPTION_CALLER)
        *source = caller_source(value[option], value[OPTION_ORDER] ? value[OPTION_ORDER] : "value", error);
    else
        *source = open_kernel(arguments, option, timeout, error);
    return *source != NULL;
}

/* Where the path starts in a word such as -Iinclude, or in one that is no option. */
static size_t path_offset(const char *word)
{
    static const char *const options[] = {"-I", "-L", "-isystem", "-iquote", "-include", "-imacros", "@"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (strncmp(word, options[i], strlen(options[i])) == 0)
            return strlen(options[i]);
    return *word == '-' ? strlen(word) : 0;
}

char *cflags_from_folder(const char *folder, const char *cflags)
{
    struct words words = {0};
    struct text text = {0};
    struct error ignored; /* the compiling reports it */
    const bool understood = command_words_add(&words, cflags, &ignored);
    for (size_t i = 0; understood && i < words.count; i++) {
        const char *const word = words.items[i];
        const int offset = (int)path_offset(word);
        char *const moved = string_printf("%.*s%s%s", offset, word, folder, word + offset);
        const bool is_relative_path = word[offset] && word[offset] != '/' && (offset || access(moved, F_OK) == 0);
        text_add(&text, i ? " " : "");
        text_add_shell_word(&text, is_relative_path ? moved : word);
        free(moved);
    }
    words_free(&words);
    return understood ? text_take(&text) : copy_string(cflags);
}
