#include "sweep/gate/words.h"

#include "base/memory.h"
#include "base/text.h"
#include "sweep/words/phrases.h"

#include <math.h>
#include <stdlib.h>

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

char *gate_headline(const struct gate *gate)
{
    return gate_headline_for(gate, gate->verdict_count, gate->failed);
}

char *gate_headline_for(const struct gate *gate, size_t rows, size_t failed)
{
    struct text text = {0};
    if (failed)
        text_printf(&text, "Gate failed: %s of %s row%s.", digits_grouped(failed).text, digits_grouped(rows).text,
                    plural(rows));
    else
        text_printf(&text, "Gate passed: %s row%s.", digits_grouped(rows).text, plural(rows));
    if (gate->use == BASELINE_UPDATE)
        text_printf(&text, " Wrote the baseline %s.", gate->baseline_path);
    if (gate->improved)
        text_printf(&text, " %s improved%s.", digits_grouped(gate->improved).text,
                    failed ? "" : "; lock that in with --update");
    return text_take(&text);
}

static void add_inputs(struct text *text, const struct row *row, struct span span)
{
    if (row->spec->samples)
        text_add(text, "the samples");
    else
        add_span(text, row->spec, span, BOTH_ENDS);
}

/* The fewest digits, from three on, that tell two figures apart. */
static int digits_apart(double a, double b)
{
    int significant = 3;
    while (significant < 17 && strcmp(digits_rounded(a, significant).text, digits_rounded(b, significant).text) == 0)
        significant++;
    return significant;
}

static void add_breach(struct text *text, const struct verdict *verdict, const struct remark *remark)
{
    const struct digits after = digits_rounded(remark->after, digits_apart(remark->before, remark->after));
    const struct digits limit = digits_rounded(remark->before, 15);
    const uint64_t count = remark->topic == TOPIC_ERROR ? 0 : (uint64_t)remark->after;
    const char *const kind =
        remark->topic == TOPIC_MISROUNDED ? flaw_names[FLAW_MISROUNDED] : class_names[remark->kind];
    if (remark->topic == TOPIC_ERROR)
        text_printf(text, "The largest error is %s ULP, above --max-ulp %s, which is exceeded within ", after.text,
                    limit.text);
    else if (remark->topic == TOPIC_REVERSALS)
        text_printf(text,
                    "The result moves against the function between %s pair%s of neighbouring inputs, which --fail-on "
                    "forbids, first within ",
                    digits_grouped(count).text, plural(count));
    else if (remark->topic != TOPIC_PROBABILITY)
        text_printf(text, "%s input%s %s, which --%s forbids, within ", digits_grouped(count).text,
                    count == 1 ? " is" : "s are", kind, rule_names[remark->rule]);
    else
        text_printf(text, "The probability of %s under %s is %s, above --fail-on's %s, within ", kind,
                    sweep_distribution_name(verdict->check->sweep), remark->after > 0 ? after.text : "under 1e-300",
                    limit.text);
    add_inputs(text, verdict->row, remark->span);
}

static void add_change(struct text *text, const struct row *row, const struct remark *remark)
{
    const bool rose = !(remark->after < remark->before);
    const char *const moved = rose ? "rose" : "fell";
    if (remark->topic == TOPIC_COUNT) {
        text_printf(text, "The count of %s %s from %s to %s within ",
                    remark->kind == CLASS_OVERFLOW ? "overflows that became infinite or NaN"
                                                   : class_names[remark->kind],
                    moved, digits_grouped((uint64_t)remark->before).text, digits_grouped((uint64_t)remark->after).text);
    } else {
        const int significant = digits_apart(remark->before, remark->after);
        text_printf(text, "The %s error %s from %s to %s ULP for ", remark->figure == FIGURE_MAX ? "largest" : "mean",
                    moved, isnan(remark->before) ? "none" : digits_rounded(remark->before, significant).text,
                    digits_rounded(remark->after, significant).text);
    }
    add_inputs(text, row, remark->span);
    if (remark->topic == TOPIC_ERROR && remark->binades > 1) {
        text_printf(text, "; it %s in %zu binades within ", moved, remark->binades);
        add_inputs(text, row, remark->reach);
    }
    if (remark->was_waived && rose)
        text_add(text, ". The baseline lacks inputs there that were waived then; --update adds them");
}

char *remark_sentence(const struct verdict *verdict, const struct remark *remark)
{
    const struct witness *const witness = &remark->witness;
    struct text text = {0};
    if (remark->topic == TOPIC_NEW_ROW)
        text_add(&text, "The baseline has no such row. If it is new, add it with --update");
    else if (remark->topic == TOPIC_LOST_ROW)
        text_add(&text, "The baseline has this row, and it was not run. If it is meant to go, drop it with --update");
    else if (remark->topic == TOPIC_SPECIAL && remark->rule == RULE_FAIL_ON)
        text_printf(&text, "The result at x = %s is not the function's limit, which --fail-on forbids",
                    digits_exact(witness->input[0]).text);
    else if (remark->topic == TOPIC_SPECIAL)
        text_printf(&text, "The result at x = %s is %s the function's limit", digits_exact(witness->input[0]).text,
                    same_value(witness->y, witness->correct) ? "now" : "no longer");
    else if (remark->rule == RULE_BASELINE)
        add_change(&text, verdict->row, remark);
    else
        add_breach(&text, verdict, remark);
    text_add(&text, ".");
    return text_take(&text);
}

