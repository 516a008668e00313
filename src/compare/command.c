/* actprec compare: two functions as mathematics. */
#include "options/command.h"
#include "compare/words.h"

struct compare_record {
    struct comparison comparison;
    struct comparison_curves curves; /* for --plot */
};

static bool run(const struct arguments *arguments, struct progress *progress, struct outcome *outcome,
                struct error *error)
{
    (void)progress;
    struct compare_record *const record = outcome->record;
    if (arguments->operands.count != 2)
        return fail_input(error,
                          "compare takes two functions, not %zu: names or quoted formulas, as in 'actprec compare "
                          "gelu gelu_tanh'",
                          arguments->operands.count);
    const struct compare_request request = {arguments->operands.items[0], arguments->operands.items[1],
                                            arguments->value[SETTING_RANGE], arguments->value[OPTION_FIT],
                                            arguments->value[OPTION_ABOVE] != NULL};
    return compare_run(&request, &record->comparison, error) &&
           ((!arguments->value[OPTION_PLOT] && !arguments->value[OPTION_VIEWS]) ||
            comparison_curves_of(&record->comparison, &record->curves, error));
}

static void release(void *memory)
{
    struct compare_record *const record = memory;
    comparison_free(&record->comparison);
}

static bool write_text(FILE *out, const struct outcome *outcome, struct error *error)
{
    (void)error;
    const struct compare_record *const record = outcome->record;
    comparison_print(out, &record->comparison);
    return true;
}

static json_t *document(const struct outcome *outcome)
{
    const struct compare_record *const record = outcome->record;
    return comparison_document(&record->comparison);
}

static struct chart draw(const struct outcome *outcome, const char *command_line)
{
    const struct compare_record *const record = outcome->record;
    return comparison_chart(&record->comparison, &record->curves, command_line);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "A B",
    .summary = "find the largest difference between two functions, as mathematics",
    .example = "actprec compare squareplus softplus --fit b",
    .record_size = sizeof(struct compare_record),
    .run = run,
    .free = release,
    .write = write_text,
    .document = document,
    .chart = draw,
};
