/* actprec merge: joins the parts that --shard wrote. */
#include "analysis/shard.h"
#include "cli/present.h"

bool command_merge(struct invocation *invocation, struct error *error)
{
    const struct words *const paths = &invocation->arguments->operands;
    if (paths->count == 0)
        return fail_input(error, "name the parts that --shard wrote: actprec merge 1.json 2.json");
    struct merger merger;
    bool ok = merger_open(paths->items[0], &merger, error);
    if (ok)
        present_prepare(invocation, &merger.sweep);
    ok = ok && merger_join(&merger, paths, error);
    if (ok)
        present_sweep(invocation, &merger.sweep);
    merger_close(&merger);
    return ok;
}
