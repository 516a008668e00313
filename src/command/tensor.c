/* actprec tensor: real activations under scaling recipes. */
#include "command/command.h"
#include "command/data.h"
#include "output/findings.h"
#include "output/tensor/report.h"

struct tensor_record {
    struct format stored;
    struct tensor_analysis analysis;
    struct tensor_rankings rankings;
    struct tensor_verdict verdict;
};

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    struct tensor_record *const record = outcome->record;
    struct tensor_request request = {
        .scaling = arguments->value[OPTION_SCALING], .paths = &arguments->operands, .progress = progress};
    arguments_settings(arguments, request.text);
    struct tensor_gate gate;
    if (!tensor_choice_parse(arguments, &record->stored, &request.choice, error) ||
        !tensor_gate_parse(arguments->value[OPTION_FAIL_ON], arguments->value[OPTION_MAX_RELATIVE_ERROR], &gate,
                           error) ||
        !tensor_analysis_prepare(&request, &record->analysis, error) || !tensor_analysis_run(&record->analysis, error))
        return false;
    for (size_t i = 0; i < record->analysis.notes.count; i++)
        words_add(&outcome->notes, record->analysis.notes.items[i]);
    record->rankings = tensor_rankings_of(&record->analysis);
    record->verdict = tensor_gate_judge(&gate, &record->analysis);
    if (record->verdict.active)
        outcome->gate = record->verdict.failures.count ? GATE_FAILED : GATE_PASSED;
    return true;
}

static void release(void *memory)
{
    struct tensor_record *const record = memory;
    tensor_verdict_free(&record->verdict);
    tensor_rankings_free(&record->rankings);
    tensor_analysis_free(&record->analysis);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    const struct tensor_record *const record = outcome->record;
    tensor_text(out, &record->analysis, &record->rankings, &record->verdict);
    return true;
}

static json_t *document(const struct outcome *outcome)
{
    const struct tensor_record *const record = outcome->record;
    return document_json(tensor_json(&record->analysis, &record->verdict), NULL);
}

static struct chart draw(const struct outcome *outcome, const char *command_line)
{
    const struct tensor_record *const record = outcome->record;
    return tensor_chart(&record->analysis, &record->rankings, command_line);
}

static void gate_log(FILE *out, const struct outcome *outcome, enum gate_detail detail)
{
    (void)detail;
    const struct tensor_record *const record = outcome->record;
    notes_print(out, "the gate failed", &record->verdict.failures);
}

const struct command tensor_command = {
    .name = "tensor",
    .operands = "FILE...",
    .summary = "store real activations under FP8 and FP4 scaling recipes",
    .example = "actprec tensor activations.npy --fn sqrelu --fmt e4m3",
    .record_size = sizeof(struct tensor_record),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
    .chart = draw,
    .gate_log = gate_log,
};
