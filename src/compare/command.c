/* actprec compare: two functions as mathematics. */
#include "options/command.h"
#include "compare/words.h"

struct compare_record {
    struct comparison comparison;
    struct comparison_curves curves; /* for --plot */
};

static bool run(struct job *job, struct error *error)
{
    const struct arguments *const arguments = job->arguments;
    struct compare_record *const record = job->record;
    if (arguments->operands.count != 2)
        return fail_input(error,
                          "compare takes two functions, not %zu: names or quoted formulas, as in 'actprec compare "
                          "gelu gelu_tanh'",
                          arguments->operands.count);
    const struct compare_request request = {arguments->operands.items[0], arguments->operands.items[1],
                                            arguments->value[OPTION_RANGE], arguments->value[OPTION_FIT],
                                            arguments->value[OPTION_ABOVE] != NULL};
    if (!compare_run(&request, &record->comparison, error) ||
        (job_shows_pictures(job) && !comparison_curves_of(&record->comparison, &record->curves, error)))
        return false;
    comparison_report(&job->report, &record->comparison);
    if (job_shows_pictures(job))
        report_picture(&job->report, "compare", comparison_chart(&record->comparison, &record->curves));
    return true;
}

static void release(void *memory)
{
    struct compare_record *const record = memory;
    comparison_free(&record->comparison);
}

const struct command compare_command = {
    .id = COMMAND_COMPARE,
    .name = "compare",
    .operands = "A B",
    .summary = "find the largest difference between two functions, as mathematics",
    .examples = "actprec compare squareplus softplus --fit b",
    .record_size = sizeof(struct compare_record),
    .run = run,
    .free = release,
};
