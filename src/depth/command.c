/* actprec depth: a signal through wide layers. */
#include "options/command.h"
#include "depth/report.h"
#include "report/report.h"

static bool run(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    char *const *const value = arguments->value;
    struct depth_request request = {.sweep.progress = job->progress,
                                    .layers = value[OPTION_LAYERS],
                                    .gain = value[OPTION_GAIN],
                                    .bias = value[OPTION_BIAS],
                                    .fan_in = value[OPTION_FAN_IN],
                                    .samples = value[OPTION_SAMPLES]};
    arguments_lend(arguments, request.sweep.text);
    if (!depth_run(&request, job->record, error))
        return false;
    depth_report(&job->report, job->record);
    report_rows(&job->report, depth_rows(job->record));
    job->report.unfold = "layers";
    if (job_shows_pictures(job))
        report_picture(&job->report, "depth", depth_chart(job->record));
    return true;
}

static void release(void *record)
{
    depth_free(record);
}

const struct command depth_command = {
    .id = COMMAND_DEPTH,
    .name = "depth",
    .summary = "follow a signal through wide layers at initialisation",
    .examples = "actprec depth --fn sqrelu --fmt fp16 --layers 6 --gain 2",
    .record_size = sizeof(struct depth),
    .run = run,
    .free = release,
};
