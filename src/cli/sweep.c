/* actprec, with no command: the sweep. */
#include "analysis/breakdown.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/study.h"
#include "output/sweep_json.h"

bool command_sweep(struct invocation *invocation, struct error *error)
{
    const bool by_range = invocation->arguments->value[OPTION_BY_RANGE] != NULL;
    struct study study;
    bool ok = study_open(invocation->arguments, ANY_ROWS, invocation->progress, &study, error);
    for (size_t i = 0; ok && by_range && i < study.sweep.row_count; i++)
        breakdown_prepare(&study.sweep, &study.sweep.rows[i]);
    ok = ok && sweep_run(&study.sweep, error);
    progress_bar_stop();
    if (ok)
        write_data(invocation, sweep_json(&study.sweep, by_range), by_range ? "by_range" : NULL);
    study_close(&study);
    return ok;
}
