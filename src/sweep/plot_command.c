/* actprec plot: a sweep as a picture. */
#include "base/memory.h"
#include "base/names.h"
#include "options/command.h"
#include "sweep/plot/plot.h"
#include "sweep/setup.h"

#include <stdlib.h>

static const char *const kind_names[PLOT_KINDS] = {"error", "function", "saturation"};

struct plot_record {
    struct sweep_setup setup;
    enum plot_kind kind;
    enum medium medium;
    /* One of these, by the kind. */
    struct plot_bins *bins;
    struct trace *traces;
    struct saturation saturation;
};

static bool read_kind(const char *text, enum plot_kind *kind, struct error *error)
{
    size_t index = PLOT_ERROR;
    const bool known = !text || name_choose(text, "kind", kind_names, PLOT_KINDS, &index, error);
    *kind = (enum plot_kind)index;
    return known || fail_within(error, "--kind");
}

static bool check_row(const struct sweep *sweep, const struct row_spec *spec, enum plot_kind kind, struct error *error)
{
    const char *const name = spec->function->label;
    if (kind == PLOT_FUNCTION && spec->input_count > 1)
        return fail_input(error,
                          "--kind function draws curves, and %.200s has several inputs; %sleave --kind out for a map",
                          name, spec->input_count == 2 ? "fix u with --up NUMBER or --up x, or " : "");
    if (spec->samples)
        return fail_input(error,
                          "%.200s has too many inputs in %s to try them all, as a plot must; narrow them with --in%s",
                          name, spec->inputs->format.name, spec->input_count == 2 ? ", or fix u with --up" : " e4m3");
    if (kind == PLOT_SATURATION && !row_has_window(sweep, spec))
        return fail_input(error, "--kind saturation rescales the inputs over the whole format; leave out --range");
    return true;
}

/* Before the long run. */
static bool check_size(const struct subject *subject, enum plot_kind kind, struct error *error)
{
    size_t panels = 0;
    for (struct group group = {0}; kind == PLOT_ERROR && subject_next_group(subject, &group);)
        panels += group.lead->spec->input_count > 1 ? group.count : 1;
    return panels <= MAX_PANELS ||
           fail_input(error, "the picture would have %zu panels, and %d is the most; name fewer functions or formats",
                      panels, MAX_PANELS);
}

/* The arithmetic has no say in overflow, so one row of each group is enough. */
static bool run_leads(struct sweep *sweep, struct error *error)
{
    const struct subject all = subject_of(sweep);
    for (struct group group = {0}; subject_next_group(&all, &group);)
        progress_expect(sweep->run.progress, row_work(group.lead->spec));
    for (struct group group = {0}; subject_next_group(&all, &group);)
        if (!sweep_run_row(sweep, (size_t)(group.lead - sweep->rows), error))
            return false;
    return true;
}

static bool measure(struct plot_record *record, struct error *error)
{
    struct sweep *const sweep = &record->setup.sweep;
    if (record->kind == PLOT_FUNCTION) {
        record->traces = allocate(sweep->row_count, sizeof *record->traces);
        return sweep_trace(sweep, record->traces, error);
    }
    if (record->kind == PLOT_ERROR) {
        bins_prepare(sweep);
        if (!sweep_run(sweep, error))
            return false;
        record->bins = bins_of(sweep);
        return true;
    }
    if (!run_leads(sweep, error))
        return false;
    const struct subject all = subject_of(sweep);
    record->saturation = saturation_of(&all);
    return true;
}

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    struct plot_record *const record = outcome->record;
    const struct sweep *const sweep = &record->setup.sweep;
    if (!read_kind(arguments->value[OPTION_KIND], &record->kind, error))
        return false;
    if (!chart_medium(arguments->value[OPTION_OUTPUT], &record->medium, error))
        return fail_within(error, "-o");
    if (!setup_open(arguments, record->kind == PLOT_SATURATION ? RESCALED_ROWS : ANY_ROWS, progress, &record->setup,
                    &outcome->notes, error))
        return false;
    for (size_t i = 0; i < sweep->row_count; i++)
        if (!check_row(sweep, &sweep->specs[i], record->kind, error))
            return false;
    const struct subject all = subject_of(sweep);
    return check_size(&all, record->kind, error) && chart_ready(record->medium, error) && measure(record, error);
}

static void release(void *memory)
{
    struct plot_record *const record = memory;
    bins_free(&record->setup.sweep, record->bins);
    free(record->traces);
    saturation_free(&record->saturation);
    setup_close(&record->setup);
}

static struct chart draw(const struct outcome *outcome, const char *command_line)
{
    const struct plot_record *const record = outcome->record;
    const struct subject all = subject_of(&record->setup.sweep);
    struct chart chart = plot_chart(&all, record->kind, command_line);
    if (record->kind == PLOT_FUNCTION)
        plot_function(&chart, &all, record->traces);
    else if (record->kind == PLOT_ERROR)
        plot_error(&chart, &all, record->bins);
    else
        plot_saturation(&chart, &all, &record->saturation);

    return chart;
}

static bool write_picture(FILE *out, const struct outcome *outcome, struct error *error)
{
    const struct plot_record *const record = outcome->record;
    char *const command_line = arguments_command_line(outcome->arguments);
    struct chart chart = draw(outcome, command_line);
    const bool ok = chart_draw(&chart, record->medium, out, error);
    chart_free(&chart);
    free(command_line);
    return ok;
}

const struct command plot_command = {
    .name = "plot",
    .summary = "draw a sweep with gnuplot, to a .png, .svg, .pdf or .gp file or the terminal",
    .example = "actprec plot --fn sqrelu --kind saturation -o sqrelu.png",
    .record_size = sizeof(struct plot_record),
    .run = run,
    .free = release,
    .write = write_picture,
    .chart = draw,
};
