#include "check/suite_options.h"

#include "base/memory.h"
#include "base/names.h"
#include "options/command.h"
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

static char *value_from_suite(const char *suite_path, enum option option, const char *value)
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
    return option_has(option, NAMES_INPUT_FILE) ? suite_relative_path(suite_path, value) : copy_string(value);
}

static bool fail_unknown_key(enum command_id command, const char *key, struct error *error)
{
    const enum option option = option_find(key);
    if (option == OPTION_BASELINE)
        return fail_input(error, "\"%s\" serves the whole suite; put it beside \"checks\"", key);
    if (option < OPTION_COUNT)
        return fail_input(error, "\"%s\" cannot be a key of this check%s", key,
                          command_takes(COMMAND_CHECK, option) ? "; give it on the command line" : "");
    static const char *const others[] = {"files", "model", "name", "waive"};
    struct suggestion suggestion = {.typed = key};
    for (enum option known = 0; known < OPTION_COUNT; known++)
        if (option_is_suite_key(command, known))
            suggestion_consider(&suggestion, option_table[known].name);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        suggestion_consider(&suggestion, others[i]);
    return fail_unknown(error, "key", &suggestion, "The keys are the long options, files, model, name and waive.");
}

/* The command that a key makes its check one of; NULL for any other key. */
static const struct command *command_of(const char *key)
{
    if (names_equal(key, "model"))
        return &model_command;
    return names_equal(key, "files") ? &tensor_command : NULL;
}

/* A model that is not beside the suite may be a name in Hugging Face's cache. */
static void add_operand(const char *suite_path, const char *operand, struct arguments *arguments)
{
    char *const beside = suite_relative_path(suite_path, operand);
    const bool is_name = arguments->command == &model_command && access(beside, F_OK) != 0;
    words_add(&arguments->operands, is_name ? operand : beside);
    free(beside);
}

bool suite_arguments(const char *suite_path, const struct suite_check *check, struct arguments *arguments,
                     struct error *error)
{
    *arguments = (struct arguments){.command = &sweep_command};
    for (size_t i = 0; i < check->keys.count; i++) {
        const struct command *const named = command_of(check->keys.items[i]);
        arguments->command = named ? named : arguments->command;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < check->keys.count; i++) {
        const char *const key = check->keys.items[i], *const text = check->values.items[i];
        const enum option option = option_find(key);
        const struct command *const named = command_of(key);
        if (named && named != arguments->command)
            return fail_input(error, "it has both \"model\" and \"files\"; make them two checks");
        if (named) {
            add_operand(suite_path, text, arguments);
            continue;
        }
        if (!option_is_suite_key(arguments->command->id, option))
            return fail_unknown_key(arguments->command->id, key, error);
        if (!option_table[option].argument != !*text)
            return fail_input(error, *text ? "\"%s\" is a flag; give it true" : "\"%s\" needs a value", key);
        char *const value = value_from_suite(suite_path, option, text);
        ok = arguments_set(arguments, option, value, error);
        free(value);
    }
    return ok;
}
