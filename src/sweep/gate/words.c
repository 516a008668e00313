#include "sweep/gate/words.h"

#include "base/memory.h"
#include "base/text.h"
#include "sweep/fields.h"
#include "sweep/words/phrases.h"

#include <math.h>
#include <stdlib.h>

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
    const uint64_t count =
        remark->topic == TOPIC_ERROR || remark->topic == TOPIC_SHORTFALL ? 0 : (uint64_t)remark->after;
    const char *const kind =
        remark->topic == TOPIC_MISROUNDED ? flaw_names[FLAW_MISROUNDED] : class_names[remark->kind];
    if (remark->topic == TOPIC_ERROR)
        text_printf(text, "The largest error is %s ULP, above --max-ulp %s, which is exceeded within ", after.text,
                    limit.text);
    else if (remark->topic == TOPIC_SHORTFALL)
        text_printf(text,
                    "An overflow gives a finite result %s ULP from the largest value, above --max-ulp %s; the "
                    "overflows lie within ",
                    after.text, limit.text);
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

static const char *counted_inputs(const struct remark *remark)
{
    if (remark->figure == FIGURE_WRONG_OVERFLOW)
        return "overflows with a wrong finite result";
    return remark->kind == CLASS_OVERFLOW ? "overflows that became infinite or NaN" : class_names[remark->kind];
}

static void add_overflowing_inputs(struct text *text, const struct verdict *verdict, const struct remark *remark)
{
    const struct row_spec *const spec = verdict->row->spec;
    const char *const what = spec->inputs->histogram ? "is infinite, NaN or beyond" : "overflows";
    if (remark->topic == TOPIC_COUNT)
        text_printf(text,
                    "%s elements count as overflow, which --fail-on forbids; for %s of them the element itself %s %s",
                    digits_grouped((uint64_t)remark->after).text, digits_grouped((uint64_t)remark->from_inputs).text,
                    what, spec->inputs->format.name);
    else
        text_printf(text,
                    "The probability of overflow under %s is %s%s, above --fail-on's %s; of that, %s is the chance "
                    "that an input itself %s %s",
                    sweep_distribution_name(verdict->check->sweep), spec->input_count > 1 ? "up to " : "",
                    digits_rounded(remark->after, digits_apart(remark->before, remark->after)).text,
                    digits_rounded(remark->before, 15).text, digits_rounded(remark->from_inputs, 3).text, what,
                    spec->inputs->format.name);
}

