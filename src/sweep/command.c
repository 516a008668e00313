/* actprec with no command: the sweep, or one shard of it. plot and report are names for two of its forms. */
#include "base/names.h"
#include "sweep/judged_sweep.h"
#include "sweep/setup.h"
#include "sweep/shards/part.h"

struct sweep_record {
    struct arguments arguments; /* with any default functions; it borrows its texts */
    struct sweep_setup setup;
    struct judged_sweep judged;
    json_t *part; /* under --shard */
};

static bool write_part(FILE *out, const void *memory, struct error *error)
{
    (void)error;
    const struct sweep_record *const record = memory;
    json_write(out, record->part);
    return true;
}

/* A shard takes no gate, but must count reversals if merge is to judge them. */
static bool check_shard(const struct job *job, bool counts_reversals, struct error *error)
{
    char *const *const value = job->arguments->value;
    if ((job->form != FORM_TEXT && job->form != FORM_JSON) || value[OPTION_BY_RANGE] || value[OPTION_PLOT])
        return fail_input(error, "--shard writes JSON for merge; ask merge for --csv, --by-range, --plot or a page");
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (value[option] && (option_has(option, SETS_GATE) || option == OPTION_JUNIT) &&
            !(option == OPTION_FAIL_ON && counts_reversals))
            return fail_input(
                error, "--%s: one --shard cannot be judged alone; give the gate options to 'actprec merge'%s",
                option_table[option].name, option == OPTION_FAIL_ON ? ", and to a shard only --fail-on reversal" : "");
    return true;
}

static bool run_shard(struct job *job, struct error *error)
{
    struct sweep_record *const record = job->record;
    const char *const fail_on = job->arguments->value[OPTION_FAIL_ON];
    const bool counts_reversals = fail_on && names_equal(fail_on, flaw_names[FLAW_REVERSAL]);
    if (!check_shard(job, counts_reversals, error) ||
        !setup_open(job->arguments, ANY_ROWS, job->progress, &record->setup, &job->report.notes, error))
        return false;
    record->setup.sweep.run.reversals = counts_reversals;
    job->report.stream = write_part;
    record->part = shard_run(&record->setup.sweep, error);
    return record->part != NULL;
}

static bool run(struct job *job, struct error *error)
{
    static char rivals[] = "sqrelu,relu,gelu,gelu_tanh,silu";
    struct sweep_record *const record = job->record;
    struct sweep *const sweep = &record->setup.sweep;
    char **const value = record->arguments.value;
    record->arguments = *job->arguments;
    if (value[OPTION_SHARD])
        return run_shard(job, error);
    if (job->arguments->command->id == COMMAND_REPORT && !value[OPTION_FN] && !value[OPTION_DEF] &&
        !value[OPTION_IMPL] && !value[OPTION_SOURCE])
        value[OPTION_FN] = rivals;
    enum plot_kind kind;
    if (!read_plot_kind(job, &kind, error))
        return false;
    const enum row_limit rows = job->form == FORM_PICTURE && kind == PLOT_SATURATION ? RESCALED_ROWS : ANY_ROWS;
    if (!setup_open(&record->arguments, rows, job->progress, &record->setup, &job->report.notes, error) ||
        !judged_sweep_open(&record->judged, job, sweep, error))
        return false;
    if (job->form == FORM_PICTURE)
        return pictures_add(&record->judged.pictures, job, sweep, error);
    return sweep_run(sweep, error) && judged_sweep_report(&record->judged, job, error);
}

static void release(void *memory)
{
    struct sweep_record *const record = memory;
    json_decref(record->part);
    judged_sweep_close(&record->judged);
    setup_close(&record->setup);
}

const struct command sweep_command = {
    .id = COMMAND_SWEEP,
    .name = "sweep",
    .summary = "run a function over every input of a format (the default command)",
    .examples = "actprec --fmt bf16 --fn sqrelu\n"
                "actprec --fn softplus --fmt fp16 --compute eager --impl 'torch.log(1 + torch.exp(x))'\n"
                "actprec --fn sqrelu --fmt e4m3 --dist normal:0,8 --fail-on overflow:1e-6\n"
                "actprec --fn all -o activations.html",
    .record_size = sizeof(struct sweep_record),
    .run = run,
    .free = release,
};

const struct command plot_command = {
    .id = COMMAND_PLOT,
    .name = "plot",
    .summary = "draw a sweep with gnuplot, to a .png, .svg, .pdf or .gp file or the terminal",
    .examples = "actprec plot --fn sqrelu --kind saturation -o sqrelu.png",
    .form = FORM_PICTURE,
    .record_size = sizeof(struct sweep_record),
    .run = run,
    .free = release,
};

const struct command report_command = {
    .id = COMMAND_REPORT,
    .name = "report",
    .summary = "write a sweep as one self-contained HTML page",
    .examples = "actprec report --fn sqrelu,gelu --fmt fp8 -o report.html",
    .form = FORM_HTML,
    .not_for_terminals = "the page is HTML; name a file for it, as in -o report.html",
    .record_size = sizeof(struct sweep_record),
    .run = run,
    .free = release,
};
