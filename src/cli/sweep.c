/* actprec, with no command: the sweep. */
#include "cli/present.h"
#include "cli/study.h"

bool command_sweep(struct invocation *invocation, struct error *error)
{
    char *const *const value = invocation->arguments->value;
    if (value[SETTING_SHARD] && (value[OPTION_CSV] || value[OPTION_BY_RANGE]))
        return fail_input(error, "--shard writes JSON for merge; give --csv and --by-range to merge");
    struct study study;
    bool ok = study_open(invocation->arguments, ANY_ROWS, invocation->progress, &study, error);
    if (ok)
        present_prepare(invocation, &study.sweep);
    ok = ok && sweep_run(&study.sweep, error);
    if (ok)
        present_sweep(invocation, &study.sweep);
    study_close(&study);
    return ok;
}
