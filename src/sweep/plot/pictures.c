#include "sweep/plot/pictures.h"

#include "base/memory.h"
#include "base/names.h"
#include "sweep/engine/run.h"
#include "sweep/setup.h"
#include "sweep/window.h"

#include <stdlib.h>

static const char *const kind_names[PLOT_KINDS] = {"error", "function", "saturation"};

static bool draws_one(const struct job *job)
{
    return job->arguments->value[OPTION_PLOT] || job->form == FORM_PICTURE;
}

bool read_plot_kind(const struct job *job, enum plot_kind *kind, struct error *error)
{
    const char *const text = job->arguments->value[OPTION_KIND];
    size_t index = PLOT_ERROR;
    if (text && !draws_one(job))
        return fail_input(error, "--kind '%.200s' chooses a picture; name its file with --plot", text);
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
    if (kind == PLOT_SATURATION && sweep->ranged)
        return fail_input(error, "--kind saturation rescales the inputs over the whole format; leave out --range");
    return true;
}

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

bool pictures_prepare(struct sweep_pictures *pictures, const struct job *job, struct sweep *sweep, bool may_cut,
                      struct error *error)
{
    if (!read_plot_kind(job, &pictures->kind, error))
        return false;
    for (size_t i = 0; draws_one(job) && i < sweep->row_count; i++)
        if (!check_row(sweep, &sweep->specs[i], pictures->kind, error))
            return false;
    if (pictures->kind == PLOT_FUNCTION && sweep_kernel(sweep) && !sweep_kernel(sweep)->fetch)
        return fail_input(error,
                          "--kind function runs the kernel, and the parts hold only its figures; use 'actprec plot'");
    const struct subject all = subject_of(sweep);
    if ((draws_one(job) && !check_size(&all, pictures->kind, error)) ||
        (job->form == FORM_HTML && !chart_ready(MEDIUM_SVG, error)))
        return false;
    /* Bins change the order of a row's sums, and so the last bits of figures that scripts and baselines compare. */
    pictures->binned = job_shows_pictures(job) && may_cut && !job_writes_data(job) && !sweep->details->bands;
    if (pictures->binned)
        bins_prepare(sweep);
    for (size_t i = 0; job_shows_pictures(job) && i < sweep->row_count; i++)
        sweep->details[i].bands = true;
    return true;
}

static struct chart error_chart(const struct subject *subject, const struct plot_bins *bins)
{
    struct chart chart = plot_chart(subject, PLOT_ERROR);
    plot_error(&chart, subject, bins);
    return chart;
}

static struct chart saturation_chart(const struct subject *subject)
{
    struct chart chart = plot_chart(subject, PLOT_SATURATION);
    struct saturation saturation = saturation_of(subject);
    plot_saturation(&chart, subject, &saturation);
    saturation_free(&saturation);
    return chart;
}

static bool add_function_picture(struct report *report, const struct sweep *sweep, struct error *error)
{
    const struct subject all = subject_of(sweep);
    struct trace *const traces = allocate(sweep->row_count, sizeof *traces);
    const bool ok = sweep_trace(sweep, traces, error);
    if (ok) {
        struct chart chart = plot_chart(&all, PLOT_FUNCTION);
        plot_function(&chart, &all, traces);
        report_picture(report, kind_names[PLOT_FUNCTION], chart);
    }
    free(traces);
    return ok;
}

/* To be rescaled, data must weigh every input of a format, which takes a sweep of its own. */
static bool add_saturation_picture(struct job *job, struct sweep *sweep, struct error *error)
{
    struct sweep_setup rescaled = {0};
    struct words repeated_notes = {0};
    bool ok = true;
    if (sweep->request.histogram) {
        ok = setup_open(job->arguments, RESCALED_ROWS, job->progress, &rescaled, &repeated_notes, error);
        sweep = &rescaled.sweep;
    }
    if (ok && (sweep == &rescaled.sweep || job->form == FORM_PICTURE))
        ok = run_leads(sweep, error);
    const struct subject all = subject_of(sweep);
    if (ok)
        report_picture(&job->report, kind_names[PLOT_SATURATION], saturation_chart(&all));
    words_free(&repeated_notes);
    setup_close(&rescaled);
    return ok;
}

bool pictures_add(struct sweep_pictures *pictures, struct job *job, struct sweep *sweep, struct error *error)
{
    const struct subject all = subject_of(sweep);
    if (!job_shows_pictures(job))
        return true;
    if (pictures->kind == PLOT_FUNCTION && !add_function_picture(&job->report, sweep, error))
        return false;
    if (pictures->kind == PLOT_SATURATION && !add_saturation_picture(job, sweep, error))
        return false;
    if (job->form == FORM_PICTURE && (pictures->kind != PLOT_ERROR || !sweep_run(sweep, error)))
        return pictures->kind != PLOT_ERROR;
    pictures->bins = pictures->binned ? bins_of(sweep) : bins_measure(sweep);
    bins_zoom(sweep, pictures->bins);
    report_picture(&job->report, kind_names[PLOT_ERROR], error_chart(&all, pictures->bins));
    if (job->form == FORM_VIEWS && pictures->kind != PLOT_SATURATION)
        report_picture(&job->report, kind_names[PLOT_SATURATION], saturation_chart(&all));
    return true;
}

void pictures_free(struct sweep_pictures *pictures, const struct sweep *sweep)
{
    bins_free(sweep, pictures->bins);
}

void add_charts(struct report *report, const struct subject *subject, const struct plot_bins *bins)
{
    bool sampled = false;
    for (struct group group = {0}; subject_next_group(subject, &group);)
        sampled |= group.lead->spec->samples > 0;
    if (sampled)
        report_paragraph(report, TONE_FAINT, NULL,
                         "Formats whose inputs are too many to try are sampled, and have no plots.");
    report_chart(report, saturation_chart(subject));
    report_chart(report, error_chart(subject, bins));
}