static void add_change(struct text *text, const struct row *row, const struct remark *remark)
{
    const bool rose = !(remark->after < remark->before);
    const char *const moved = rose ? "rose" : "fell";
    if (remark->topic == TOPIC_COUNT) {
        text_printf(text, "The count of %s %s from %s to %s within ", counted_inputs(remark), moved,
                    digits_grouped((uint64_t)remark->before).text, digits_grouped((uint64_t)remark->after).text);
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

static char *remark_sentence(const struct verdict *verdict, const struct remark *remark)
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
    else if (remark->from_inputs > remark->after * 1e-9)
        add_overflowing_inputs(&text, verdict, remark);
    else
        add_breach(&text, verdict, remark);
    text_add(&text, ".");
    return text_take(&text);
}

/* A formula is explained step by step. A real kernel has no steps, so its one result is listed; that at an
 * infinity or NaN is shown by the gate on limits. */
static char *remark_command(const struct verdict *verdict, const struct remark *remark)
{
    const struct row_spec *const spec = verdict->row->spec;
    const struct sweep *const sweep = verdict->check->sweep;
    if (sweep->request.text[OPTION_CALLER])
        return NULL;
    const double *const input = remark->witness.input;
    const bool special = !isfinite(input[0]), explained = spec->arithmetic.kind != ARITHMETIC_EXTERNAL;
    struct text command = {0};
    text_add(&command, explained ? "actprec explain" : special ? "actprec" : "actprec table");
    add_row_options(&command, sweep, spec);
    for (int k = 0; explained && k < spec->input_count; k++)
        text_printf(&command, "%s%a", k ? "," : " --at ", input[k]);
    if (!explained)
        text_printf(&command, special ? " --fail-on limit" : " --range %a:%a", input[0], input[0]);
    return text_take(&command);
}

static void add_value(struct text *text, const char *label, const struct format *format, double value)
{
    if (isfinite(value) && value != 0)
        text_printf(text, "%s%s (%a)", label, format_digits(format, value).text, value);
    else
        text_printf(text, "%s%s", label, digits_exact(value).text);
}

static char *waiver_sentence(const struct check *check, const struct waiver *waiver)
{
    return string_printf(
        "%s%s%s:%s, %s input%s%s: \"%s\"%s", check->name ? check->name : "", check->name ? ": " : "",
        digits_exact(waiver->lo).text, digits_exact(waiver->hi).text, digits_grouped(waiver->inputs).text,
        plural(waiver->inputs), waiver->nonfinite ? ", non-finite results too" : "", waiver->reason,
        waiver->needed ? "" : ". This waiver is no longer needed; remove it, and --update any baseline.");
}

static void add_witness(struct breach *breach, const struct verdict *verdict, const struct remark *remark)
{
    const struct row_spec *const spec = verdict->row->spec;
    const struct witness *const witness = &remark->witness;
    struct text text = {0};
    breach->at = json_object();
    for (int k = 0; k < spec->input_count && k < INPUT_COUNT; k++) {
        text_printf(&text, "%s%s", k ? ", " : "At ", input_names[k]);
        add_value(&text, " = ", &spec->inputs->format, witness->input[k]);
        json_object_set_new(breach->at, input_names[k], json_double(witness->input[k]));
    }
    add_value(&text, ": computed ", &spec->format, witness->y);
    add_value(&text, ", correct ", &spec->format, witness->correct);
    text_add(&text, ".");
    json_object_update_new(breach->at, json_pack("{s:o, s:o, s:o}", "computed", json_double(witness->y), "correct",
                                                 json_double(witness->correct), "ulp", json_figure(witness->ulps)));
    breach->example = text_take(&text);
    breach->command = remark_command(verdict, remark);
}

static struct breach breach_of(const struct verdict *verdict, const struct remark *remark)
{
    static const char *const figures[] = {
        [TOPIC_COUNT] = "count",         [TOPIC_PROBABILITY] = "probability", [TOPIC_MISROUNDED] = "misrounded",
        [TOPIC_REVERSALS] = "reversals", [TOPIC_SPECIAL] = "special",         [TOPIC_NEW_ROW] = "new_row",
        [TOPIC_LOST_ROW] = "lost_row",   [TOPIC_SHORTFALL] = "shortfall"};
    const struct row *const row = verdict->row;
    struct breach breach = {
        rule_names[remark->rule], remark->topic == TOPIC_ERROR ? figure_names[remark->figure] : figures[remark->topic],
        .limit = remark->before, .value = remark->after, .message = remark_sentence(verdict, remark)};
    if (remark->topic == TOPIC_COUNT || remark->topic == TOPIC_PROBABILITY)
        breach.criterion = class_names[remark->kind];
    if (row && !row->spec->samples && remark->topic != TOPIC_SPECIAL && remark->topic != TOPIC_NEW_ROW)
        breach.range = json_pack("[f, f]", row_x(row->spec, remark->span.first), row_x(row->spec, remark->span.last));
    if (row && remark->witness.found)
        add_witness(&breach, verdict, remark);
    return breach;
}

static struct gate_case case_of(const struct verdict *verdict)
{
    char *const *const field = verdict->key.field;
    struct gate_case made = {.check = field[KEY_CHECK] ? copy_string(field[KEY_CHECK]) : NULL,
                             .group = copy_string(field[field[KEY_CHECK] ? KEY_CHECK : KEY_FUNCTION]),
                             .title = key_title(&verdict->key),
                             .key = verdict->failures.count || verdict->improvements.count ? key_json(&verdict->key)
                                                                                           : NULL};
    for (size_t i = 0; i < verdict->failures.count; i++)
        breaches_add(&made.failures, breach_of(verdict, &verdict->failures.items[i]));
    for (size_t i = 0; i < verdict->improvements.count; i++)
        breaches_add(&made.improvements, breach_of(verdict, &verdict->improvements.items[i]));
    for (size_t i = 0; verdict->check && i < verdict->check->rules.waivers.count; i++) {
        char *const sentence = waiver_sentence(verdict->check, &verdict->check->rules.waivers.items[i]);
        APPEND(made.notes.items, made.notes.count, string_printf("Waived: %s", sentence));
        free(sentence);
    }
    return made;
}

void gate_report_rows(const struct sweep_gate *gate, struct report *report)
{
    for (size_t i = 0; i < gate->check_count; i++)
        report_rows(report, sweep_rows(gate->checks[i].sweep));
    for (size_t i = 0; i < gate->rows_judged; i++)
        gate_add_case(&report->gate, case_of(&gate->verdicts[i]));
}

static void add_waiver(struct gate *gate, const struct check *check, const struct waiver *waiver)
{
    struct words *const list = waiver->needed ? &gate->waived : &gate->warnings;
    APPEND(list->items, list->count, waiver_sentence(check, waiver));
    json_array_append_new(gate->waivers,
                          json_pack("{s:o, s:[o, o], s:o, s:b, s:o, s:b}", "check", json_text(check->name), "range",
                                    json_double(waiver->lo), json_double(waiver->hi), "reason",
                                    json_text(waiver->reason), "nonfinite", waiver->nonfinite, "inputs",
                                    json_count(waiver->inputs), "needed", waiver->needed));
}

void gate_report_rest(const struct sweep_gate *gate, struct report *report)
{
    for (size_t i = gate->rows_judged; i < gate->verdict_count; i++)
        gate_add_case(&report->gate, case_of(&gate->verdicts[i]));
    report->gate.waivers = json_array();
    for (const struct check *check = gate->checks; check < gate->checks + gate->check_count; check++)
        for (size_t k = 0; k < check->rules.waivers.count; k++)
            add_waiver(&report->gate, check, &check->rules.waivers.items[k]);
    if (gate->use == BASELINE_UPDATE)
        text_printf(&report->gate.news, " Wrote the baseline %s.", gate->baseline_path);
    for (size_t i = 0; i < gate->rows_judged; i++) {
        const uint64_t samples = gate->verdicts[i].row->spec->samples;
        if (samples) {
            text_printf(&report->gate.news, " Inputs too many to try were judged on %s samples.",
                        digits_grouped(samples).text);
            break;
        }
    }
    struct words *const warnings = &report->gate.warnings;
    if (gate->baseline.lacks_wrong_overflows)
        words_add(
            warnings,
            "The baseline is older than the count of wrong overflows, which was not judged; rewrite it with --update.");
    for (size_t i = 0; i < gate->unjudged.count; i++)
        APPEND(warnings->items, warnings->count, string_printf("Not judged: %s.", gate->unjudged.items[i]));
    for (size_t i = 0; i < gate->dropped.count; i++)
        APPEND(warnings->items, warnings->count,
               string_printf("Dropped from the baseline: %s.", gate->dropped.items[i]));
}