static void add_verdict_options(struct text *command, const struct verdict *verdict)
{
    add_row_options(command, verdict->check->sweep, verdict->row->spec);
    text_add(command, verdict->check->kernel_options ? verdict->check->kernel_options : "");
}

/* A formula is explained step by step. A real kernel has no steps, so its one result is listed; that at an
 * infinity or NaN comes with any sweep. */
char *remark_command(const struct verdict *verdict, const struct remark *remark)
{
    const struct row *const row = verdict->row;
    if (!remark->witness.found ||
        (row->spec->arithmetic.kind == ARITHMETIC_EXTERNAL && !verdict->check->kernel_options))
        return NULL;
    const double *const input = remark->witness.input;
    const bool special = !isfinite(input[0]), explained = row->spec->arithmetic.kind != ARITHMETIC_EXTERNAL;
    struct text command = {0};
    text_add(&command, explained ? "actprec explain" : special ? "actprec" : "actprec table");
    add_verdict_options(&command, verdict);
    for (int k = 0; explained && k < row->spec->input_count; k++)
        text_printf(&command, "%s%a", k ? "," : " --at ", input[k]);
    if (!explained)
        text_printf(&command, special ? " --range 0:0 --json" : " --range %a:%a", input[0], input[0]);
    return text_take(&command);
}

static void add_value(struct text *text, const char *label, const struct format *format, double value)
{
    if (isfinite(value) && value != 0)
        text_printf(text, "%s%s (%a)", label, format_digits(format, value).text, value);
    else
        text_printf(text, "%s%s", label, digits_exact(value).text);
}

static void add_witness(struct text *text, const struct verdict *verdict, const struct remark *remark)
{
    static const char *const labels[INPUT_COUNT] = {"At x = ", ", u = ", ", v = "};
    const struct row *const row = verdict->row;
    const struct witness *const witness = &remark->witness;
    for (int k = 0; k < row->spec->input_count && k < INPUT_COUNT; k++)
        add_value(text, labels[k], &row->spec->inputs->format, witness->input[k]);
    add_value(text, ": computed ", &row->spec->format, witness->y);
    add_value(text, ", correct ", &row->spec->format, witness->correct);
    char *const command = remark_command(verdict, remark);
    text_printf(text, command ? ".\n$ %s\n" : ".\n", command);
    free(command);
}

static bool share_witness(const struct remark *a, const struct remark *b)
{
    bool same = b->witness.found;
    for (int k = 0; k < INPUT_COUNT; k++)
        same = same && same_value(a->witness.input[k], b->witness.input[k]);
    return same;
}

char *verdict_account(const struct verdict *verdict)
{
    struct text text = {0};
    for (size_t i = 0; i < verdict->failures.count; i++) {
        const struct remark *const remark = &verdict->failures.items[i];
        char *const sentence = remark_sentence(verdict, remark);
        text_printf(&text, "%s\n", sentence);
        free(sentence);
        if (remark->witness.found && (i + 1 == verdict->failures.count || !share_witness(remark, remark + 1)))
            add_witness(&text, verdict, remark);
    }
    return text_take(&text);
}

char *waiver_sentence(const struct check *check, const struct waiver *waiver)
{
    return string_printf(
        "%s%s%s:%s, %s input%s%s: \"%s\"%s", check->name ? check->name : "", check->name ? ": " : "",
        digits_exact(waiver->lo).text, digits_exact(waiver->hi).text, digits_grouped(waiver->inputs).text,
        plural(waiver->inputs), waiver->nonfinite ? ", non-finite results too" : "", waiver->reason,
        waiver->needed ? "" : ". This waiver is no longer needed; remove it, and --update any baseline.");
}

static void add_note(struct words *notes, const char *label, char *sentence)
{
    APPEND(notes->items, notes->count, string_printf("%s%s", label, sentence));
    free(sentence);
}

static struct gate_case case_of(const struct verdict *verdict)
{
    char *const *const field = verdict->key.field;
    struct gate_case made = {.group = copy_string(field[field[KEY_CHECK] ? KEY_CHECK : KEY_FUNCTION]),
                             .title = key_title(&verdict->key)};
    if (verdict->failures.count) {
        made.message = remark_sentence(verdict, verdict->failures.items);
        made.account = verdict_account(verdict);
    }
    for (size_t i = 0; i < verdict->improvements.count; i++)
        add_note(&made.notes, "Better: ", remark_sentence(verdict, &verdict->improvements.items[i]));
    for (size_t i = 0; verdict->check && i < verdict->check->rules.waivers.count; i++)
        add_note(&made.notes, "Waived: ", waiver_sentence(verdict->check, &verdict->check->rules.waivers.items[i]));
    return made;
}

struct gate_cases gate_cases_of(const struct gate *gate)
{
    struct gate_cases cases = {.headline = gate_headline(gate), .improved = gate->improved > 0};
    for (size_t i = 0; i < gate->verdict_count; i++)
        gate_cases_add(&cases, case_of(&gate->verdicts[i]));
    for (const struct check *check = gate->checks; check < gate->checks + gate->check_count; check++)
        for (size_t k = 0; k < check->rules.waivers.count; k++)
            if (!check->rules.waivers.items[k].needed)
                add_note(&cases.warnings, "", waiver_sentence(check, &check->rules.waivers.items[k]));
    return cases;
}
