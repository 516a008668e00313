/* Runs a sweep's rows, one after another. */
#include "sweep/sweep.h"

#include "numerics/expr/types.h"
#include "sweep/conclude.h"

#include <math.h>
#include <stdlib.h>

void sweep_announce(const struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->row_count; i++) {
        progress_expect(sweep->run.progress,
                        row_work(&sweep->specs[i]) / (sweep->run.shard ? sweep->run.shard_count : 1));
    }
}

bool sweep_run_row(struct sweep *sweep, size_t index, struct error *error)
{
    struct segments segments = {0};
    const bool ok = row_run(&sweep->specs[index], &sweep->details[index], &sweep->run, &segments, error);
    if (ok)
        sweep_conclude_row(sweep, index, &segments);
    segments_free(&segments);
    return ok;
}

bool sweep_run(struct sweep *sweep, struct error *error)
{
    for (size_t i = 0; i < sweep->inputs_count; i++)
        inputs_load(sweep->inputs[i]);
    sweep_announce(sweep);
    for (size_t i = 0; i < sweep->row_count; i++)
        if (!sweep_run_row(sweep, i, error))
            return false;
    return true;
}

bool sweep_reaches(const struct sweep *sweep, double special)
{
    return isnan(special) ? isinf(sweep->lo) && isinf(sweep->hi) : special == sweep->lo || special == sweep->hi;
}

bool misses_limit(const struct sweep *sweep, const struct row *row, const struct special *special)
{
    return sweep_reaches(sweep, special->x) && special->has_y && special->has_limit && !special_is_limit(row, special);
}

void sweep_shrink(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->inputs_count; i++)
        inputs_unload(sweep->inputs[i]);
    piece_caches_release(sweep->run.caches);
    for (size_t i = 0; i < sweep->row_count; i++) {
        free(sweep->rows[i].bands.items);
        sweep->rows[i].bands = (struct bands){0};
    }
}
