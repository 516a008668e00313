/* actprec tensor: real activations and gradients under scaling recipes. */
#include "options/command.h"
#include "base/memory.h"
#include "sweep/data.h"
#include "tensor/gate.h"
#include "tensor/live/report.h"
#include "tensor/words/report.h"

struct tensor_record {
    struct format stored;
    struct tensor_study study;
};

static struct tensor_request request_from(const struct job *job)
{
    const struct arguments *const arguments = job->arguments;
    char *const *const value = arguments->value;
    return (struct tensor_request){
        .quantity = {.fn = value[OPTION_FN],
                     .def = value[OPTION_DEF],
                     .param = value[OPTION_PARAM],
                     .order = value[OPTION_ORDER],
                     .up = value[OPTION_UP],
                     .incoming = value[OPTION_INCOMING],
                     .hadamard = value[OPTION_HADAMARD],
                     .up_tensors = {value[OPTION_UP_TENSOR], value[OPTION_UP_FILE]},
                     .incoming_tensors = {value[OPTION_INCOMING_TENSOR], value[OPTION_INCOMING_FILE]}},
        .storages = {.formats = value[OPTION_FMT],
                     .recipes = value[OPTION_SCALING],
                     .scale_rule = value[OPTION_SCALE_RULE]},
        .threads = value[OPTION_THREADS],
        .paths = &arguments->operands,
        .for_picture = job_shows_pictures(job),
        .progress = job->progress};
}

static bool run(struct job *job, struct error *error)
{
    struct tensor_record *const record = job->record;
    struct tensor_study *const study = &record->study;
    struct report *const report = &job->report;
    struct tensor_request request = request_from(job);
    struct tensor_gate gate;
    if (!tensor_choice_parse(job->arguments, &record->stored, &request.choice, error) ||
        !tensor_gate_parse(job->arguments, &gate, error))
        return false;
    request.max_relative_error = gate.max_relative_error;
    if (!tensor_analysis_run(&request, &study->analysis, error))
        return false;
    for (size_t i = 0; i < study->analysis.notes.count; i++)
        words_add(&report->notes, study->analysis.notes.items[i]);
    study->rankings = tensor_rankings_of(&study->analysis);
    if (arguments_first(job->arguments, SETS_GATE) != OPTION_COUNT) {
        if (!tensor_gate_judge(&gate, study, report, error))
            return false;
        report_verdict(report);
    }
    tensor_add_rows(study, report);
    if (study->analysis.recorded) {
        live_report(study, report);
        return true;
    }
    report->title = copy_string("Tensors in narrow formats");
    tensor_summarise(study, report);
    tensor_add_parts(study, report);
    if (request.for_picture)
        report_picture(report, "tensor", tensor_chart(study));
    return true;
}

static void release(void *memory)
{
    struct tensor_record *const record = memory;
    tensor_rankings_free(&record->study.rankings);
    tensor_analysis_free(&record->study.analysis);
}

const struct command tensor_command = {
    .id = COMMAND_TENSOR,
    .name = "tensor",
    .operands = "FILE...",
    .summary = "store real activations and gradients under FP8 and FP4 scaling recipes",
    .examples = "actprec tensor activations.npy --fn sqrelu --fmt e4m3",
    .record_size = sizeof(struct tensor_record),
    .run = run,
    .free = release,
};
