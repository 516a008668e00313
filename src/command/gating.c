#include "command/gating.h"

#include "base/claims.h"
#include "base/memory.h"
#include "output/findings.h"
#include "output/gate/json.h"
#include "output/gate/text.h"
#include "output/gate/words.h"
#include "output/sweep/json.h"
#include "output/sweep/text.h"

#include <stdlib.h>

/* Under merge, all that is known of the kernel is how the parts describe it. */
static char *kernel_options(const struct arguments *arguments, const struct source *source)
{
    struct text options = {0};
    for (int option = OPTION_KERNEL; source && option <= OPTION_CFLAGS; option++) {
        if (!arguments->value[option])
            continue;
        text_printf(&options, option == OPTION_CFLAGS ? " --%s=" : " --%s ", option_name(option));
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

static bool files_are_apart(const struct gating *gating, const struct arguments *arguments, const char *baseline,
                            struct error *error)
{
    const char *const roles[] = {"the suite", "the baseline", "--junit", "--output"};
    const char *const paths[] = {gating->suite, baseline, arguments->value[OPTION_JUNIT],
                                 arguments->value[OPTION_OUTPUT]};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        for (size_t k = 0; k < i; k++)
            if (paths_are_one_file(paths[k], paths[i]))
                return fail_input(error, "%s and %s are both %.200s; give each a file of its own", roles[k], roles[i],
                                  paths[i]);
    if (baseline && (!*baseline || names_standard_output(baseline)))
        return fail_input(error, "--baseline: '%s' is not the name of a file", baseline);
    return true;
}

bool gating_open_files(struct gating *gating, const struct arguments *arguments, const char *baseline,
                       struct error *error)
{
    const char *const tolerance = arguments->value[OPTION_TOLERANCE];
    const bool update = arguments->value[OPTION_UPDATE] != NULL;
    if (!baseline && (update || tolerance))
        return fail_input(error, "--%s needs a baseline; name its file with --baseline%s",
                          update ? "update" : "tolerance", gating->suite ? ", or with \"baseline\" in the suite" : "");
    return files_are_apart(gating, arguments, baseline, error) &&
           (!baseline ||
            gate_use_baseline(&gating->gate, baseline, update ? BASELINE_UPDATE : BASELINE_COMPARE, error)) &&
           (!update || outfile_open(&gating->baseline, baseline, error));
}

bool gating_open_sweep(struct gating *gating, const struct arguments *arguments, struct sweep *sweep,
                       struct error *error)
{
    gating->sweep = sweep;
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

bool gating_judge(struct gating *gating, struct outcome *outcome, struct error *error)
{
    if (gating->sweep) {
        gating->findings = findings_of(gating->sweep);
        sweep_advise(gating->sweep, &gating->findings);
    }
    if (gating->gate.check_count == 0)
        return true;
    gate_judge(&gating->gate);
    outcome->gate = gating->gate.failed ? GATE_FAILED : GATE_PASSED;
    if (!gating->baseline.stream)
        return true;
    baseline_write(gating->baseline.stream, &gating->gate.baseline);
    return outfile_commit(&gating->baseline, error);
}

void gating_close(struct gating *gating)
{
    outfile_discard(&gating->baseline);

    gate_free(&gating->gate);
    free(gating->findings.items);
}

struct sweep_report gating_report(const struct outcome *outcome)
{
    const struct gating *const gating = outcome->record;
    char *const headline = outcome->gate == GATE_ABSENT ? NULL : gate_headline(&gating->gate);
    const struct sweep_report report = sweep_report_of(gating->sweep, &gating->findings, headline);
    free(headline);
    return report;
}

bool gating_write(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    const struct gating *const gating = outcome->record;
    if (gating->sweep) {
        struct sweep_report report = gating_report(outcome);
        sweep_write_text(out, &report, outcome->arguments->value[OPTION_ALL] ? LIST_ALL : LIST_WORST);
        sweep_report_free(&report);
    }
    if (outcome->gate != GATE_ABSENT) {
        fputs(gating->sweep ? "\n" : "", out);
        gate_print(out, &gating->gate, gating->suite ? GATE_WITH_CHECKS : GATE_BRIEF);
    }
    return true;
}

json_t *gating_document(const struct outcome *outcome)
{
    const struct gating *const gating = outcome->record;
    struct summary summary = {0};
    if (gating->sweep) {
        struct sweep_report report = gating_report(outcome);
        summary = sweep_report_summary(&report);
        sweep_report_free(&report);
    }
    const bool gated = outcome->gate != GATE_ABSENT;
    json_t *const document = document_json(gated ? gate_rows_json(&gating->gate) : sweep_json(gating->sweep), &summary);
    if (gated)
        json_object_set_new(document, "gate", gate_json(&gating->gate));
    summary_free(&summary);
    return document;
}

void gating_log(FILE *out, const struct outcome *outcome, enum gate_detail detail)
{
    const struct gating *const gating = outcome->record;
    gate_print(out, &gating->gate, detail);
}

struct gate_cases gating_cases(const struct outcome *outcome)
{
    const struct gating *const gating = outcome->record;
    struct gate_cases cases = gate_cases_of(&gating->gate);
    cases.file = gating->suite;
    return cases;
}
