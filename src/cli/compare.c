/* actprec compare: two functions as mathematics. */
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "output/chart/chart.h"
#include "output/compare/report.h"

#include <stdlib.h>

bool command_compare(struct invocation *invocation, struct error *error)
{
    const struct arguments *const arguments = invocation->arguments;
    if (arguments->operands.count != 2)
        return fail_input(error,
                          "compare takes two functions, not %zu: names or quoted formulas, as in 'actprec compare "
                          "gelu gelu_tanh'",
                          arguments->operands.count);
    const char *const plot = arguments->value[OPTION_PLOT];
    if (!chart_check(plot, error))
        return false;
    const struct compare_request request = {arguments->operands.items[0], arguments->operands.items[1],
                                            arguments->value[SETTING_RANGE], arguments->value[OPTION_FIT],
                                            arguments->value[OPTION_ABOVE] != NULL};
    struct comparison comparison;
    char *const command = arguments_command_line(arguments);
    const bool ok =
        compare_run(&request, &comparison, error) && (!plot || comparison_plot(&comparison, command, plot, error));
    progress_bar_stop();
    if (ok && wants_data(invocation))
        write_data(invocation, comparison_json(&comparison), NULL);
    else if (ok)
        comparison_print(invocation->out, &comparison);
    free(command);
    comparison_free(&comparison);
    return ok;
}
