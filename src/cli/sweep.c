/* actprec, with no command: the sweep. */
#include "cli/gating.h"
#include "cli/present.h"
#include "cli/progress_bar.h"
#include "cli/study.h"
#include "shard/shard.h"

static bool write_part(const struct invocation *invocation, struct sweep *sweep, struct error *error)
{
    json_t *const part = shard_run(sweep, error);
    if (!part)
        return false;
    progress_bar_stop();
    json_write(invocation->out, part);
    json_decref(part);
    return true;
}

bool command_sweep(struct invocation *invocation, struct error *error)
{
    char *const *const value = invocation->arguments->value;
    if (value[SETTING_SHARD] && (value[OPTION_CSV] || value[OPTION_BY_RANGE]))
        return fail_input(error, "--shard writes JSON for merge; give --csv and --by-range to merge");
    struct study study;
    struct gating gating = {0};
    bool ok = study_open(invocation->arguments, ANY_ROWS, invocation->progress, &study, error);
    if (ok)
        present_prepare(invocation, &study.sweep);
    ok = ok && gating_open_sweep(&gating, invocation->arguments, &study.sweep, error);
    if (ok && value[SETTING_SHARD])
        ok = write_part(invocation, &study.sweep, error);
    else if (ok)
        ok = sweep_run(&study.sweep, error) && gating_present(&gating, invocation, &study.sweep, error);
    gating_close(&gating);
    study_close(&study);
    return ok;
}
