/* actprec check: the gates of a suite. Every check is read and prepared before the first one runs. */
#include "base/memory.h"
#include "cli/gating.h"
#include "cli/study.h"
#include "cli/suite_options.h"

#include <stdlib.h>
#include <unistd.h>

struct prepared_check {
    struct arguments arguments;
    struct study study;
};

struct suite_run {
    struct suite suite;
    char *baseline; /* NULL for none */
    struct prepared_check *checks;
    struct gating gating;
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

static bool prepare_check(struct suite_run *run, size_t index, const struct invocation *invocation, struct error *error)
{
    const struct suite_check *const check = &run->suite.checks[index];
    struct arguments *const arguments = &run->checks[index].arguments;
    struct study *const study = &run->checks[index].study;
    if (!suite_arguments(run->gating.suite, check, arguments, error))
        return false;
    if (!arguments->value[OPTION_TOLERANCE])
        override(arguments, OPTION_TOLERANCE, run->suite.tolerance);
    override(arguments, OPTION_TOLERANCE, invocation->arguments->value[OPTION_TOLERANCE]);
    override(arguments, SETTING_THREADS, invocation->arguments->value[SETTING_THREADS]);
    if (!study_open(arguments, ANY_ROWS, invocation->progress, study, error))
        return false;
    if (!run->baseline && !arguments->value[OPTION_MAX_ULP] && !arguments->value[OPTION_FAIL_ON])
        return fail_input(error,
                          "it could never fail; give it \"max-ulp\" or \"fail-on\", or give the suite a \"baseline\"");
    return gating_add(&run->gating, arguments,
                      (struct check){check->name, &study->sweep, .rules.waivers = check->waivers}, error);
}

static bool prepare_suite(struct suite_run *run, const struct invocation *invocation, struct error *error)
{
    const struct arguments *const arguments = invocation->arguments;
    if (arguments->operands.count > 1)
        return fail_input(error, "check takes one suite, and '%.200s' is a second; run it once for each",
                          arguments->operands.items[1]);
    const char *const path = run->gating.suite =
        arguments->operands.count ? arguments->operands.items[0] : "actprec.json";
    size_t threads;
    if (!threads_parse(arguments->value[SETTING_THREADS], &threads, error) || !read_suite(path, &run->suite, error))
        return false;
    run->baseline = arguments->value[OPTION_BASELINE] ? copy_string(arguments->value[OPTION_BASELINE])
                    : run->suite.baseline             ? suite_relative_path(path, run->suite.baseline)
                                                      : NULL;
    run->checks = allocate(run->suite.count, sizeof *run->checks);
    for (size_t i = 0; i < run->suite.count; i++)
        if (!prepare_check(run, i, invocation, error))
            return fail_in_check(&run->suite, i, error) || fail_within(error, "%s", path);
    return gating_open_files(&run->gating, arguments, run->baseline, error);
}

bool command_check(struct invocation *invocation, struct error *error)
{
    struct suite_run run = {0};
    bool ok = prepare_suite(&run, invocation, error);
    for (size_t i = 0; ok && i < run.suite.count; i++)
        ok = sweep_run(&run.checks[i].study.sweep, error) || fail_in_check(&run.suite, i, error);
    ok = ok && gating_present(&run.gating, invocation, NULL, error);
    gating_close(&run.gating);
    for (size_t i = 0; run.checks && i < run.suite.count; i++) {
        study_close(&run.checks[i].study);
        arguments_free(&run.checks[i].arguments);
    }
    free(run.checks);
    free(run.baseline);
    suite_free(&run.suite);
    return ok;
}
