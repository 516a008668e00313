#include "sweep/judged_sweep.h"

#include "sweep/breakdown.h"
#include "sweep/fields.h"
#include "sweep/gate/words.h"
#include "sweep/remarks.h"
#include "sweep/words/report.h"

#include <stdlib.h>

bool judged_sweep_open(struct judged_sweep *judged, const struct job *job, struct sweep *sweep, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    const bool may_cut = arguments->command->id != COMMAND_MERGE;
    judged->sweep = sweep;
    if (arguments->value[OPTION_BY_RANGE])
        breakdown_prepare(sweep, may_cut ? BREAKDOWN_EQUAL_PARTS : BREAKDOWN_BINADES);
    if (arguments_first(arguments, SETS_GATE) != OPTION_COUNT &&
        !(gate_add_check(&judged->gate, arguments, (struct check){.sweep = sweep}, error) &&
          gate_use_baseline(&judged->gate, arguments, arguments->value[OPTION_BASELINE], error)))
        return false;
    return pictures_prepare(&judged->pictures, job, sweep, may_cut, error);
}

bool judged_sweep_report(struct judged_sweep *judged, struct job *job, struct error *error)
{
    struct report *const report = &job->report;
    if (!pictures_add(&judged->pictures, job, judged->sweep, error))
        return false;
    if (judged->gate.check_count) {
        gate_judge_next(&judged->gate);
        if (!gate_finish(&judged->gate, false, error))
            return false;
        gate_report_rows(&judged->gate, report);
        gate_report_rest(&judged->gate, report);
        report_verdict(report);
    } else {
        report_rows(report, sweep_rows(judged->sweep));
    }
    report->unfold = "by_range";
    sweep_remark_on_kernel(judged->sweep);
    const struct row_findings findings = findings_of(judged->sweep);
    sweep_advise(judged->sweep, &findings);
    sweep_report(report, judged->sweep, &findings, job->form == FORM_HTML ? judged->pictures.bins : NULL);
    free(findings.items);
    return true;
}

void judged_sweep_close(struct judged_sweep *judged)
{
    pictures_free(&judged->pictures, judged->sweep);
    sweep_gate_free(&judged->gate);
}
