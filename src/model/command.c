/* actprec model: which layers of a checkpoint can overflow. */
#include "options/command.h"
#include "base/outfile.h"
#include "model/analysis.h"
#include "model/words/report.h"

#include <stdlib.h>

#define USUAL_FORMATS "fp16,e4m3"

struct model_record {
    struct model_report report;
    struct model_gate gate;
};

static bool parse_request(const struct arguments *arguments, struct model_request *request, struct error *error)
{
    char *const *const value = arguments->value;
    if (arguments->operands.count != 1)
        return fail_input(error, "model takes one checkpoint: a folder, a file in it, or a Hugging Face name");
    if (value[OPTION_WITNESS] && names_standard_output(value[OPTION_WITNESS]))
        return fail_input(error, "--witness needs a file of its own, such as witnesses.safetensors");
    request->name = arguments->operands.items[0];
    request->activation = value[SETTING_FN];
    request->quick = value[OPTION_QUICK] != NULL;
    return threads_parse(value[SETTING_THREADS], &request->threads, error) &&
           (format_list_parse(value[SETTING_FMT] ? value[SETTING_FMT] : USUAL_FORMATS, &request->formats, error) ||
            fail_within(error, "--fmt"));
}

static bool analyse(const struct model_request *request, struct outcome *outcome, struct error *error)
{
    struct model_record *const record = outcome->record;
    struct checkpoint checkpoint;
    const bool ok = checkpoint_open(request->name, &checkpoint, error) &&
                    model_analyse(&checkpoint, request, &record->report, error);
    if (ok && checkpoint.config.custom_code)
        words_add(&outcome->notes, "config.json names modelling code of its own (auto_map), which was not read; the "
                                   "results hold for the model as transformers itself defines it");
    checkpoint_close(&checkpoint);
    return ok;
}

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    struct model_record *const record = outcome->record;
    const char *const witness_path = arguments->value[OPTION_WITNESS];
    struct model_request request = {.progress = progress};
    struct outfile witnesses = {0};
    bool ok = parse_request(arguments, &request, error) &&
              model_gate_parse(arguments->value[OPTION_FAIL_ON], &record->gate, error) &&
              (!witness_path || outfile_open(&witnesses, witness_path, error)) && analyse(&request, outcome, error);
    if (ok && witness_path) {
        model_witnesses(witnesses.stream, &record->report);
        ok = outfile_commit(&witnesses, error);
    }
    if (ok && record->gate.active)
        outcome->gate = model_gate_failures(record->gate, &record->report) ? GATE_FAILED : GATE_PASSED;
    outfile_discard(&witnesses);
    free(request.formats.items);
    return ok;
}

static void release(void *memory)
{
    struct model_record *const record = memory;
    model_report_free(&record->report);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    const struct model_record *const record = outcome->record;
    model_text(out, &record->report, record->gate, outcome->arguments->value[OPTION_ALL] != NULL);
    return true;
}

static json_t *document(const struct outcome *outcome)
{
    const struct model_record *const record = outcome->record;
    struct summary summary = model_summary(&record->report);
    json_t *const json = document_json(model_json(&record->report, record->gate), &summary);
    summary_free(&summary);
    return json;
}

static struct chart draw(const struct outcome *outcome, const char *command_line)
{
    const struct model_record *const record = outcome->record;
    return model_chart(&record->report, command_line);
}

static void gate_log(FILE *out, const struct outcome *outcome, enum gate_detail detail)
{
    (void)detail;
    const struct model_record *const record = outcome->record;
    model_gate_text(out, &record->report, record->gate);
}

static struct gate_cases gate_cases(const struct outcome *outcome)
{
    const struct model_record *const record = outcome->record;
    return model_gate_cases(&record->report, record->gate);
}

const struct command model_command = {
    .name = "model",
    .operands = "PATH",
    .summary = "prove from a checkpoint's weights which layers can overflow",
    .example = "actprec model google/flan-t5-small --fmt fp16",
    .record_size = sizeof(struct model_record),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
    .chart = draw,
    .gate_log = gate_log,
    .gate_cases = gate_cases,
};
