/* actprec table: one CSV line for each input. They may be billions, so they are computed as they are written. */
#include "options/command.h"
#include "sweep/input_table.h"
#include "sweep/setup.h"

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    return setup_open(arguments, ONE_ROW, progress, outcome->record, &outcome->notes, error);
}

static void release(void *record)
{
    setup_close(record);
}

static bool write_csv(FILE *out, const struct outcome *outcome, struct error *error)
{
    const struct sweep_setup *const setup = outcome->record;
    return row_each_input(setup->sweep.specs, &setup->sweep.run, input_table_add, &(struct input_table){.out = out},
                          error);
}

const struct command table_command = {
    .name = "table",
    .summary = "print x, the computed and correct results, and the error for each input",
    .example = "actprec table --fn gelu --fmt e4m3 --range -4:-2",
    .record_size = sizeof(struct sweep_setup),
    .run = run,
    .free = release,
    .write = write_csv,
    .streams = true,
};
