/* actprec explain: one input, operation by operation. */
#include "options/command.h"
#include "explain/words.h"
#include "report/findings.h"
#include "sweep/setup.h"

struct explain_record {
    struct sweep_setup setup;
    struct explanation explanation;
};

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    (void)progress;
    struct explain_record *const record = outcome->record;
    const char *const at = arguments->value[OPTION_AT];
    if (!at)
        return fail_input(error, "name the input with --at, such as --at -6");
    return setup_open(arguments, ONE_ROW, NULL, &record->setup, &outcome->notes, error) &&
           explain(&record->setup.sweep, record->setup.sweep.specs, at, &record->explanation, error);
}

static void release(void *memory)
{
    struct explain_record *const record = memory;
    explanation_free(&record->explanation);
    setup_close(&record->setup);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    const struct explain_record *const record = outcome->record;
    explanation_write_text(out, &record->setup.sweep, &record->explanation);
    return true;
}

static json_t *document(const struct outcome *outcome)
{
    const struct explain_record *const record = outcome->record;
    struct summary summary = explanation_summary(&record->setup.sweep, &record->explanation);
    json_t *const json =
        document_json(json_pack("[o]", explanation_json(&record->setup.sweep, &record->explanation)), &summary);
    summary_free(&summary);
    return json;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "follow one input through each operation, and mark where the result is lost",
    .example = "actprec explain --fn gelu --fmt bf16 --compute fp32 --at -6",
    .record_size = sizeof(struct explain_record),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
    .csv = {.unfold = "steps", .added_fields = "type"},
};
