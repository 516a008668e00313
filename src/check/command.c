/* actprec check: the gates of a suite. Every check is read and prepared before the first one runs. */
#include "options/command.h"
#include "base/claims.h"
#include "base/memory.h"
#include "check/suite_options.h"
#include "sweep/gate/words.h"
#include "sweep/setup.h"

#include <stdlib.h>
#include <unistd.h>

/* Sweeps share a baseline, and so one gate. Any other check is a job of its own. */
struct prepared_check {
    struct arguments arguments;
    struct sweep_setup setup;
    struct job job;
};

struct suite_record {
    const char *path;
    struct suite suite;
    char *baseline; /* NULL for none */
    struct sweep_gate gate;
    struct prepared_check *checks;
};

static bool is_sweep(const struct prepared_check *check)
{
    return check->arguments.command->id == COMMAND_SWEEP;
}

static bool read_suite(const char *path, struct suite *suite, struct error *error)
{
    if (access(path, F_OK) != 0)
        return fail_input(error, "there is no suite %s; write one, or name yours: actprec check SUITE", path);
    json_t *const json = json_read_file(path, error);
    const bool ok = json && (suite_parse(json, suite, error) || fail_within(error, "%s", path));
    json_decref(json);
    return ok;
}

static void override(struct arguments *arguments, enum option option, const char *value)
{
    if (!value)
        return;
    free(arguments->value[option]);
    arguments->value[option] = copy_string(value);
}

static bool prepare_check(struct job *job, size_t index, struct error *error)
{
    struct suite_record *const record = job->record;
    const struct suite_check *const check = &record->suite.checks[index];
    struct arguments *const arguments = &record->checks[index].arguments;
    struct sweep_setup *const setup = &record->checks[index].setup;
    if (!suite_arguments(record->path, check, arguments, error) || !arguments_read_source(arguments, error))
        return false;
    override(arguments, OPTION_THREADS, job->arguments->value[OPTION_THREADS]);
    if (!is_sweep(&record->checks[index]))
        return (arguments_first(arguments, SETS_GATE) != OPTION_COUNT && !check->waivers.count) ||
               fail_input(error, "a check of %s needs \"fail-on\", and takes no waivers", arguments->command->name);
    if (!arguments->value[OPTION_TOLERANCE])
        override(arguments, OPTION_TOLERANCE, record->suite.tolerance);
    override(arguments, OPTION_TOLERANCE, job->arguments->value[OPTION_TOLERANCE]);
    if (!setup_open(arguments, ANY_ROWS, job->progress, setup, &job->report.notes, error))
        return false;
    sweep_shrink(&setup->sweep);
    if (!record->baseline && !arguments->value[OPTION_MAX_ULP] && !arguments->value[OPTION_FAIL_ON])
        return fail_input(error,
                          "it could never fail; give it \"max-ulp\" or \"fail-on\", or give the suite a \"baseline\"");
    return gate_add_check(&record->gate, arguments,
                          (struct check){check->name, &setup->sweep, .rules.waivers = check->waivers}, error);
}

static bool prepare_suite(struct job *job, struct error *error)
{
    struct suite_record *const record = job->record;
    const struct arguments *const arguments = job->arguments;
    if (arguments->operands.count > 1)
        return fail_input(error, "check takes one suite, and '%.200s' is a second; run it once for each",
                          arguments->operands.items[1]);
    const char *const path = record->path = arguments->operands.count ? arguments->operands.items[0] : "actprec.json";
    size_t threads;
    if (!threads_parse(arguments->value[OPTION_THREADS], &threads, error) || !read_suite(path, &record->suite, error))
        return false;
    if (arguments->value[OPTION_BASELINE])
        record->baseline = copy_string(arguments->value[OPTION_BASELINE]);
    else if (record->suite.baseline)
        record->baseline = suite_relative_path(path, record->suite.baseline);
    if (paths_are_one_file(path, record->baseline))
        return fail_input(error, "the suite and the baseline are both %.200s; give each a file of its own", path);
    record->checks = allocate(record->suite.count, sizeof *record->checks);
    for (size_t i = 0; i < record->suite.count; i++)
        if (!prepare_check(job, i, error))
            return fail_in_check(&record->suite, i, error) || fail_within(error, "%s", path);
    if (record->baseline && !record->gate.check_count)
        return fail_input(error, "a baseline holds sweeps, and %.200s has none; leave it out", path);
    return gate_use_baseline(&record->gate, arguments, record->baseline, error);
}

