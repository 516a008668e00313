#include "options/arguments.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/number.h"
#include "base/parallel.h"
#include "numerics/syntax/excerpt.h"
#include "options/command.h"

#include <ctype.h>
#include <stdlib.h>

bool arguments_set(struct arguments *arguments, enum option option, const char *value, struct error *error)
{
    char *const earlier = arguments->value[option];
    if (earlier && strcmp(earlier, value) == 0)
        return true;
    if (earlier && !option_has(option, IS_LIST))
        return fail_input(error, "--%s is given twice, as '%.200s' and '%.200s'; keep one", option_table[option].name,
                          earlier, value);
    arguments->value[option] = earlier ? string_printf("%s,%s", earlier, value) : copy_string(value);
    free(earlier);
    return true;
}

void arguments_free(struct arguments *arguments)
{
    for (enum option option = 0; option < OPTION_COUNT; option++)
        free(arguments->value[option]);
    words_free(&arguments->operands);
    free(arguments->python_code);
    free(arguments->python_gradient);
    *arguments = (struct arguments){0};
}

enum option arguments_first(const struct arguments *arguments, unsigned roles)
{
    enum option option = 0;
    while (option < OPTION_COUNT && !(arguments->value[option] && option_has(option, roles)))
        option++;
    return option;
}

static bool read_python(const struct arguments *arguments, enum option option, enum option formula, char **code,
                        struct error *error)
{
    const char *const source = arguments->value[option], *const name = option_table[option].name;
    if (!source)
        return true;
    if (!source_is_python(source) && !command_takes(arguments->command->id, OPTION_KERNEL))
        return fail_input(error,
                          "--%s '%.200s' would be compiled, and '%s' needs a formula; paste the function into --%s",
                          name, source, arguments->command->name, option_table[formula].name);
    if (arguments->value[formula] && (source_is_python(source) || option == OPTION_GRAD_SOURCE))
        return fail_input(error, "--%s '%.200s' and --%s both give the formula; keep one", name, source,
                          option_table[formula].name);
    if (source_is_python(source))
        *code = python_excerpt(source, error);
    return !source_is_python(source) || *code || fail_within(error, "--%s", name);
}

bool arguments_read_source(struct arguments *arguments, struct error *error)
{
    return read_python(arguments, OPTION_SOURCE, OPTION_IMPL, &arguments->python_code, error) &&
           read_python(arguments, OPTION_GRAD_SOURCE, OPTION_GRAD_IMPL, &arguments->python_gradient, error);
}

bool arguments_blame_source(const struct arguments *arguments, struct error *error)
{
    const bool in_value = arguments->python_code && name_after(error->message, "--impl: ");
    const bool in_gradient = arguments->python_gradient && name_after(error->message, "--grad-impl: ");
    if (!in_value && !in_gradient)
        return false;
    const enum option option = in_value ? OPTION_SOURCE : OPTION_GRAD_SOURCE;
    const struct error cause = *error;
    return fail_input(error, "--%s %.200s:%s", option_table[option].name, arguments->value[option],
                      strchr(cause.message, ':') + 1);
}

void arguments_lend(const struct arguments *arguments, const char *text[OPTION_COUNT])
{
    for (enum option option = 0; option < OPTION_COUNT; option++)
        text[option] = arguments->value[option];
    if (arguments->python_code)
        text[OPTION_IMPL] = arguments->python_code;
    if (arguments->python_gradient)
        text[OPTION_GRAD_IMPL] = arguments->python_gradient;
}

void options_spell(struct text *line, const char *const text[OPTION_COUNT])
{
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (!text[option])
            continue;
        text_printf(line, " --%s", option_table[option].name);
        if (!option_table[option].argument)
            continue;
        const bool looks_like_option = text[option][0] == '-' && !isdigit((unsigned char)text[option][1]);
        text_add(line, looks_like_option || option == OPTION_CFLAGS ? "=" : " ");
        text_add_shell_word(line, text[option]);
    }
}

char *arguments_command_line(const struct arguments *arguments)
{
    struct text line = {0};
    text_add(&line, "actprec");
    if (arguments->command->id != COMMAND_SWEEP)
        text_printf(&line, " %s", arguments->command->name);
    for (size_t i = 0; i < arguments->operands.count; i++) {
        text_add(&line, " ");
        text_add_shell_word(&line, arguments->operands.items[i]);
    }
    const char *text[OPTION_COUNT];
    for (enum option option = 0; option < OPTION_COUNT; option++)
        text[option] = option_has(option, PRESENTS | ONLY_SPEED) ? NULL : arguments->value[option];
    options_spell(&line, text);
    return text_take(&line);
}

bool names_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool range_parse(const char *text, double *lo, double *hi, struct error *error)
{
    struct words ends = words_split(text, ':');
    const bool ok = ends.count == 2 && number_parse(ends.items[0], lo) && number_parse(ends.items[1], hi);
    words_free(&ends);
    if (!ok)
        return fail_input(error, "'%.200s' is not a range; write LO:HI, such as -8:8 or 0:inf", text);
    return *lo <= *hi || fail_input(error, "the range '%.200s' is empty; put the lower end first", text);
}

bool threads_parse(const char *text, size_t *threads, struct error *error)
{
    uint64_t count = available_cores();
    if (text && (!count_parse(text, &count) || count < 1))
        return fail_input(error, "--threads: '%.200s' is not a whole number of 1 or more", text);
    *threads = count < MAX_THREADS ? count : MAX_THREADS;
    return true;
}
