/* actprec check: the gates of a suite. Every check is read and prepared before the first one runs. */
#include "base/memory.h"
#include "command/gating.h"
#include "command/setup.h"
#include "command/suite_options.h"

#include <stdlib.h>
#include <unistd.h>

struct prepared_check {
    struct arguments arguments;
    struct sweep_setup setup;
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
    if (!suite_arguments(record->gating.suite, check, arguments, error))
        return false;
    if (!arguments->value[OPTION_TOLERANCE])
        override(arguments, OPTION_TOLERANCE, record->suite.tolerance);
    override(arguments, OPTION_TOLERANCE, outcome->arguments->value[OPTION_TOLERANCE]);
    override(arguments, SETTING_THREADS, outcome->arguments->value[SETTING_THREADS]);
    if (!setup_open(arguments, ANY_ROWS, progress, setup, &outcome->notes, error))
        return false;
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

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    (void)arguments;
    struct suite_record *const record = outcome->record;
    bool ok = prepare_suite(outcome, progress, error);
    for (size_t i = 0; ok && i < record->suite.count; i++)
        ok = sweep_run(&record->checks[i].setup.sweep, error) || fail_in_check(&record->suite, i, error);
    return ok && gating_judge(&record->gating, outcome, error);
}

static void release(void *memory)
{
    struct suite_record *const record = memory;
    gating_close(&record->gating);
    for (size_t i = 0; record->checks && i < record->suite.count; i++) {
        setup_close(&record->checks[i].setup);
        arguments_free(&record->checks[i].arguments);
    }
    free(record->checks);
    free(record->baseline);
    suite_free(&record->suite);
}

const struct command check_command = {
    .name = "check",
    .operands = "[SUITE]",
    .summary = "run the gates of a suite (default: actprec.json)",
    .example = "actprec check --junit actprec.xml",
    .record_size = sizeof(struct suite_record),
    .run = run,
    .free = release,
    .write = gating_write,
    .document = gating_document,
    .unfold = "by_range",
    .gate_log = gating_log,
    .gate_cases = gating_cases,
};
