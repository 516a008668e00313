/* actprec merge: joins the parts that --shard wrote. */
#include "cli/gating.h"
#include "cli/present.h"
#include "shard/shard.h"

bool command_merge(struct invocation *invocation, struct error *error)
{
    const struct words *const paths = &invocation->arguments->operands;
    if (paths->count == 0)
        return fail_input(error, "name the parts that --shard wrote: actprec merge 1.json 2.json");
    struct merger merger;
    struct gating gating = {0};
    bool ok = merger_open(paths, &merger, error);
    if (ok)
        present_prepare(invocation, &merger.sweep);
    ok = ok && gating_open_sweep(&gating, invocation->arguments, &merger.sweep, error) && merger_join(&merger, error) &&
         gating_present(&gating, invocation, &merger.sweep, error);
    gating_close(&gating);
    merger_close(&merger);
    return ok;
}
