/* actprec tensor: real activations and gradients under scaling recipes. */
#include "options/command.h"
#include "sweep/data.h"
#include "tensor/words/report.h"

struct tensor_record {
    struct format stored;
    struct tensor_report report;
};

static struct tensor_request request_from(const struct arguments *arguments, struct progress *progress)
{
    char *const *const value = arguments->value;
    return (struct tensor_request){
        .quantity = {.fn = value[SETTING_FN],
                     .def = value[SETTING_DEF],
                     .param = value[SETTING_PARAM],
                     .order = value[SETTING_ORDER],
                     .up = value[SETTING_UP],
                     .incoming = value[SETTING_INCOMING],
                     .hadamard = value[OPTION_HADAMARD],
                     .up_tensors = {value[OPTION_UP_TENSOR], value[OPTION_UP_FILE]},
                     .incoming_tensors = {value[OPTION_INCOMING_TENSOR], value[OPTION_INCOMING_FILE]}},
        .storages = {.formats = value[SETTING_FMT],
                     .recipes = value[OPTION_SCALING],
                     .scale_rule = value[OPTION_SCALE_RULE]},
        .threads = value[SETTING_THREADS],
        .paths = &arguments->operands,
        .for_picture = value[OPTION_PLOT] || value[OPTION_VIEWS],
        .progress = progress};
}

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    struct tensor_record *const record = outcome->record;
    struct tensor_report *const report = &record->report;
    struct tensor_request request = request_from(arguments, progress);
    struct tensor_gate gate;
    if (!tensor_choice_parse(arguments, &record->stored, &request.choice, error) ||
        !tensor_gate_parse(arguments->value[OPTION_FAIL_ON], arguments->value[OPTION_MAX_RELATIVE_ERROR], &gate,
                           error) ||
        !tensor_analysis_run(&request, &report->analysis, error) ||
        !tensor_gate_judge(&gate, &report->analysis, &report->verdict, error))
        return false;
    for (size_t i = 0; i < report->analysis.notes.count; i++)
        words_add(&outcome->notes, report->analysis.notes.items[i]);
    report->rankings = tensor_rankings_of(&report->analysis);
    if (gate.active)
        outcome->gate = report->verdict.failed ? GATE_FAILED : GATE_PASSED;
    return true;
}

static void release(void *memory)
{
    struct tensor_record *const record = memory;
    tensor_verdict_free(&record->report.verdict);
    tensor_rankings_free(&record->report.rankings);
    tensor_analysis_free(&record->report.analysis);
}

static const struct tensor_report *report_of(const struct outcome *outcome)
{
    const struct tensor_record *const record = outcome->record;
    return &record->report;
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    tensor_text(out, report_of(outcome), outcome->arguments->value[OPTION_ALL] != NULL);
    return true;
}

static json_t *document(const struct outcome *outcome)
{
    return tensor_document(report_of(outcome));
}

static struct chart draw(const struct outcome *outcome, const char *command_line)
{
    return tensor_chart(report_of(outcome), command_line);
}

static void gate_log(FILE *out, const struct outcome *outcome, enum gate_detail detail)
{
    (void)detail;
    struct words failures = tensor_failures(report_of(outcome));
    notes_print(out, "the gate failed", &failures);
    words_free(&failures);
}

static struct gate_cases gate_cases(const struct outcome *outcome)
{
    return tensor_gate_cases(report_of(outcome));
}

const struct command tensor_command = {
    .name = "tensor",
    .operands = "FILE...",
    .summary = "store real activations and gradients under FP8 and FP4 scaling recipes",
    .example = "actprec tensor activations.npy --fn sqrelu --fmt e4m3",
    .record_size = sizeof(struct tensor_record),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
    .csv = {.added_fields = ADDED_TENSOR_FIELDS},
    .chart = draw,
    .gate_log = gate_log,
    .gate_cases = gate_cases,
};
