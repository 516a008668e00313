#include "command/kernel.h"

#include "command/data.h"
#include "external/sources.h"

enum { DEFAULT_TIMEOUT_SECONDS = 60, NO_SOURCE = -1 };

static bool choose_option(const struct arguments *arguments, int *chosen, struct error *error)
{
    *chosen = NO_SOURCE;
    for (int option = OPTION_KERNEL; option <= OPTION_OUTPUTS; option++) {
        if (!arguments->value[option])
            continue;
        if (*chosen != NO_SOURCE)
            return fail_input(error, "--%s '%.200s' and --%s '%.200s' both supply the results; keep one",
                              option_name(*chosen), arguments->value[*chosen], option_name(option),
                              arguments->value[option]);
        *chosen = option;
    }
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

bool source_open(const struct arguments *arguments, struct source **source, struct error *error)
{
    const char *const limit = arguments->value[OPTION_TIMEOUT];
    double timeout = DEFAULT_TIMEOUT_SECONDS;
    int option;
    *source = NULL;
    if (limit && (!number_parse(limit, &timeout) || timeout <= 0))
        return fail_input(error, "--timeout: '%.200s' is not a number of seconds above 0, or inf", limit);
    if (!choose_option(arguments, &option, error))
        return false;
    if (option == NO_SOURCE)
        return !limit ||
               fail_input(error, "--timeout '%.200s' limits only --kernel, --array-kernel and --exec; leave it out",
                          limit);
    const char *const value = arguments->value[option];
    if (option == OPTION_OUTPUTS)
        *source = open_outputs(arguments, error);
    else if (option == OPTION_EXEC)
        *source = command_source(value, timeout, error);
    else
        *source = kernel_source(option == OPTION_KERNEL ? KERNEL_SCALAR : KERNEL_ARRAY, value, timeout, error);
    return *source != NULL;
}
