/* actprec, with no command: the sweep, or one shard of it. */
#include "analysis/sweep/breakdown.h"
#include "command/gating.h"
#include "command/setup.h"
#include "shard/shard.h"

struct sweep_record {
    struct gating gating;
    struct sweep_setup setup;
    json_t *part; /* under --shard */
};

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    struct sweep_record *const record = outcome->record;
    struct sweep *const sweep = &record->setup.sweep;
    char *const *const value = arguments->value;
    if (value[SETTING_SHARD] && (value[OPTION_CSV] || value[OPTION_BY_RANGE]))
        return fail_input(error, "--shard writes JSON for merge; give --csv and --by-range to merge");
    if (!setup_open(arguments, ANY_ROWS, progress, &record->setup, &outcome->notes, error))
        return false;
    if (value[OPTION_BY_RANGE])
        breakdown_prepare(sweep, BREAKDOWN_EQUAL_PARTS);
    if (!gating_open_sweep(&record->gating, arguments, sweep, error))
        return false;
    if (value[SETTING_SHARD]) {
        record->part = shard_run(sweep, error);
        return record->part != NULL;
    }
    if (!sweep_run(sweep, error))
        return false;

    return gating_judge(&record->gating, outcome, error);
}

static void release(void *memory)
{
    struct sweep_record *const record = memory;
    json_decref(record->part);
    gating_close(&record->gating);
    setup_close(&record->setup);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    const struct sweep_record *const record = outcome->record;
    if (record->part)
        json_write(out, record->part);
    return record->part || gating_write(out, outcome, error);
}

static json_t *document(const struct outcome *outcome)
{
    const struct sweep_record *const record = outcome->record;
    return record->part ? json_incref(record->part) : gating_document(outcome);
}

const struct command sweep_command = {
    .name = "sweep",
    .summary = "run a function over every input of a format (the default command)",
    .example = "actprec --fmt bf16 --fn sqrelu",
    .record_size = sizeof(struct sweep_record),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
    .unfold = "by_range",
    .gate_log = gating_log,
    .gate_cases = gating_cases,
};
