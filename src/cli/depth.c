/* actprec depth: a signal through wide layers. */
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "output/chart/chart.h"
#include "output/depth/report.h"

#include <stdlib.h>

bool command_depth(struct invocation *invocation, struct error *error)
{
    char *const *const value = invocation->arguments->value;
    const char *const plot = value[OPTION_PLOT];
    if (!chart_check(plot, error))
        return false;
    struct depth_request request = {.sweep.progress = invocation->progress,
                                    .layers = value[OPTION_LAYERS],
                                    .gain = value[OPTION_GAIN],
                                    .bias = value[OPTION_BIAS],
                                    .fan_in = value[OPTION_FAN_IN],
                                    .samples = value[SETTING_SAMPLES]};
    for (int i = 0; i < SETTING_COUNT; i++)
        request.sweep.text[i] = value[i];
    struct depth depth;
    char *const command = arguments_command_line(invocation->arguments);
    const bool ok = depth_run(&request, &depth, error) && (!plot || depth_plot(&depth, command, plot, error));
    progress_bar_stop();
    if (ok && wants_data(invocation))
        write_data(invocation, depth_json(&depth), "layers");
    else if (ok)
        depth_print(invocation->out, &depth);
    free(command);
    depth_free(&depth);
    return ok;
}
