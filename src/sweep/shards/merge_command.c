/* actprec merge: joins the parts that --shard wrote. */
#include "sweep/breakdown.h"
#include "sweep/fields.h"
#include "sweep/judged_sweep.h"
#include "sweep/shards/merge.h"

struct merge_record {
    struct judged_sweep judged;
    struct merger merger;
};

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    (void)progress;
    struct merge_record *const record = outcome->record;
    struct sweep *const sweep = &record->merger.sweep;
    if (arguments->operands.count == 0)
        return fail_input(error, "name the parts that --shard wrote: actprec merge 1.json 2.json");
    if (!merger_open(&arguments->operands, &record->merger, error))
        return false;
    if (arguments->value[OPTION_BY_RANGE]) /* parts cannot be cut again */
        breakdown_prepare(sweep, BREAKDOWN_BINADES);
    if (!judged_sweep_open(&record->judged, arguments, sweep, error) || !merger_join(&record->merger, error))
        return false;

    return judged_sweep_finish(outcome, error);
}

static void release(void *memory)
{
    struct merge_record *const record = memory;
    judged_sweep_close(&record->judged);
    merger_close(&record->merger);
}

const struct command merge_command = {
    .name = "merge",
    .operands = "FILE...",
    .summary = "join the parts that --shard wrote into the rows of the whole sweep",
    .example = "actprec merge 1.json 2.json --max-ulp 2",
    .record_size = sizeof(struct merge_record),
    .run = run,
    .free = release,
    .write = judged_sweep_write,
    .document = judged_sweep_document,
    .csv = {"by_range", ADDED_SWEEP_FIELDS},
    .gate_log = judged_sweep_log,
    .gate_cases = judged_sweep_cases,
};
