/* actprec explain: one input, operation by operation. */
#include "options/command.h"
#include "base/names.h"
#include "explain/words.h"
#include "report/report.h"
#include "sweep/setup.h"

struct explain_record {
    struct sweep_setup setup;
    struct explanation explanation;
};

/* "X", "X,U" or "X,U,V"; each is rounded to the input format. */
static bool read_input(const struct row_spec *spec, const char *at, double input[INPUT_COUNT], struct error *error)
{
    const struct format *const format = &spec->inputs->format;
    struct words words = words_split(at, ',');
    bool ok = words.count == (size_t)spec->input_count ||
              fail_input(error, "--at: '%.200s' should be %s", at,
                         (const char *[]){"one number", "X,U", "X,U,V"}[spec->input_count - 1]);
    for (size_t i = 0; ok && i < words.count; i++) {
        double typed = NAN;
        ok = names_equal(words.items[i], "nan") || number_parse(words.items[i], &typed) ||
             fail_input(error, "--at: '%.200s' is not a number", words.items[i]);
        input[i] = format_round(format, typed);
        const bool has_it = isfinite(typed) ? !format_overflows(format, typed)
                                            : same_value(input[i], typed) && format->specials != SPECIALS_NONE &&
                                                  spec->input_count == 1;
        if (ok && !has_it)
            ok = fail_input(error, "--at: '%.200s' is beyond %s, whose largest value is %s", words.items[i],
                            format->name, format_digits(format, format->max).text);
    }
    words_free(&words);
    return ok;
}

static json_t *row_at(const void *memory, size_t index)
{
    (void)index;
    const struct explain_record *const record = memory;
    return explanation_json(&record->explanation);
}

static bool run(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    struct explain_record *const record = job->record;
    const char *const at = arguments->value[OPTION_AT];
    if (!at)
        return fail_input(error, "name the input with --at, such as --at -6");
    double input[INPUT_COUNT] = {0};
    const struct sweep *const sweep = &record->setup.sweep;
    if (!setup_open(arguments, ONE_ROW, NULL, &record->setup, &job->report.notes, error) ||
        !read_input(sweep->specs, at, input, error))
        return false;
    explain_input(sweep, sweep->specs, input, &record->explanation);
    explanation_report(&job->report, sweep, &record->explanation);
    report_rows(&job->report, (struct row_source){row_at, record, 1});
    job->report.unfold = "steps";
    return true;
}

static void release(void *memory)
{
    struct explain_record *const record = memory;
    explanation_free(&record->explanation);
    setup_close(&record->setup);
}

const struct command explain_command = {
    .id = COMMAND_EXPLAIN,
    .name = "explain",
    .summary = "follow one input through each operation, and mark where the result is lost",
    .examples = "actprec explain --fn gelu --fmt bf16 --compute fp32 --at -6",
    .record_size = sizeof(struct explain_record),
    .run = run,
    .free = release,
};
