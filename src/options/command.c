#include "options/command.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/outfile.h"
#include "options/outputs.h"
#include "report/write/writers.h"

#include <stdlib.h>
#include <string.h>

static enum form form_of(const struct arguments *arguments)
{
    char *const *const value = arguments->value;
    const char *const ending = value[OPTION_OUTPUT] ? strrchr(value[OPTION_OUTPUT], '.') : NULL;
    if (value[OPTION_CSV])
        return FORM_CSV;
    if (value[OPTION_VIEWS])
        return FORM_VIEWS;
    if (value[OPTION_JSON])
        return FORM_JSON;
    if (arguments->command->form == FORM_PICTURE)
        return FORM_PICTURE;
    return ending && name_in_list(ending, ".html .htm") ? FORM_HTML : arguments->command->form;
}

bool job_run(const struct arguments *arguments, struct progress *progress, struct job *job, struct error *error)
{
    *job =
        (struct job){arguments,
                     progress,
                     form_of(arguments),
                     allocate(1, arguments->command->record_size),
                     {.command = arguments_command_line(arguments), .lists_all = arguments->value[OPTION_ALL] != NULL}};
    return outputs_check(job, error) && arguments->command->run(job, error);
}

static bool draw_picture(FILE *out, const struct report *report, const char *path, struct error *error)
{
    enum medium medium;
    if (report->picture_count == 0)
        return fail_input(error, "this report has no picture");
    struct chart chart = report->pictures->chart;
    chart.footer = report->command;
    return chart_medium(path, &medium, error) && chart_draw(&chart, medium, out, error);
}

static bool save(const struct job *job, enum option option, struct error *error)
{
    const char *const path = job->arguments->value[option];
    struct outfile file = {0};
    if (!path)
        return true;
    bool ok = outfile_open(&file, path, error);
    if (ok && option == OPTION_JUNIT)
        write_junit(file.stream, &job->report.gate);
    else if (ok)
        ok = draw_picture(file.stream, &job->report, path, error);
    ok = ok && outfile_commit(&file, error);
    outfile_discard(&file);
    return ok;
}

bool job_write(const struct job *job, FILE *out, struct error *error)
{
    const struct report *const report = &job->report;
    if (report->stream)
        return report->stream(out, job->record, error);
    if (!save(job, OPTION_PLOT, error) || !save(job, OPTION_JUNIT, error))
        return false;
    switch (job->form) {
    case FORM_TEXT:
        write_text(out, report);
        break;
    case FORM_JSON:
        write_json(out, report, NULL);
        break;
    case FORM_VIEWS:
        write_views(out, report);
        break;
    case FORM_CSV:
        write_csv(out, report);
        break;
    case FORM_HTML:
        return write_html(out, report, WITH_PICTURES, error);
    case FORM_PICTURE:
        return draw_picture(out, report, job->arguments->value[OPTION_OUTPUT], error);
    }
    return true;
}

void job_free(struct job *job)
{
    report_free(&job->report);
    if (job->record && job->arguments->command->free)
        job->arguments->command->free(job->record);
    free(job->record);
    *job = (struct job){0};
}
