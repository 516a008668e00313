/* A model's gate in words. */
#include "model/words/report.h"

#include "base/memory.h"
#include "model/words/phrases.h"

#include <stdlib.h>

static char *say_failure(const struct model_report *report, const struct model_row *row)
{
    const struct stage_result *const result = model_row_result(report, row);
    const bool reached = row->safety == SAFETY_REACHABLE;
    return string_printf("%s, %s: %s %s, and %s holds %s", report->blocks[row->block].module, stage_names[row->stage],
                         reached ? "an input reaches" : "not proved safe; the bound is",
                         reached ? digits_at_least(result->reached).text : digits_at_most(result->bound).text,
                         row->format->name, digits_at_least(row->format->max).text);
}

static struct gate_case block_case(const struct model_report *report, struct model_gate gate, size_t block,
                                   const struct format *format)
{
    struct gate_case result = {.group = copy_string(report->name),
                               .title = string_printf("%s in %s", report->blocks[block].module, format->name)};
    const struct model_row *const worst = block_worst_row(report, block, format);
    if (!model_gate_fails(gate, worst))
        return result;
    struct text account = {0};
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (!has_stage(report, stage) || !model_gate_fails(gate, model_row_at(report, block, stage, format)))
            continue;
        char *const line = say_failure(report, model_row_at(report, block, stage, format));
        text_printf(&account, "%s%s", account.length ? "\n" : "", line);
        free(line);
    }
    result.message = say_failure(report, worst);
    result.account = text_take(&account);
    return result;
}

struct gate_cases model_gate_cases(const struct model_report *report, struct model_gate gate)
{
    struct gate_cases cases = {0};
    struct text counts = {0};
    size_t open = 0;
    for (const struct format *format = report->formats.items; format < report->formats.items + report->formats.count;
         format++) {
        const size_t before = cases.failed;
        for (size_t block = 0; block < report->block_count; block++)
            gate_cases_add(&cases, block_case(report, gate, block, format));
        text_printf(&counts, "%s%zu of %zu in %s", counts.length ? ", " : "", cases.failed - before,
                    report->block_count, format->name);
        open += count_blocks(report, format, SAFETY_OPEN);
    }
    cases.headline =
        string_printf("%s. Blocks %s: %s.", cases.failed ? "Failed" : "Passed",
                      gate.fails_from == SAFETY_OPEN ? "not proved safe" : "shown to overflow", text_string(&counts));
    if (open && gate.fails_from == SAFETY_REACHABLE)
        words_add(&cases.warnings,
                  "Open blocks pass this gate, though they may overflow; --fail-on unproved stops them.");
    text_free(&counts);
    return cases;
}

void model_gate_text(FILE *out, const struct model_report *report, struct model_gate gate)
{
    struct gate_cases cases = model_gate_cases(report, gate);
    struct words failures = {0};
    for (size_t i = 0; i < cases.count; i++)
        if (cases.items[i].message)
            words_add(&failures, cases.items[i].message);
    notes_print(out, "the gate failed", &failures);
    notes_print(out, NULL, &cases.warnings);
    words_free(&failures);
    gate_cases_free(&cases);
}
