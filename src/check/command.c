/* actprec check: the gates of a suite. Every check is read and prepared before the first one runs. */
#include "options/command.h"
#include "base/memory.h"
#include "check/suite_options.h"
#include "report/findings.h"
#include "sweep/fields.h"
#include "sweep/gate/json.h"
#include "sweep/gate/text.h"
#include "sweep/gate/words.h"
#include "sweep/gating.h"
#include "sweep/setup.h"

#include <stdlib.h>
#include <unistd.h>

struct prepared_check {
    struct arguments arguments;
    struct sweep_setup setup; /* for a sweep; or else */
    struct outcome model;
};

struct suite_record {
    struct gating gating;
    struct suite suite;
    char *baseline; /* NULL for none */
    struct prepared_check *checks;
};

static bool read_suite(const char *path, struct suite *suite, struct error *error)
{
    if (access(path, F_OK) != 0)
        return fail_input(error, "there is no suite %s; write one, or name yours: actprec check SUITE", path);
    json_t *const json = json_read_file(path, error);
    const bool ok = json && (suite_parse(json, suite, error) || fail_within(error, "%s", path));
    json_decref(json);
    return ok;
}

static void override(struct arguments *arguments, int option, const char *value)
{
    if (!value)
        return;
    free(arguments->value[option]);
    arguments->value[option] = copy_string(value);
}

static bool prepare_check(struct outcome *outcome, size_t index, struct progress *progress, struct error *error)
{
    struct suite_record *const record = outcome->record;
    const struct suite_check *const check = &record->suite.checks[index];
    struct arguments *const arguments = &record->checks[index].arguments;
    struct sweep_setup *const setup = &record->checks[index].setup;
    if (!suite_arguments(record->gating.suite, check, arguments, error) || !arguments_read_source(arguments, error))
        return false;
    override(arguments, SETTING_THREADS, outcome->arguments->value[SETTING_THREADS]);
    if (arguments->command == COMMAND_MODEL)
        return (arguments->value[OPTION_FAIL_ON] && !check->waivers.count) ||
               fail_input(error, "a model's check needs \"fail-on\", such as \"reachable\", and takes no waivers");
    if (!arguments->value[OPTION_TOLERANCE])
        override(arguments, OPTION_TOLERANCE, record->suite.tolerance);
    override(arguments, OPTION_TOLERANCE, outcome->arguments->value[OPTION_TOLERANCE]);
    if (!setup_open(arguments, ANY_ROWS, progress, setup, &outcome->notes, error))
        return false;
    sweep_shrink(&setup->sweep);
    if (!record->baseline && !arguments->value[OPTION_MAX_ULP] && !arguments->value[OPTION_FAIL_ON])
        return fail_input(error,
                          "it could never fail; give it \"max-ulp\" or \"fail-on\", or give the suite a \"baseline\"");
    return gating_add(&record->gating, arguments,
                      (struct check){check->name, &setup->sweep, .rules.waivers = check->waivers}, error);
}

static bool prepare_suite(struct outcome *outcome, struct progress *progress, struct error *error)
{
    struct suite_record *const record = outcome->record;
    const struct arguments *const arguments = outcome->arguments;
    if (arguments->operands.count > 1)
        return fail_input(error, "check takes one suite, and '%.200s' is a second; run it once for each",
                          arguments->operands.items[1]);
    const char *const path = record->gating.suite =
        arguments->operands.count ? arguments->operands.items[0] : "actprec.json";
    size_t threads;
    if (!threads_parse(arguments->value[SETTING_THREADS], &threads, error) || !read_suite(path, &record->suite, error))
        return false;
    record->baseline = arguments->value[OPTION_BASELINE] ? copy_string(arguments->value[OPTION_BASELINE])
                       : record->suite.baseline          ? suite_relative_path(path, record->suite.baseline)
                                                         : NULL;
    record->checks = allocate(record->suite.count, sizeof *record->checks);
    for (size_t i = 0; i < record->suite.count; i++)
        if (!prepare_check(outcome, i, progress, error))
            return fail_in_check(&record->suite, i, error) || fail_within(error, "%s", path);
    return gating_open_files(&record->gating, arguments, record->baseline, error);
}

static bool run_check(struct outcome *outcome, struct prepared_check *check, struct progress *progress,
                      struct error *error)
{
    struct suite_record *const record = outcome->record;
    if (check->arguments.command == COMMAND_MODEL) {
        const bool ok = command_run(&check->arguments, progress, &check->model, error);
        for (size_t i = 0; i < check->model.notes.count; i++)
            words_add(&outcome->notes, check->model.notes.items[i]);
        return ok;
    }
    const bool ok = sweep_run(&check->setup.sweep, error) && gate_judge_next(&record->gating.gate, error);
    sweep_shrink(&check->setup.sweep);
    return ok;
}

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    (void)arguments;
    struct suite_record *const record = outcome->record;
    if (!prepare_suite(outcome, progress, error))
        return false;
    bool failed = false;
    for (size_t i = 0; i < record->suite.count; i++) {
        if (!run_check(outcome, &record->checks[i], progress, error))
            return fail_in_check(&record->suite, i, error);
        failed |= record->checks[i].model.gate == GATE_FAILED;
    }
    const bool ok = gating_finish(&record->gating, error);
    outcome->gate = failed || record->gating.gate.failed ? GATE_FAILED : GATE_PASSED;
    return ok;
}

