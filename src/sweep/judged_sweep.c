#include "sweep/judged_sweep.h"

#include "base/names.h"
#include "sweep/fields.h"
#include "sweep/gate/json.h"
#include "sweep/gate/text.h"
#include "sweep/gate/words.h"
#include "sweep/words/text.h"

#include <stdlib.h>

/* A shard takes no gate, but must count reversals if merge is to judge them. */
static bool open_shard(const struct arguments *arguments, struct sweep *sweep, struct error *error)
{
    const char *const fail_on = arguments->value[OPTION_FAIL_ON];
    sweep->run.reversals = fail_on && names_equal(fail_on, flaw_names[FLAW_REVERSAL]);
    for (int option = OPTION_MAX_ULP; option <= OPTION_JUNIT; option++)
        if (arguments->value[option] && !(option == OPTION_FAIL_ON && sweep->run.reversals))
            return fail_input(
                error, "--%s: one --shard cannot be judged alone; give the gate options to 'actprec merge'%s",
                option_name(option), option == OPTION_FAIL_ON ? ", and to a shard only --fail-on reversal" : "");
    return true;
}

bool judged_sweep_open(struct judged_sweep *judged, const struct arguments *arguments, struct sweep *sweep,
                       struct error *error)
{
    judged->sweep = sweep;
    if (arguments->value[SETTING_SHARD])
        return open_shard(arguments, sweep, error);
    int given = OPTION_MAX_ULP;
    while (given <= OPTION_JUNIT && !arguments->value[given])
        given++;
    if (given > OPTION_JUNIT)
        return true;
    if (given == OPTION_JUNIT)
        return fail_input(error, "--junit has nothing to report; add --max-ulp, --fail-on or --baseline");
    return gating_add(&judged->gating, arguments, (struct check){.sweep = sweep}, error) &&
           gating_open_files(&judged->gating, arguments, arguments->value[OPTION_BASELINE], error);
}

bool judged_sweep_finish(struct outcome *outcome, struct error *error)
{
    struct judged_sweep *const judged = outcome->record;
    struct gate *const gate = &judged->gating.gate;
    judged->findings = findings_of(judged->sweep);
    sweep_advise(judged->sweep, &judged->findings);
    if (gate->check_count == 0)
        return true;
    if (!gate_judge_next(gate, error) || !gating_finish(&judged->gating, error))
        return false;
    outcome->gate = gate->failed ? GATE_FAILED : GATE_PASSED;
    return true;
}

void judged_sweep_close(struct judged_sweep *judged)
{
    gating_close(&judged->gating);
    free(judged->findings.items);
}

struct sweep_report judged_sweep_report(const struct outcome *outcome)
{
    const struct judged_sweep *const judged = outcome->record;
    struct gate_cases cases = judged_sweep_cases(outcome);
    char *const headline = outcome->gate == GATE_ABSENT ? NULL : gate_cases_outcome(&cases);
    gate_cases_free(&cases);
    const struct sweep_report report = sweep_report_of(judged->sweep, &judged->findings, headline);
    free(headline);
    return report;
}

bool judged_sweep_write(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    struct sweep_report report = judged_sweep_report(outcome);
    sweep_write_text(out, &report, outcome->arguments->value[OPTION_ALL] ? LIST_ALL : LIST_WORST);
    sweep_report_free(&report);
    if (outcome->gate != GATE_ABSENT) {
        fputc('\n', out);
        judged_sweep_log(out, outcome, GATE_BRIEF);
    }
    return true;
}

json_t *judged_sweep_document(const struct outcome *outcome)
{
    const struct judged_sweep *const judged = outcome->record;
    struct sweep_report report = judged_sweep_report(outcome);
    struct summary summary = sweep_report_summary(&report);
    const bool gated = outcome->gate != GATE_ABSENT;
    json_t *const document =
        document_json(gated ? gate_rows_json(&judged->gating.gate) : sweep_json(judged->sweep), &summary);
    if (gated)
        json_object_set_new(document, "gate", gate_json(&judged->gating.gate));
    summary_free(&summary);
    sweep_report_free(&report);
    return document;
}

void judged_sweep_log(FILE *out, const struct outcome *outcome, enum gate_detail detail)
{
    const struct judged_sweep *const judged = outcome->record;
    gate_print(out, &judged->gating.gate, detail);
}

struct gate_cases judged_sweep_cases(const struct outcome *outcome)
{
    const struct judged_sweep *const judged = outcome->record;
    return gate_cases_of(&judged->gating.gate);
}