static bool run_check(struct job *job, struct prepared_check *check, struct error *error)
{
    struct suite_record *const record = job->record;
    if (!is_sweep(check))
        return job_run(&check->arguments, job->progress, &check->job, error);
    const bool ok = sweep_run(&check->setup.sweep, error);
    if (ok)
        gate_judge_next(&record->gate);
    sweep_shrink(&check->setup.sweep);
    return ok;
}

static const char *name_of(const struct suite_record *record, size_t index)
{
    const struct arguments *const arguments = &record->checks[index].arguments;
    if (record->suite.checks[index].name)
        return record->suite.checks[index].name;
    if (arguments->operands.count)
        return arguments->operands.items[0];
    const enum option named = arguments_first(arguments, SELECTS_ROW | SUPPLIES_RESULTS);
    return named < OPTION_COUNT ? arguments->value[named] : "";
}

/* A line for each check. */
static struct table table_of_checks(const struct suite_record *record)
{
    struct table table = {"llr", .keys = 2};
    table_headings(&table, ",check,rows,failed,max ULP");
    const struct verdict *verdict = record->gate.verdicts;
    for (size_t i = 0; i < record->suite.count; i++) {
        const struct prepared_check *const check = &record->checks[i];
        size_t failed = check->job.report.gate.failed;
        double max_ulp = NAN;
        for (size_t k = 0; k < check->setup.sweep.row_count; k++, verdict++) {
            failed += verdict->failures.count > 0;
            max_ulp = fmax(max_ulp, verdict->max_ulp);
        }
        table_end_row(&table);
        table_cell(&table, failed ? TONE_BAD : TONE_GOOD, failed ? "FAIL" : "ok");
        table_cell(&table, TONE_PLAIN, "%.60s", name_of(record, i));
        table_cell(&table, TONE_PLAIN, "%zu", check->setup.sweep.row_count + check->job.report.gate.count);
        table_cell(&table, TONE_PLAIN, "%zu", failed);
        table_cell(&table, TONE_PLAIN, "%s", digits_ulp(max_ulp).text);
    }
    return table;
}

/* The sweeps' rows come first, then the other checks', and last those that only the baseline has. */
static void add_report(struct suite_record *record, struct report *report)
{
    const struct table checks = table_of_checks(record);
    report->title = string_printf("The checks of %s", record->path);
    report->gate.file = record->path;
    gate_report_rows(&record->gate, report);
    for (size_t i = 0; i < record->suite.count; i++) {
        struct report *const own = &record->checks[i].job.report;
        for (size_t k = 0; k < own->source_count; k++)
            report_rows(report, own->sources[k]);
        for (size_t k = 0; k < own->notes.count; k++)
            words_add(&report->notes, own->notes.items[k]);
        gate_take(&report->gate, record->suite.checks[i].name, &own->gate);
    }
    const size_t rows = report->gate.count;
    gate_report_rest(&record->gate, report);
    report_verdict(report);
    for (size_t i = 0; i < report->gate.count; i++) {
        const struct gate_case *const item = &report->gate.cases[i];
        struct finding *const finding =
            item->failures.count ? report_find(report, "gate", "%s: %s", item->title, item->failures.items->message)
                                 : NULL;
        if (finding && i < rows)
            finding_add_row(finding, i);
    }
    report_heading(report, "Checks", "%s", "")->rank = RANK_ASKED_FOR;
    *report_table(report, NULL, 0) = checks;
}

static bool run(struct job *job, struct error *error)
{
    struct suite_record *const record = job->record;
    if (!prepare_suite(job, error))
        return false;
    bool any_failed = false;
    for (size_t i = 0; i < record->suite.count; i++) {
        if (!run_check(job, &record->checks[i], error))
            return fail_in_check(&record->suite, i, error);
        any_failed |= record->checks[i].job.report.gate.failed > 0;
    }
    if (!gate_finish(&record->gate, any_failed, error))
        return false;
    add_report(record, &job->report);
    return true;
}

static void release(void *memory)
{
    struct suite_record *const record = memory;
    sweep_gate_free(&record->gate);
    for (size_t i = 0; record->checks && i < record->suite.count; i++) {
        job_free(&record->checks[i].job);
        setup_close(&record->checks[i].setup);
        arguments_free(&record->checks[i].arguments);
    }
    free(record->checks);
    free(record->baseline);
    suite_free(&record->suite);
}

const struct command check_command = {
    .id = COMMAND_CHECK,
    .name = "check",
    .operands = "[SUITE]",
    .summary = "run the gates of a suite (default: actprec.json)",
    .examples = "actprec check --junit actprec.xml",
    .record_size = sizeof(struct suite_record),
    .run = run,
    .free = release,
};
