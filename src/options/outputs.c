#include "options/outputs.h"

#include "base/claims.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/outfile.h"
#include "options/command.h"

#include <stdlib.h>

static bool check_writable(const char *path, struct error *error)
{
    struct outfile file = {0};
    const bool ok = !path || outfile_open(&file, path, error);
    outfile_discard(&file);
    return ok;
}

static bool check_name(const struct arguments *arguments, struct words *notes, struct error *error)
{
    const char *const path = arguments->value[OPTION_OUTPUT], *const ending = path ? strrchr(path, '.') : NULL;
    enum medium medium;
    if (!ending || arguments->command == COMMAND_PLOT)
        return true;
    if (chart_medium(path, &medium, error) && medium != MEDIUM_TERMINAL)
        return fail_input(error, "-o: '%.200s' names a picture, and this command writes none there; %suse %s", path,
                          arguments->command == COMMAND_REPORT ? "end it in .html, or " : "",
                          option_table[OPTION_PLOT].commands >> arguments->command & 1 ? "--plot" : "'actprec plot'");
    if (command_table[arguments->command]->document && !wants_data(arguments) && !arguments->value[SETTING_SHARD] &&
        name_in_list(ending, ".json .csv .html"))
        APPEND(notes->items, notes->count,
               string_printf("%s is to get the text report; --json, --csv and 'actprec report' write the other forms",
                             path));
    return true;
}

/* These options name code as FILE:NAME, which the loader or the compiler opens. */
static bool check_code_files(const struct arguments *arguments, struct error *error)
{
    static const int options[] = {OPTION_KERNEL, OPTION_ARRAY_KERNEL, OPTION_SOURCE};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(options); i++) {
        char *const path = copy_string(arguments->value[options[i]] ? arguments->value[options[i]] : "");
        for (char *colon; ok && (colon = strrchr(path, ':'));) {
            *colon = '\0';
            ok = check_unclaimed(path, error);
        }
        free(path);
    }
    return ok;
}

bool outputs_check(const struct arguments *arguments, struct words *notes, struct error *error)
{
    static const int options[] = {OPTION_JUNIT, OPTION_PLOT, OPTION_WITNESS, OPTION_OUTPUT};
    char *const *const value = arguments->value;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        for (size_t k = 0; k < i; k++)
            if (paths_are_one_file(value[options[k]], value[options[i]]))
                return fail_input(error, "--%s and --%s are both %.200s; give each a file of its own",
                                  option_name(options[k]), option_name(options[i]), value[options[i]]);
        if (!names_standard_output(value[options[i]]))
            claim_output(option_name(options[i]), value[options[i]]);
    }
    if (value[OPTION_JUNIT] && names_standard_output(value[OPTION_JUNIT]) &&
        names_standard_output(value[OPTION_OUTPUT]))
        return fail_input(error, "--junit '%s' would mix with the results; send those elsewhere with -o",
                          value[OPTION_JUNIT]);
    return check_name(arguments, notes, error) && check_code_files(arguments, error) &&
           chart_check(value[OPTION_PLOT], error) && check_writable(value[OPTION_JUNIT], error);
}
