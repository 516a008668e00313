/* actprec merge: joins the parts that --shard wrote. */
#include "sweep/breakdown.h"
#include "sweep/fields.h"
#include "sweep/judged_sweep.h"
#include "sweep/shards/merge.h"

struct merge_record {
    struct judged_sweep judged;
    struct merger merger;
};

static bool run(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    struct merge_record *const record = job->record;
    struct sweep *const sweep = &record->merger.sweep;
    if (arguments->operands.count == 0)
        return fail_input(error, "name the parts that --shard wrote: actprec merge 1.json 2.json");
    return merger_open(&arguments->operands, &record->merger, error) &&
           judged_sweep_open(&record->judged, job, sweep, error) && merger_join(&record->merger, error) &&
           judged_sweep_report(&record->judged, job, error);
}

static void release(void *memory)
{
    struct merge_record *const record = memory;
    judged_sweep_close(&record->judged);
    merger_close(&record->merger);
}

const struct command merge_command = {
    .id = COMMAND_MERGE,
    .name = "merge",
    .operands = "FILE...",
    .summary = "join the parts that --shard wrote into the rows of the whole sweep",
    .examples = "actprec merge 1.json 2.json --max-ulp 2",
    .record_size = sizeof(struct merge_record),
    .run = run,
    .free = release,
};
