#include "cli/gating.h"

#include "base/memory.h"
#include "base/version.h"
#include "cli/present.h"
#include "cli/progress_bar.h"
#include "output/gate/github.h"
#include "output/gate/json.h"
#include "output/gate/junit.h"
#include "output/gate/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Under merge, all that is known of the kernel is how the parts describe it. */
static char *kernel_options(const struct arguments *arguments, const struct source *source)
{
    struct text options = {0};
    for (int option = OPTION_KERNEL; option <= OPTION_OUTPUTS; option++) {
        if (!arguments->value[option])
            continue;
        text_printf(&options, " --%s ", option_name(option));
        text_add_shell_word(&options, arguments->value[option]);
    }
    return options.length ? text_take(&options) : source ? string_printf(" %s", source->description) : NULL;
}

bool gating_add(struct gating *gating, const struct arguments *arguments, struct check check, struct error *error)
{
    char *const *const value = arguments->value;
    const struct waivers waivers = check.rules.waivers;
    if (!rules_parse(value[OPTION_MAX_ULP], value[OPTION_FAIL_ON], value[OPTION_TOLERANCE], &check.rules, error)) {
        rules_free(&check.rules);
        return false;
    }
    check.rules.waivers = waivers;
    check.kernel_options = kernel_options(arguments, check.sweep->request.source);
    return gate_add_check(&gating->gate, check, error);
}

static bool are_one_file(const char *a, const char *b)
{
    struct stat first, second;
    if (!a || !b)
        return false;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return strcmp(a, b) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool files_are_apart(const struct gating *gating, const struct arguments *arguments, const char *baseline,
                            struct error *error)
{
    const char *const roles[] = {"the suite", "the baseline", "--junit", "--output"};
    const char *const paths[] = {gating->suite, baseline, arguments->value[OPTION_JUNIT],
                                 arguments->value[OPTION_OUTPUT]};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        for (size_t k = 0; k < i; k++)
            if (are_one_file(paths[k], paths[i]))
                return fail_input(error, "%s and %s are both %.200s; give each a file of its own", roles[k], roles[i],
                                  paths[i]);
    if (baseline && (!*baseline || is_standard_output(baseline)))
        return fail_input(error, "--baseline: '%s' is not the name of a file", baseline);
    if (paths[2] && is_standard_output(paths[2]) && is_standard_output(paths[3]))
        return fail_input(error, "--junit '%s' would mix with the results; send those elsewhere with -o", paths[2]);
    return true;
}

bool gating_open_files(struct gating *gating, const struct arguments *arguments, const char *baseline,
                       struct error *error)
{
    const char *const junit = arguments->value[OPTION_JUNIT], *const tolerance = arguments->value[OPTION_TOLERANCE];
    const bool update = arguments->value[OPTION_UPDATE] != NULL;
    if (!baseline && (update || tolerance))
        return fail_input(error, "--%s needs a baseline; name its file with --baseline%s",
                          update ? "update" : "tolerance", gating->suite ? ", or with \"baseline\" in the suite" : "");
    return files_are_apart(gating, arguments, baseline, error) &&
           (!baseline ||
            gate_use_baseline(&gating->gate, baseline, update ? BASELINE_UPDATE : BASELINE_COMPARE, error)) &&
           (!update || outfile_open(&gating->baseline, baseline, error)) &&
           (!junit || outfile_open(&gating->junit, junit, error));
}

bool gating_open_sweep(struct gating *gating, const struct arguments *arguments, struct sweep *sweep,
                       struct error *error)
{
    int given = OPTION_MAX_ULP;
    while (given <= OPTION_JUNIT && !arguments->value[given])
        given++;
    if (given > OPTION_JUNIT)
        return true;
    if (arguments->value[SETTING_SHARD])
        return fail_input(error, "--%s: one --shard cannot be judged alone; give the gate options to 'actprec merge'",
                          option_name(given));
    if (given == OPTION_JUNIT)
        return fail_input(error, "--junit has nothing to report; add --max-ulp, --fail-on or --baseline");
    return gating_add(gating, arguments, (struct check){.sweep = sweep}, error) &&
           gating_open_files(gating, arguments, arguments->value[OPTION_BASELINE], error);
}

static bool write_files(struct gating *gating, struct error *error)
{
    if (gating->junit.stream) {
        junit_write(gating->junit.stream, &gating->gate);
        if (!outfile_commit(&gating->junit, error))
            return false;
    }
    if (!gating->baseline.stream)
        return true;
    baseline_write(gating->baseline.stream, &gating->gate.baseline);
    return outfile_commit(&gating->baseline, error);
}

static void write_gated_data(const struct gate *gate, const struct invocation *invocation)
{
    const bool by_range = invocation->arguments->value[OPTION_BY_RANGE] != NULL;
    json_t *const rows = gate_rows_json(gate, by_range);
    if (invocation->arguments->value[OPTION_CSV]) {
        write_data(invocation, rows, by_range ? "by_range" : NULL);
        return;
    }
    json_t *const document =
        json_pack("{s:i, s:o, s:o}", "schema", RESULTS_SCHEMA, "results", rows, "gate", gate_json(gate));
    json_write(invocation->out, document);
    json_decref(document);
}

/* The summary is an extra, so a failure to write it must not change what the exit status says of the gate. */
static void report_to_github(const struct gating *gating, FILE *log)
{
    const char *const actions = getenv("GITHUB_ACTIONS"), *const path = getenv("GITHUB_STEP_SUMMARY");
    if (actions && strcmp(actions, "true") == 0)
        github_annotate(log, &gating->gate, gating->suite);
    if (!path || !*path)
        return;
    FILE *const summary = fopen(path, "ae");
    if (summary)
        github_summarise(summary, &gating->gate);
    if (!summary || fclose(summary) != 0)
        fprintf(stderr, "actprec: cannot write the step summary %s: %s\n", path, strerror(errno));
}

static void report(const struct gating *gating, struct invocation *invocation)
{
    const struct gate *const gate = &gating->gate;
    const bool data = wants_data(invocation), on_stdout = invocation->out == stdout;
    invocation->gate_failed = gate->failed > 0;
    if (data) {
        write_gated_data(gate, invocation);
    } else {
        fputs(gating->suite ? "" : "\n", invocation->out);
        gate_print(invocation->out, gate, gating->suite != NULL);
    }
    fflush(invocation->out);
    /* A log should say why the build failed, wherever the results went. */
    if (data || (!on_stdout && gate->failed))
        gate_print(stderr, gate, false);
    const char *const junit = invocation->arguments->value[OPTION_JUNIT];
    report_to_github(gating, (data && on_stdout) || (junit && is_standard_output(junit)) ? stderr : stdout);
}

bool gating_present(struct gating *gating, struct invocation *invocation, struct sweep *sweep, struct error *error)
{
    const bool gated = gating->gate.check_count > 0;
    if (gated)
        gate_judge(&gating->gate);
    if (!write_files(gating, error))
        return false;
    if (sweep && !(gated && wants_data(invocation)))
        present_sweep(invocation, sweep);
    progress_bar_stop();
    if (gated)
        report(gating, invocation);
    return true;
}

void gating_close(struct gating *gating)
{
    outfile_discard(&gating->baseline);
    outfile_discard(&gating->junit);
    gate_free(&gating->gate);
}
