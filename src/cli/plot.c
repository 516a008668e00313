/* actprec plot: a sweep as a picture. */
#include "output/plot/plot.h"
#include "analysis/plot/bins.h"
#include "analysis/plot/window.h"
#include "base/memory.h"
#include "base/names.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/study.h"

#include <math.h>
#include <stdlib.h>

enum kind { KIND_ERROR, KIND_FUNCTION, KIND_SATURATION, KIND_COUNT };

static const char *const kind_names[KIND_COUNT] = {"error", "function", "saturation"};
static const char *const headlines[KIND_COUNT] = {"error in units in the last place", "computed and exact results",
                                                  "the input scales at which each format works"};

static bool read_kind(const char *text, enum kind *kind, struct error *error)
{
    size_t index = KIND_ERROR;
    const bool known = !text || name_choose(text, "kind", kind_names, KIND_COUNT, &index, error);
    *kind = (enum kind)index;
    return known || fail_within(error, "--kind");
}

static bool check_row(const struct sweep *sweep, const struct row *row, enum kind kind, struct error *error)
{
    const char *const name = row->function->label;
    if (kind == KIND_FUNCTION && row->input_count > 1)
        return fail_input(error,
                          "--kind function draws curves, and %.200s has several inputs; %sleave --kind out for a map",
                          name, row->input_count == 2 ? "fix u with --up NUMBER or --up x, or " : "");
    if (row->samples)
        return fail_input(error,
                          "%.200s has too many inputs in %s to try them all, as a plot must; narrow them with --in%s",
                          name, row->inputs->format.name, row->input_count == 2 ? ", or fix u with --up" : " e4m3");
    if (kind == KIND_SATURATION && !row_has_window(sweep, row))
        return fail_input(error, "--kind saturation rescales --dist over the whole format; leave out %s",
                          sweep->ranged ? "--range" : "--data");
    return true;
}

/* Before the long run. */
static bool check_size(const struct subject *subject, enum kind kind, struct error *error)
{
    size_t panels = 0;
    for (struct group group = {0}; kind == KIND_ERROR && subject_next_group(subject, &group);)
        panels += group.lead->input_count > 1 ? group.count : 1;
    return panels <= MAX_PANELS ||
           fail_input(error, "the picture would have %zu panels, and %d is the most; name fewer functions or formats",
                      panels, MAX_PANELS);
}

static bool fill_chart(struct chart *chart, struct sweep *sweep, const struct subject *subject, enum kind kind,
                       struct error *error)
{
    if (kind == KIND_FUNCTION)
        return plot_function(chart, subject, error);
    for (size_t i = 0; kind == KIND_ERROR && i < sweep->row_count; i++)
        bins_prepare(sweep, &sweep->rows[i]);
    if (kind == KIND_ERROR) {
        if (!sweep_run(sweep, error))
            return false;
        plot_error(chart, subject);
        return true;
    }
    /* The arithmetic has no say in overflow, so one row of each group is enough. */
    for (struct group group = {0}; subject_next_group(subject, &group);)
        progress_expect(sweep->request.progress,
                        (uint64_t)pow((double)group.lead->inputs->count, group.lead->input_count));
    for (struct group group = {0}; subject_next_group(subject, &group);)
        if (!row_run(sweep, &sweep->rows[group.lead - sweep->rows], error))
            return false;
    plot_saturation(chart, subject);
    return true;
}

static bool draw(const struct invocation *invocation, struct sweep *sweep, enum kind kind, enum medium medium,
                 struct error *error)
{
    const struct subject subject = {sweep, sweep->functions.items, sweep->functions.count};
    for (size_t i = 0; i < sweep->row_count; i++)
        if (!check_row(sweep, &sweep->rows[i], kind, error))
            return false;
    if (!check_size(&subject, kind, error) || !chart_ready(medium, error))
        return false;
    char *const names = subject_names(&subject), *const title = string_printf("%s: %s", names, headlines[kind]);
    char *const command = arguments_command_line(invocation->arguments);
    struct chart chart = chart_new(title, command);
    bool ok = fill_chart(&chart, sweep, &subject, kind, error);
    progress_bar_stop();
    ok = ok && chart_draw(&chart, medium, invocation->out, error);
    chart_free(&chart);
    free(command);
    free(title);
    free(names);
    return ok;
}

bool command_plot(struct invocation *invocation, struct error *error)
{
    const struct arguments *const arguments = invocation->arguments;
    enum kind kind;
    enum medium medium;
    if (!read_kind(arguments->value[OPTION_KIND], &kind, error))
        return false;
    if (!chart_medium(arguments->value[OPTION_OUTPUT], &medium, error))
        return fail_within(error, "-o");
    struct study study;
    const bool ok = study_open(arguments, ANY_ROWS, invocation->progress, &study, error) &&
                    draw(invocation, &study.sweep, kind, medium, error);
    study_close(&study);
    return ok;
}
