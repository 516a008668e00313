#include "cli/gate_log.h"

#include "report/write/writers.h"

#include <errno.h>
#include <stdlib.h>

/* The summary is an extra, so a failure to write it must not change what the exit status says of the gate. */
static void add_step_summary(const struct report *report, const char *path)
{
    FILE *const summary = fopen(path, "ae");
    if (summary)
        write_step_summary(summary, report);
    if (!summary || fclose(summary) != 0)
        fprintf(stderr, "actprec: cannot write the step summary %s: %s\n", path, strerror(errno));
}

void log_gate(const struct job *job, const FILE *out)
{
    const char *const actions = getenv("GITHUB_ACTIONS"), *const summary = getenv("GITHUB_STEP_SUMMARY");
    const char *const junit = job->arguments->value[OPTION_JUNIT];
    const bool stdout_is_data = out == stdout ? job->form != FORM_TEXT : junit && names_standard_output(junit);
    if (job_writes_data(job) || (out != stdout && (job->report.gate.failed || job->report.gate.warnings.count)))
        write_gate_log(stderr, &job->report);
    if (actions && strcmp(actions, "true") == 0)
        write_annotations(stdout_is_data ? stderr : stdout, &job->report.gate);
    if (summary && *summary)
        add_step_summary(&job->report, summary);
}
