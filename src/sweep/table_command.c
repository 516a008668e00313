/* actprec table: a line for each input. They may be billions, so the CSV is computed as it is written. */
#include "options/command.h"
#include "sweep/engine/each_input.h"
#include "sweep/setup.h"

enum { MOST_INPUTS_ON_PAGE = 1 << 16, COLUMNS = 4 };

static const char headings[] = "x,computed,correct,ulp";

static void spell(const struct input_result *result, struct digits cells[COLUMNS])
{
    const struct classification *const classified = &result->classified;
    /* Errors are good to 1e-6 ULP, and digits far below that would be noise. */
    const double ulps = classified->ulps < 1e6 ? rint(classified->ulps * 1e7) / 1e7 : classified->ulps;
    cells[0] = digits_exact(result->x);
    cells[1] = digits_exact(result->y);
    cells[2] = digits_exact(classified->correct);
    cells[3] = classified->measured ? digits_exact(ulps) : (struct digits){""};
}

struct csv_lines {
    FILE *out;
    bool has_heading; /* it is held back until there is a result, so that an error leaves no output */
};

static bool write_line(void *context, const struct input_result *result)
{
    struct csv_lines *const lines = context;
    struct digits cells[COLUMNS];
    spell(result, cells);
    if (!lines->has_heading)
        fprintf(lines->out, "%s\n", headings);
    lines->has_heading = true;
    fprintf(lines->out, "%s,%s,%s,%s\n", cells[0].text, cells[1].text, cells[2].text, cells[3].text);
    return !ferror(lines->out);
}

static bool write_lines(FILE *out, const void *record, struct error *error)
{
    const struct sweep_setup *const setup = record;
    return row_each_input(setup->sweep.specs, &setup->sweep.run, write_line, &(struct csv_lines){.out = out}, error);
}

static bool add_line(void *table, const struct input_result *result)
{
    struct digits cells[COLUMNS];
    spell(result, cells);
    table_end_row(table);
    for (size_t i = 0; i < COLUMNS; i++)
        table_cell(table, result->classified.misrounded ? TONE_WARNING : TONE_PLAIN, "%s", cells[i].text);
    return true;
}

static bool run(struct job *job, struct error *error)
{
    struct sweep_setup *const setup = job->record;
    if (!setup_open(job->arguments, ONE_ROW, job->progress, setup, &job->report.notes, error))
        return false;
    if (job->form != FORM_HTML) {
        job->report.stream = write_lines;
        return true;
    }
    if (span_length(setup->sweep.specs->span) > MOST_INPUTS_ON_PAGE)
        return fail_input(error, "a page holds at most %d inputs; narrow --range, or write CSV", MOST_INPUTS_ON_PAGE);
    struct table *const table = report_table(&job->report, "r", 0);
    table_headings(table, headings);
    return row_each_input(setup->sweep.specs, &setup->sweep.run, add_line, table, error);
}

static void release(void *record)
{
    setup_close(record);
}

const struct command table_command = {
    .id = COMMAND_TABLE,
    .name = "table",
    .summary = "print x, the computed and correct results, and the error for each input",
    .examples = "actprec table --fn gelu --fmt e4m3 --range -4:-2",
    .record_size = sizeof(struct sweep_setup),
    .run = run,
    .free = release,
};
