#include "cli/gate_log.h"

#include "report/github.h"

#include <errno.h>
#include <stdlib.h>

/* The summary is an extra, so a failure to write it must not change what the exit status says of the gate. */
static void write_step_summary(const struct outcome *outcome, const struct gate_cases *cases, const char *path)
{
    char *const report = outcome_gate_text(outcome, GATE_WITH_CHECKS);
    FILE *const summary = fopen(path, "ae");
    if (summary)
        github_summarise(summary, cases, report);
    if (!summary || fclose(summary) != 0)
        fprintf(stderr, "actprec: cannot write the step summary %s: %s\n", path, strerror(errno));
    free(report);
}

static void report_to_github(const struct outcome *outcome, FILE *log)
{
    const char *const actions = getenv("GITHUB_ACTIONS"), *const path = getenv("GITHUB_STEP_SUMMARY");
    struct gate_cases cases = command_table[outcome->arguments->command]->gate_cases(outcome);
    if (actions && strcmp(actions, "true") == 0)
        github_annotate(log, &cases);
    if (path && *path)
        write_step_summary(outcome, &cases, path);
    gate_cases_free(&cases);
}

void log_gate(const struct outcome *outcome, const FILE *out)
{
    const struct command *const command = command_table[outcome->arguments->command];
    const char *const junit = outcome->arguments->value[OPTION_JUNIT];
    const bool data = wants_data(outcome->arguments), on_stdout = out == stdout;
    if (data || (!on_stdout && outcome->gate == GATE_FAILED))
        command->gate_log(stderr, outcome, GATE_BRIEF);
    if (command->gate_cases)
        report_to_github(outcome, (data && on_stdout) || (junit && names_standard_output(junit)) ? stderr : stdout);
}
