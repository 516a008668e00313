#include "cli/command_line.h"

#include "base/memory.h"
#include "base/names.h"
#include "cli/commands.h"
#include "numerics/catalog/catalog.h"

#include <stdlib.h>

static bool fail_unknown_option(const struct arguments *arguments, const char *name, struct error *error)
{
    const char *const command = arguments->command->name;
    if (option_find(name) < OPTION_COUNT)
        return fail_input(error, "--%s does not apply to '%s'; see 'actprec %s --help'", name, command, command);
    struct suggestion suggestion = {.typed = name};
    const char *meant = NULL;
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (!command_takes(arguments->command->id, option) || option_table[option].group == GROUP_HIDDEN)
            continue;
        suggestion_consider(&suggestion, option_table[option].name);
        meant = name_in_list(name, option_table[option].synonyms) ? option_table[option].name : meant;
    }
    if (!meant && !suggestion.nearest)
        return fail_input(error, "unknown option '--%.200s'. See 'actprec %s --help'", name, command);
    return fail_input(error, "unknown option '--%.200s'; did you mean '--%s'? See 'actprec %s --help'", name,
                      meant ? meant : suggestion.nearest, command);
}

/* getopt_long would match abbreviations, which new options then break, and knows nothing of case or underscores. */
static bool read_option(struct arguments *arguments, int count, char *const words[], int *next, struct error *error)
{
    const char *const word = words[(*next)++];
    const bool is_short = word[1] != '-';
    const char *const end = is_short ? word + 2 : word + strcspn(word, "=");
    char *const name = !is_short        ? copy_bytes(word + 2, (size_t)(end - word - 2))
                       : word[1] == 'o' ? copy_string("output")
                       : word[1] == 'h' ? copy_string("help")
                                        : NULL;
    if (!name)
        return fail_input(error, "unknown option '%.200s'; long options start with two dashes", word);
    const enum option option = option_find(name);
    const bool known = command_takes(arguments->command->id, option) || fail_unknown_option(arguments, name, error);
    free(name);
    if (!known)
        return false;
    const char *const argument = option_table[option].argument;
    if (!argument)
        return *end ? fail_input(error, "'%.200s': --%s takes no value", word, option_table[option].name)
                    : arguments_set(arguments, option, "", error);
    if (*end)
        return arguments_set(arguments, option, end + !is_short, error);
    if (*next == count || (strncmp(words[*next], "--", 2) == 0 && option_find(words[*next] + 2) < OPTION_COUNT))
        return fail_input(error, "%s needs a value: %s %s", word, word, argument);
    return arguments_set(arguments, option, words[(*next)++], error);
}

static bool read_command(const char *word, struct arguments *arguments, struct error *error)
{
    const char *names[COMMAND_COUNT];
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        names[i] = command_table[i]->name;
    if (catalog_find(word))
        return fail_input(error, "'%s' is a function, not a command; write --fn %s", word, word);
    if (names_equal(word, "help"))
        return arguments_set(arguments, OPTION_HELP, "", error);
    size_t index;
    const bool known = name_choose(word, "command", names, COMMAND_COUNT, &index, error);
    arguments->command = command_table[known ? index : COMMAND_SWEEP];
    return known;
}

bool arguments_parse(int count, char *const words[], struct arguments *arguments, struct error *error)
{
    *arguments = (struct arguments){.command = command_table[COMMAND_SWEEP]};
    int next = 0;
    if (count > 0 && words[0][0] != '-' && !read_command(words[next++], arguments, error))
        return false;
    for (bool options = true; next < count;) {
        if (options && strcmp(words[next], "--") == 0) {
            options = false;
            next++;
        } else if (!options || words[next][0] != '-' || !words[next][1]) {
            words_add(&arguments->operands, words[next++]);
        } else if (!read_option(arguments, count, words, &next, error)) {
            return false;
        }
    }
    if (arguments->operands.count && !arguments->command->operands)
        return fail_input(error, "'%.200s' belongs to no option; part lists with commas, and quote formulas",
                          arguments->operands.items[0]);
    if (arguments->value[OPTION_JSON] && arguments->value[OPTION_CSV])
        return fail_input(error, "--json and --csv are both given; keep one");
    return true;
}
