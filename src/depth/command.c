/* actprec depth: a signal through wide layers. */
#include "options/command.h"
#include "depth/report.h"
#include "report/findings.h"

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    char *const *const value = arguments->value;
    struct depth_request request = {.sweep.progress = progress,
                                    .layers = value[OPTION_LAYERS],
                                    .gain = value[OPTION_GAIN],
                                    .bias = value[OPTION_BIAS],
                                    .fan_in = value[OPTION_FAN_IN],
                                    .samples = value[SETTING_SAMPLES]};
    arguments_settings(arguments, request.sweep.text);
    return depth_run(&request, outcome->record, error);
}

static void release(void *record)
{
    depth_free(record);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    depth_print(out, outcome->record);
    return true;
}

static json_t *document(const struct outcome *outcome)
{
    struct summary summary = depth_summary(outcome->record);
    json_t *const whole = document_json(depth_json(outcome->record), &summary);
    summary_free(&summary);
    return whole;
}

static struct chart draw(const struct outcome *outcome, const char *command_line)
{
    return depth_chart(outcome->record, command_line);
}

const struct command depth_command = {
    .name = "depth",
    .summary = "follow a signal through wide layers at initialisation",
    .example = "actprec depth --fn sqrelu --fmt fp16 --layers 6 --gain 2",
    .record_size = sizeof(struct depth),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
    .csv = {.unfold = "layers"},
    .chart = draw,
};
