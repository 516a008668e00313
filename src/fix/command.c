/* actprec fix: a formula that meets a budget on every input, in place of one that does not. */
#include "options/command.h"
#include "emit/emit.h"
#include "fix/words.h"
#include "sweep/groups.h"

#include <stdlib.h>

struct fix_record {
    struct fix fix, in_fp32;
};

/* In text, the code stands alone, so that it can go straight to a file. */
static bool add_code(struct job *job, const struct fix *fix, enum language language, struct error *error)
{
    struct routines routines = {.function = fix->outcomes->before.sweep.specs->function};
    for (size_t i = 0; i < fix->count; i++) {
        const struct sweep *const sweep = &outcome_result(&fix->outcomes[i])->sweep;
        const struct row_spec *const spec = sweep->specs;
        *(spec->order == ORDER_VALUE ? &routines.value : routines.gradient) = routine_compile(
            &spec->implementation.formula, language, &spec->arithmetic, &spec->format, sweep->run.caches);
    }
    char *const code = emit_code(language, &routines, 1, text_string(&job->report.summary), error);
    routines_free(&routines);
    if (!code)
        return false;
    if (job->form == FORM_TEXT) {
        if (!fix_meets_budget(fix))
            report_note(&job->report, "%s", text_string(&job->report.summary));
        text_free(&job->report.summary);
    }
    report_code(&job->report, code);
    report_extra(&job->report, "code", json_taken(code));
    return true;
}

static bool run(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    struct fix_record *const record = job->record;
    struct fix *const fix = &record->fix;
    struct rules rules;
    enum language language = LANGUAGE_C;
    const char *text[OPTION_COUNT];
    arguments_lend(arguments, text);
    if (!rules_parse(arguments, &rules, error) ||
        (text[OPTION_EMIT] && !language_parse(text[OPTION_EMIT], &language, error)))
        return false;
    fix->max_ulp = record->in_fp32.max_ulp = isnan(rules.max_ulp) ? 1 : rules.max_ulp;
    if (!fix_run(fix, text, job->progress, error))
        return arguments_blame_source(arguments, error);
    const struct sweep *const first = &fix->outcomes->before.sweep;
    const bool tries_fp32 = !fix_meets_budget(fix) && !has_fp32_arithmetic(first->specs) &&
                            !format_is_fp64(&first->specs->arithmetic.format);
    text[OPTION_COMPUTE] = "fp32";
    if (tries_fp32 && !fix_run(&record->in_fp32, text, job->progress, error))
        return false;
    for (size_t i = 0; i < first->remarks.count; i++)
        report_note(&job->report, "%s", first->remarks.items[i]);
    fix_conclude(&job->report, fix, tries_fp32 ? &record->in_fp32 : NULL);
    if (!text[OPTION_EMIT] || job->form != FORM_TEXT)
        fix_describe(&job->report, fix);
    return !text[OPTION_EMIT] || add_code(job, fix, language, error);
}

static void release(void *memory)
{
    struct fix_record *const record = memory;
    fix_free(&record->fix);
    fix_free(&record->in_fp32);
}

const struct command fix_command = {
    .id = COMMAND_FIX,
    .name = "fix",
    .summary = "find a short formula that is accurate on every input, in place of one that is not",
    .examples = "actprec fix --impl 'torch.log(torch.cosh(x))' --fmt bf16 --emit torch\n"
                "actprec fix --def 'x - tanh(x)' --fmt fp16 --compute native --max-ulp 4",
    .record_size = sizeof(struct fix_record),
    .run = run,
    .free = release,
};
