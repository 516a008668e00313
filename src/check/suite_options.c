#include "check/suite_options.h"

#include "base/memory.h"
#include "base/names.h"
#include "sweep/kernel.h"

#include <stdlib.h>
#include <unistd.h>

char *suite_relative_path(const char *suite_path, const char *path)
{
    const char *const slash = strrchr(suite_path, '/');
    const int folder = slash && *path && *path != '/' ? (int)(slash + 1 - suite_path) : 0;
    return string_printf("%.*s%s", folder, suite_path, path);
}

/* "LIB:SYMBOL". A bare name that is no file, here or beside the suite, is left for the system to find: libm.so.6. */
static char *kernel_from_suite(const char *suite_path, const char *kernel)
{
    const char *const colon = strrchr(kernel, ':');
    char *const library = copy_bytes(kernel, colon ? (size_t)(colon - kernel) : 0);
    char *const beside = suite_relative_path(suite_path, library);
    const bool is_path = strchr(library, '/') || access(beside, F_OK) == 0 || access(library, F_OK) == 0;
    free(library);
    free(beside);
    return is_path ? suite_relative_path(suite_path, kernel) : copy_string(kernel);
}

static char *command_from_suite(const char *suite_path, const char *command)
{
    if (!strchr(suite_path, '/') || !command[strspn(command, " \t\n")])
        return copy_string(command);
    /* Without the "./", cd would search CDPATH, and print what it found among the results. */
    char *const folder = suite_relative_path(suite_path, ".");
    folder[strlen(folder) - 1] = '\0';
    struct text text = {0};
    text_add(&text, *folder == '/' ? "cd " : "cd ./");
    text_add_shell_word(&text, folder);
    text_printf(&text, " || exit; %s", command);
    free(folder);
    return text_take(&text);
}

static char *value_from_suite(const char *suite_path, int option, const char *value)
{
    if (option == OPTION_KERNEL || option == OPTION_ARRAY_KERNEL)
        return kernel_from_suite(suite_path, value);
    if (option == OPTION_EXEC)
        return command_from_suite(suite_path, value);
    if (option == OPTION_CFLAGS) {
        char *const folder = suite_relative_path(suite_path, ".");
        folder[strlen(folder) - 1] = '\0';
        char *const flags = cflags_from_folder(folder, value);
        free(folder);
        return flags;
    }
    return option == OPTION_OUTPUTS || option == OPTION_DATA || option == OPTION_SOURCE
               ? suite_relative_path(suite_path, value)
               : copy_string(value);
}

static bool fail_unknown_key(const char *key, struct error *error)
{
    const int option = option_find(key);
    if (option == OPTION_BASELINE)
        return fail_input(error, "\"%s\" serves the whole suite; put it beside \"checks\"", key);
    if (option >= 0)
        return fail_input(error, "\"%s\" cannot be a key of this check%s", key,
                          option_table[option].commands >> COMMAND_CHECK & 1 ? "; give it on the command line" : "");
    struct suggestion suggestion = {.typed = key};
    for (int known = 0; known < OPTION_COUNT; known++)
        if (option_table[known].commands & IN_SUITES)
            suggestion_consider(&suggestion, option_name(known));
    suggestion_consider(&suggestion, "model");
    suggestion_consider(&suggestion, "name");
    suggestion_consider(&suggestion, "waive");
    return fail_unknown(error, "key", &suggestion, "The keys are a sweep's long options, model, name and waive.");
}

/* A model is a folder or file beside the suite, or else a name in Hugging Face's cache. */
static void add_model(const char *suite_path, const char *model, struct arguments *arguments)
{
    char *const beside = suite_relative_path(suite_path, model);
    words_add(&arguments->operands, access(beside, F_OK) == 0 ? beside : model);
    free(beside);
}

static bool is_key_of(enum command_id command, int option)
{
    if (option < 0 || command == COMMAND_SWEEP)
        return option >= 0 && option_table[option].commands & IN_SUITES;
    return option == OPTION_QUICK ||
           (option_table[option].commands & IN_SUITES && option_table[option].commands >> command & 1);
}

bool suite_arguments(const char *suite_path, const struct suite_check *check, struct arguments *arguments,
                     struct error *error)
{
    *arguments = (struct arguments){.command = COMMAND_SWEEP};
    for (size_t i = 0; i < check->keys.count; i++)
        if (names_equal(check->keys.items[i], "model"))
            arguments->command = COMMAND_MODEL;
    bool ok = true;
    for (size_t i = 0; ok && i < check->keys.count; i++) {
        const char *const key = check->keys.items[i], *const text = check->values.items[i];
        const int option = option_find(key);
        if (names_equal(key, "model")) {
            add_model(suite_path, text, arguments);
            continue;
        }
        if (!is_key_of(arguments->command, option))
            return fail_unknown_key(key, error);
        if (!option_table[option].argument != !*text)
            return fail_input(error, *text ? "\"%s\" is a flag; give it true" : "\"%s\" needs a value", key);
        char *const value = value_from_suite(suite_path, option, text);
        ok = arguments_set(arguments, option, value, error);
        free(value);
    }
    return ok;
}
