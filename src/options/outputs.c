#include "options/outputs.h"

#include "base/claims.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/outfile.h"

#include <stdlib.h>
#include <string.h>

static bool check_writable(const char *path, struct error *error)
{
    struct outfile file = {0};
    const bool ok = !path || outfile_open(&file, path, error);
    outfile_discard(&file);
    return ok;
}

static bool check_drawable(const char *path, const char *option, struct error *error)
{
    enum medium medium;
    return (chart_medium(path, &medium, error) || fail_within(error, "%s", option)) && chart_ready(medium, error);
}

static bool check_name(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    const char *const path = arguments->value[OPTION_OUTPUT], *const ending = path ? strrchr(path, '.') : NULL;
    const enum command_id command = arguments->command->id;
    enum medium medium;
    if (job->form == FORM_PICTURE)
        return check_drawable(path, "-o", error);
    if (ending && chart_medium(path, &medium, error) && medium != MEDIUM_TERMINAL)
        return fail_input(error, "-o: '%.200s' names a picture, and this command writes none there; %s", path,
                          command_takes(command, OPTION_PLOT) ? "use --plot"
                                                              : "end it in .html, or use 'actprec plot'");
    if (ending && job->form == FORM_TEXT && command_takes(command, OPTION_JSON) && !arguments->value[OPTION_SHARD] &&
        name_in_list(ending, ".json .csv"))
        report_note(&job->report, "%s is to get the text report; --json and --csv write the other forms", path);
    return true;
}

/* The loader or the compiler opens the FILE of FILE:NAME, and either part may hold colons. */
static bool check_code_file(const char *value, struct error *error)
{
    char *const path = copy_string(value);
    bool ok = true;
    for (char *colon; ok && (colon = strrchr(path, ':'));) {
        *colon = '\0';
        ok = check_unclaimed(path, error);
    }
    free(path);
    return ok;
}

static bool claim(char *const value[OPTION_COUNT], enum option option, struct error *error)
{
    for (enum option earlier = 0; earlier < option; earlier++)
        if (option_has(earlier, NAMES_OUTPUT_FILE) && paths_are_one_file(value[earlier], value[option]))
            return fail_input(error, "--%s and --%s are both %.200s; give each a file of its own",
                              option_table[earlier].name, option_table[option].name, value[option]);
    if (!names_standard_output(value[option]))
        claim_output(option_table[option].name, value[option]);
    return true;
}

static bool check_junit(const struct arguments *arguments, struct error *error)
{
    const char *const path = arguments->value[OPTION_JUNIT];
    if (arguments_first(arguments, SETS_GATE) == OPTION_COUNT && arguments->command->id != COMMAND_CHECK)
        return fail_input(error, "--junit has nothing to report; add a gate, such as %s--fail-on",
                          command_takes(arguments->command->id, OPTION_MAX_ULP) ? "--max-ulp or " : "");
    if (names_standard_output(path) && names_standard_output(arguments->value[OPTION_OUTPUT]))
        return fail_input(error, "--junit '%s' would mix with the results; send those elsewhere with -o", path);
    return check_writable(path, error);
}

bool outputs_check(struct job *job, struct error *error)
{
    char *const *const value = job->arguments->value;
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (option_has(option, NAMES_OUTPUT_FILE) && !claim(value, option, error))
            return false;
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (value[option] && option_has(option, NAMES_CODE) && !check_code_file(value[option], error))
            return false;
    if (value[OPTION_PLOT] &&
        !(check_drawable(value[OPTION_PLOT], "--plot", error) && check_writable(value[OPTION_PLOT], error)))
        return false;
    return check_name(job, error) && (!value[OPTION_JUNIT] || check_junit(job->arguments, error));
}