static void release(void *memory)
{
    struct suite_record *const record = memory;
    gating_close(&record->gating);
    for (size_t i = 0; record->checks && i < record->suite.count; i++) {
        outcome_free(&record->checks[i].model);
        setup_close(&record->checks[i].setup);
        arguments_free(&record->checks[i].arguments);
    }
    free(record->checks);
    free(record->baseline);
    suite_free(&record->suite);
}

static const char *model_name(const struct suite_record *record, size_t index)
{
    const char *const name = record->suite.checks[index].name;
    return name ? name : record->checks[index].arguments.operands.items[0];
}

/* The sweeps' rows, and then the models'. */
static struct gate_cases gate_cases(const struct outcome *outcome)
{
    const struct suite_record *const record = outcome->record;
    struct gate_cases cases = gate_cases_of(&record->gating.gate);
    for (size_t i = 0; i < record->suite.count; i++) {
        if (record->checks[i].model.record) {
            struct gate_cases more = model_command.gate_cases(&record->checks[i].model);
            gate_cases_take(&cases, model_name(record, i), &more);
        }
    }
    free(cases.headline);
    cases.headline = gate_headline_for(&record->gating.gate, cases.count, cases.failed);
    cases.file = record->gating.suite;
    return cases;
}

static struct summary summarise(const struct outcome *outcome)
{
    const struct suite_record *const record = outcome->record;
    const struct gate *const gate = &record->gating.gate;
    struct gate_cases cases = gate_cases(outcome);
    struct summary summary = {0};
    char *const said = gate_cases_outcome(&cases);
    text_add(&summary.text, said);
    free(said);
    for (size_t i = 0; i < cases.count; i++) {
        if (!cases.items[i].message)
            continue;
        struct finding *const finding =
            summary_add_finding(&summary, "gate", "%s: %s", cases.items[i].title, cases.items[i].message);
        if (i < gate->rows_judged)
            finding_add_row(finding, i);
    }
    gate_cases_free(&cases);
    return summary;
}

static void gate_log(FILE *out, const struct outcome *outcome, enum gate_detail detail)
{
    const struct suite_record *const record = outcome->record;
    const struct page page = page_on(out);
    struct gate_cases cases = gate_cases(outcome);
    page_write(&page, cases.failed ? TONE_BAD : TONE_GOOD, cases.headline);
    fputc('\n', out);
    gate_print_verdicts(out, &record->gating.gate, detail);
    for (size_t i = record->gating.gate.verdict_count; i < cases.count; i++) {
        if (!cases.items[i].message)
            continue;
        fputc('\n', out);
        page_paragraph(&page, VERDICT_COLUMN, TONE_BAD, "FAIL", cases.items[i].title);
        page_paragraph(&page, VERDICT_COLUMN, TONE_PLAIN, "", cases.items[i].account);
    }
    gate_cases_free(&cases);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    const struct page page = page_on(out);
    struct summary summary = summarise(outcome);
    summary_print(&page, text_string(&summary.text));
    summary_free(&summary);
    gate_log(out, outcome, GATE_WITH_CHECKS);
    return true;
}

static json_t *document(const struct outcome *outcome)
{
    const struct suite_record *const record = outcome->record;
    json_t *const rows = gate_rows_json(&record->gating.gate), *const gate = gate_json(&record->gating.gate);
    for (size_t i = 0; i < record->suite.count; i++) {
        json_t *const model = record->checks[i].model.record ? model_command.document(&record->checks[i].model) : NULL,
                      *row;
        size_t k;
        json_array_foreach(json_object_get(model, "results"), k, row) {
            json_object_set_new(row, "check", json_text(record->suite.checks[i].name));
            json_array_append(rows, row);
        }
        json_decref(model);
    }
    struct summary summary = summarise(outcome);
    json_t *const whole = document_json(rows, &summary);
    json_object_set_new(gate, "passed", json_boolean(outcome->gate == GATE_PASSED));
    json_object_set_new(whole, "gate", gate);
    summary_free(&summary);
    return whole;
}

const struct command check_command = {
    .name = "check",
    .operands = "[SUITE]",
    .summary = "run the gates of a suite (default: actprec.json)",
    .example = "actprec check --junit actprec.xml",
    .record_size = sizeof(struct suite_record),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
    .csv = {.added_fields = ADDED_SWEEP_FIELDS},

    .gate_log = gate_log,
    .gate_cases = gate_cases,
};
