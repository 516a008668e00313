/* actprec report: a sweep as one HTML page. */
#include "analysis/plot/bins.h"
#include "analysis/sweep/advice.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/study.h"
#include "output/chart/chart.h"
#include "output/html/html.h"

#include <stdlib.h>
#include <unistd.h>

static bool check_output(const struct invocation *invocation, struct error *error)
{
    const char *const path = invocation->arguments->value[OPTION_OUTPUT];
    enum medium medium;
    if (!path && isatty(fileno(invocation->out)))
        return fail_input(error, "the page is HTML; name a file for it, as in -o report.html");
    if (chart_medium(path, &medium, error) && medium != MEDIUM_TERMINAL)
        return fail_input(
            error, "-o: '%.200s' names a picture, and the page is HTML; end it in .html, or use 'actprec plot'", path);
    return true;
}

bool command_report(struct invocation *invocation, struct error *error)
{
    char rivals[] = "sqrelu,relu,gelu,gelu_tanh,silu";
    struct arguments arguments = *invocation->arguments; /* borrows its texts */
    if (!arguments.value[SETTING_FN] && !arguments.value[SETTING_DEF])
        arguments.value[SETTING_FN] = rivals;
    if (!check_output(invocation, error))
        return false;
    struct study study;
    bool ok = study_open(&arguments, ANY_ROWS, invocation->progress, &study, error) && chart_ready(MEDIUM_SVG, error);
    for (size_t i = 0; ok && i < study.sweep.row_count; i++)
        bins_prepare(&study.sweep, &study.sweep.rows[i]);
    ok = ok && sweep_run(&study.sweep, error);
    if (ok)
        sweep_advise(&study.sweep);
    progress_bar_stop();
    char *const command = arguments_command_line(&arguments);
    ok = ok && html_write(invocation->out, &study.sweep, command, error);
    free(command);
    study_close(&study);
    return ok;
}
