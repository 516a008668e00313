/* actprec report: a sweep as one HTML page. */
#include "options/command.h"
#include "sweep/html/html.h"
#include "sweep/setup.h"

#include <stdlib.h>

struct report_record {
    struct arguments arguments; /* with the default functions; it borrows its texts */
    struct sweep_setup setup;
    struct row_findings findings;
    struct sweep_plots plots;
};

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    static char default_functions[] = "sqrelu,relu,gelu,gelu_tanh,silu";
    struct report_record *const record = outcome->record;
    struct sweep *const sweep = &record->setup.sweep;
    record->arguments = *arguments;
    if (!arguments->value[SETTING_FN] && !arguments->value[SETTING_DEF])
        record->arguments.value[SETTING_FN] = default_functions;
    if (!setup_open(&record->arguments, ANY_ROWS, progress, &record->setup, &outcome->notes, error) ||
        !chart_ready(MEDIUM_SVG, error))
        return false;
    bins_prepare(sweep);
    if (!sweep_run(sweep, error))
        return false;
    record->findings = findings_of(sweep);
    sweep_advise(sweep, &record->findings);
    record->plots = sweep_plots_of(sweep);
    return true;
}

static void release(void *memory)
{
    struct report_record *const record = memory;
    free(record->findings.items);
    sweep_plots_free(&record->setup.sweep, &record->plots);
    setup_close(&record->setup);
}

static bool write_html(FILE *out, const struct outcome *outcome, struct error *error)
{
    const struct report_record *const record = outcome->record;
    char *const command_line = arguments_command_line(&record->arguments);
    struct sweep_report report = sweep_report_of(&record->setup.sweep, &record->findings, NULL);
    const bool ok = html_write(out, &report, &record->plots, command_line, error);
    sweep_report_free(&report);
    free(command_line);
    return ok;
}

const struct command report_command = {
    .name = "report",
    .summary = "write a sweep as one self-contained HTML page",
    .example = "actprec report --fn sqrelu,gelu --fmt fp8 -o report.html",
    .record_size = sizeof(struct report_record),
    .run = run,
    .free = release,
    .write = write_html,
    .not_for_terminals = "the page is HTML; name a file for it, as in -o report.html",
};
