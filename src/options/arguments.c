#include "options/arguments.h"

#include "base/memory.h"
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
    *arguments = (struct arguments){0};
}

enum option arguments_first(const struct arguments *arguments, unsigned roles)
{
    enum option option = 0;
    while (option < OPTION_COUNT && !(arguments->value[option] && option_has(option, roles)))
        option++;
    return option;
}

bool arguments_read_source(struct arguments *arguments, struct error *error)
{
    const char *const source = arguments->value[OPTION_SOURCE];
    if (!source)
        return true;
    if (!source_is_python(source))
        return command_takes(arguments->command->id, OPTION_KERNEL) ||
               fail_input(
                   error,
                   "--source '%.200s' would be compiled, and '%s' needs a formula; paste the function into --impl",
                   source, arguments->command->name);
    if (arguments->value[OPTION_IMPL])
        return fail_input(error, "--source '%.200s' and --impl both give the formula; keep one", source);
    arguments->python_code = python_excerpt(source, error);
    return arguments->python_code || fail_within(error, "--source");
}

void arguments_lend(const struct arguments *arguments, const char *text[OPTION_COUNT])
{
    for (enum option option = 0; option < OPTION_COUNT; option++)
        text[option] = arguments->value[option];
    if (arguments->python_code)
        text[OPTION_IMPL] = arguments->python_code;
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
