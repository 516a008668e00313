/* actprec model: which layers of a checkpoint can overflow. */
#include "options/command.h"
#include "base/outfile.h"
#include "model/analysis.h"
#include "model/bounds/blas.h"
#include "model/fix/fix.h"
#include "model/gate.h"
#include "model/words/report.h"

#include <stdlib.h>

static bool check_fix(const struct model_request *request, const char *folder, const char *formats, struct error *error)
{
    if (request->formats.count != 1 || format_width(request->formats.items) != 16)
        return fail_input(error, "--fix makes a checkpoint fit one format of 16 bits, and --fmt is '%.200s'", formats);
    if (request->activation)
        return fail_input(error, "--fix keeps the network as it is, so it cannot take --fn '%.200s'",
                          request->activation);
    return fix_check_folder(folder, error);
}

static bool parse_request(const struct arguments *arguments, struct model_request *request, struct error *error)
{
    char *const *const value = arguments->value;
    if (arguments->operands.count != 1)
        return fail_input(error, "model takes one checkpoint: a folder, a file in it, or a Hugging Face name");
    if (value[OPTION_WITNESS] && names_standard_output(value[OPTION_WITNESS]))
        return fail_input(error, "--witness needs a file of its own, such as witnesses.safetensors");
    request->name = arguments->operands.items[0];
    request->activation = value[OPTION_FN];
    request->range = value[OPTION_RANGE];
    request->effort = value[OPTION_QUICK] ? EFFORT_QUICK : EFFORT_FULL;
    const char *const usual = value[OPTION_FIX] ? "fp16" : "fp16,e4m3", *const formats = value[OPTION_FMT]
                                                                                             ? value[OPTION_FMT]
                                                                                             : usual;
    return threads_parse(value[OPTION_THREADS], &request->threads, error) &&
           (format_list_parse(formats, &request->formats, error) || fail_within(error, "--fmt")) &&
           (!value[OPTION_FIX] || check_fix(request, value[OPTION_FIX], formats, error));
}

static bool load_blas(struct job *job, struct error *error)
{
    static const char slow[] = "the only BLAS library here is a slow one; OpenBLAS is several times faster (on Debian: "
                               "apt install libopenblas0)";
    if (!blas_load(error))
        return false;
    if (!blas_is_tuned())
        words_add(&job->report.notes, slow);
    if (!blas_is_tuned() && job->progress)
        job->progress->remark = slow;
    return true;
}

static bool analyse(const struct model_request *request, struct job *job, struct error *error)
{
    struct checkpoint checkpoint;
    const char *const folder = job->arguments->value[OPTION_FIX];
    const bool ok = checkpoint_open(request->name, &checkpoint, error) &&
                    (request->effort == EFFORT_QUICK || load_blas(job, error)) &&
                    (folder ? model_fix(&checkpoint, request, folder, job->record, &job->report.notes, error)
                            : model_analyse(&checkpoint, request, job->record, error));
    if (ok && checkpoint.config.custom_code)
        words_add(&job->report.notes, "config.json names modelling code of its own (auto_map), which was not read; the "
                                      "results hold for the model as transformers itself defines it");
    checkpoint_close(&checkpoint);
    return ok;
}

static bool add_report(struct job *job, const struct demand demands[MODEL_CRITERIA], struct error *error)
{
    const struct model_result *const model = job->record;
    struct report *const report = &job->report;
    model_warn_of_fix(model, report);
    if (job->arguments->value[OPTION_FAIL_ON]) {
        if (!model_gate_judge(demands, model, &report->gate, error))
            return false;
        report_verdict(report);
    }
    report->title = string_printf("The largest values in %s", model->name);
    model_summarise(model, report);
    model_add_parts(model, report);
    model_add_fields(model, report);
    if (job_shows_pictures(job))
        report_picture(report, "model", model_chart(model));
    return true;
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
    ok = ok && add_report(job, demands, error);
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
    .summary = "prove from a checkpoint's weights what can overflow, and write a copy that cannot",
    .examples =
        "actprec model google/flan-t5-small --fmt fp16\nactprec model google/flan-t5-small --fix flan-t5-small-fp16",
    .record_size = sizeof(struct model_result),
    .run = run,
    .free = release,
};
