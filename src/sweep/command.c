/* actprec, with no command: the sweep, or one shard of it. */
#include "sweep/breakdown.h"
#include "sweep/fields.h"
#include "sweep/html/html.h"
#include "sweep/judged_sweep.h"
#include "sweep/plot/plot.h"
#include "sweep/setup.h"
#include "sweep/shards/part.h"

struct sweep_record {
    struct judged_sweep judged;
    struct sweep_setup setup;
    json_t *part;           /* under --shard */
    struct plot_bins *bins; /* these two under --views */
    struct saturation saturation;
};

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    struct sweep_record *const record = outcome->record;
    struct sweep *const sweep = &record->setup.sweep;
    char *const *const value = arguments->value;
    if (value[SETTING_SHARD] && (value[OPTION_CSV] || value[OPTION_BY_RANGE] || value[OPTION_VIEWS]))
        return fail_input(error, "--shard writes JSON for merge; give --csv, --views and --by-range to merge");
    if (!setup_open(arguments, ANY_ROWS, progress, &record->setup, &outcome->notes, error))
        return false;
    if (value[OPTION_BY_RANGE])
        breakdown_prepare(sweep, BREAKDOWN_EQUAL_PARTS);
    if (!judged_sweep_open(&record->judged, arguments, sweep, error))
        return false;
    if (value[SETTING_SHARD]) {
        record->part = shard_run(sweep, error);
        return record->part != NULL;
    }
    for (size_t i = 0; value[OPTION_VIEWS] && i < sweep->row_count; i++)
        sweep->details[i].bands = true;
    if (!sweep_run(sweep, error))
        return false;
    if (value[OPTION_VIEWS]) {
        const struct subject all = subject_of(sweep);
        record->bins = bins_measure(sweep);
        record->saturation = saturation_of(&all);
    }

    return judged_sweep_finish(outcome, error);
}

static void release(void *memory)
{
    struct sweep_record *const record = memory;
    json_decref(record->part);
    bins_free(&record->setup.sweep, record->bins);
    saturation_free(&record->saturation);
    judged_sweep_close(&record->judged);
    setup_close(&record->setup);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    const struct sweep_record *const record = outcome->record;
    if (record->part)
        json_write(out, record->part);
    return record->part || judged_sweep_write(out, outcome, error);
}

static json_t *document(const struct outcome *outcome)
{
    const struct sweep_record *const record = outcome->record;
    return record->part ? json_incref(record->part) : judged_sweep_document(outcome);
}

static void add_views(const struct outcome *outcome, json_t *views)
{
    const struct sweep_record *const record = outcome->record;
    const struct subject all = subject_of(&record->setup.sweep);
    struct chart errors = plot_chart(&all, PLOT_ERROR, NULL), windows = plot_chart(&all, PLOT_SATURATION, NULL);
    plot_error(&errors, &all, record->bins);
    plot_saturation(&windows, &all, &record->saturation);
    json_t *const error_plot = chart_view(errors);
    json_object_set(views, "chart", error_plot);
    json_object_set_new(views, "charts",
                        json_pack("{s:o, s:o}", "error", error_plot, "saturation", chart_view(windows)));

    struct sweep_report report = judged_sweep_report(outcome);

    struct text_stream page;
    struct error ignored; /* only plots can fail */
    html_write(text_stream_open(&page), &report, NULL, NULL, &ignored);
    json_object_set_new(views, "html", json_taken(text_stream_close(&page)));

    sweep_report_free(&report);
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
    .add_views = add_views,
    .csv = {"by_range", ADDED_SWEEP_FIELDS},
    .gate_log = judged_sweep_log,
    .gate_cases = judged_sweep_cases,
};
