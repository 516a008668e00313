/* actprec model: which layers of a checkpoint can overflow. */
#include "options/command.h"
#include "base/outfile.h"
#include "model/analysis.h"
#include "model/gate.h"
#include "model/words/report.h"

#include <stdlib.h>

#define USUAL_FORMATS "fp16,e4m3"

static bool parse_request(const struct arguments *arguments, struct model_request *request, struct error *error)
{
    char *const *const value = arguments->value;
    if (arguments->operands.count != 1)
        return fail_input(error, "model takes one checkpoint: a folder, a file in it, or a Hugging Face name");
    if (value[OPTION_WITNESS] && names_standard_output(value[OPTION_WITNESS]))
        return fail_input(error, "--witness needs a file of its own, such as witnesses.safetensors");
    request->name = arguments->operands.items[0];
    request->activation = value[OPTION_FN];
    request->quick = value[OPTION_QUICK] != NULL;
    return threads_parse(value[OPTION_THREADS], &request->threads, error) &&
           (format_list_parse(value[OPTION_FMT] ? value[OPTION_FMT] : USUAL_FORMATS, &request->formats, error) ||
            fail_within(error, "--fmt"));
}

static bool analyse(const struct model_request *request, struct job *job, struct error *error)
{
    struct checkpoint checkpoint;
    const bool ok =
        checkpoint_open(request->name, &checkpoint, error) && model_analyse(&checkpoint, request, job->record, error);
    if (ok && checkpoint.config.custom_code)
        words_add(&job->report.notes, "config.json names modelling code of its own (auto_map), which was not read; the "
                                      "results hold for the model as transformers itself defines it");
    checkpoint_close(&checkpoint);
    return ok;
}

static void add_report(struct job *job, const struct demand demands[MODEL_CRITERIA])
{
    const struct model_result *const model = job->record;
    struct report *const report = &job->report;
    if (job->arguments->value[OPTION_FAIL_ON]) {
        model_gate_judge(demands, model, &report->gate);
        report_verdict(report);
    }
    report->title = string_printf("The largest values in %s", model->name);
    model_summarise(model, report);
    model_add_parts(model, report);
    report_rows(report, model_rows(model));
    if (job_shows_pictures(job))
        report_picture(report, "model", model_chart(model));
}

static bool run(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    const char *const witness_path = arguments->value[OPTION_WITNESS];
    struct model_request request = {.progress = job->progress};
    struct demand demands[MODEL_CRITERIA];
    struct outfile witnesses = {0};
    bool ok = parse_request(arguments, &request, error) &&
              model_gate_parse(arguments->value[OPTION_FAIL_ON], demands, error) &&
              (!witness_path || outfile_open(&witnesses, witness_path, error)) && analyse(&request, job, error);
    if (ok && witness_path) {
        model_witnesses(witnesses.stream, job->record);
        ok = outfile_commit(&witnesses, error);
    }
    if (ok)
        add_report(job, demands);
    outfile_discard(&witnesses);
    free(request.formats.items);
    return ok;
}

static void release(void *memory)
{
    model_result_free(memory);
}

const struct command model_command = {
    .id = COMMAND_MODEL,
    .name = "model",
    .operands = "PATH",
    .summary = "prove from a checkpoint's weights which layers can overflow",
    .examples = "actprec model google/flan-t5-small --fmt fp16",
    .record_size = sizeof(struct model_result),
    .run = run,
    .free = release,
};
