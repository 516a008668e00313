#include "fix/words.h"

#include "base/memory.h"
#include "report/digits.h"
#include "sweep/fields.h"
#include "sweep/words/phrases.h"

#include <stdlib.h>

static const struct {
    enum input_class kind;
    const char *heading, *noun;
} spurious[] = {{CLASS_SPURIOUS_NONFINITE, "Spurious inf or NaN", "a spurious infinity or NaN"},
                {CLASS_SPURIOUS_ZERO, "Spurious zeros", "a spurious zero"},
                {CLASS_WRONG_SIGN, "Wrong signs", "the wrong sign"}};

static const struct totals *totals_of(const struct judged_formula *judged)
{
    return &judged->sweep.rows->tally.totals;
}

static const char *order_noun(const struct outcome *outcome)
{
    return outcome->before.sweep.specs->order == ORDER_VALUE ? "value" : "gradient";
}

/* The worst way in which it misses the budget, to follow "it". */
static struct phrase worst_miss(const struct judged_formula *judged)
{
    const struct totals *const totals = totals_of(judged);
    for (size_t i = 0; i < COUNT_OF(spurious); i++)
        if (totals->unexcused[spurious[i].kind].count)
            return phrase_printf("gives %s on %s of %s inputs", spurious[i].noun,
                                 digits_grouped(totals->unexcused[spurious[i].kind].count).text,
                                 digits_grouped(totals->inputs).text);
    if (judged->verdict.max_ulp > judged->check.rules.max_ulp)
        return phrase_printf("errs by up to %s ULP", digits_ulp(judged->verdict.max_ulp).text);
    if (judged->is_nan_at_infinity)
        return phrase_printf("gives NaN for an infinite input");
    return phrase_printf(totals->classes[CLASS_UNDECIDED].count
                             ? "has inputs whose exact result could not be decided"
                             : "gives a wrong finite result where it should overflow");
}

static void add_scope(struct text *text, const struct fix *fix)
{
    const struct sweep *const sweep = &fix->outcomes->before.sweep;
    char *const arithmetic = arithmetic_words(sweep->specs);
    text_printf(text, "within %s ULP", digits_exact(fix->max_ulp).text);
    if (sweep->run.atol >= 0)
        text_printf(text, " or %s", digits_exact(sweep->run.atol).text);
    if (!format_equal(&sweep->specs->format, &sweep->specs->inputs->format))
        text_printf(text, " of %s", sweep->specs->format.name);
    const struct totals *const totals = totals_of(&fix->outcomes->before);
    text_printf(text, " on all %s %s inputs",
                digits_grouped(totals->inputs - totals->classes[CLASS_UNDEFINED].count).text,
                sweep->specs->inputs->format.name);
    if (sweep->ranged)
        text_printf(text, " from %s to %s", digits_exact(sweep->lo).text, digits_exact(sweep->hi).text);
    text_printf(text, "%s, with %s", totals->classes[CLASS_UNDEFINED].count ? " at which the function is defined" : "",
                arithmetic);
    free(arithmetic);
}

static void say_success(struct report *report, const struct fix *fix)
{
    const bool is_changed = fix->outcomes[0].repair.formula || fix->outcomes[1].repair.formula;
    struct text scope = {0};
    add_scope(&scope, fix);
    report_say(report, "%s: the %s %s %s, and nothing is spurious.", is_changed ? "Repaired" : "Nothing to repair",
               order_noun(fix->outcomes), fix->count > 1 ? "and the gradient are" : "is", text_string(&scope));
    text_free(&scope);
    for (const struct outcome *outcome = fix->outcomes; outcome < fix->outcomes + fix->count; outcome++) {
        if (outcome->repair.formula && !outcome->before.meets_budget) {
            report_say(report, "The original %s %s.", order_noun(outcome), worst_miss(&outcome->before).text);
            break;
        }
    }
}

static void say_failure(struct report *report, const struct fix *fix, const struct fix *in_fp32)
{
    struct text scope = {0};
    add_scope(&scope, fix);
    report_say(report, "Not repaired: no formula was found that is %s.", text_string(&scope));
    text_free(&scope);
    for (const struct outcome *outcome = fix->outcomes; outcome < fix->outcomes + fix->count; outcome++)
        if (!outcome_result(outcome)->meets_budget)
            report_say(report, "The best %s %s.", order_noun(outcome), worst_miss(outcome_result(outcome)).text);
    if (in_fp32)
        report_say(report, fix_meets_budget(in_fp32) ? "With --compute fp32 the budget is met."
                                                     : "With fp32 arithmetic none was found either.");
}

/* The format's own overflow is no fault of a formula, but "repaired" must not hide it. */
static void say_overflow(struct report *report, const struct fix *fix)
{
    for (const struct outcome *outcome = fix->outcomes; outcome < fix->outcomes + fix->count; outcome++) {
        const struct row *const row = outcome->before.sweep.rows;
        if (!row->tally.totals.classes[CLASS_OVERFLOW].count)
            continue;
        report_say(report, "The exact %s itself overflows %s from x = %s.", order_noun(outcome), row->spec->format.name,
                   input_digits(row->spec, row->onset[CLASS_OVERFLOW]).text);
        return;
    }
}

/* The caller frees it. */
static char *regime_sentence(const struct repair *repair, int index)
{
    const struct repaired_regime *const regime = &repair->regimes[index];
    struct text text = {0};
    struct words faults = {0}, reasons = {0};
    if (regime->condition)
        text_printf(&text, "%s %s, the original ", index ? "Otherwise, where" : "Where", regime->condition);
    else
        text_add(&text, index ? "Elsewhere the original " : "The original ");
    const size_t counts[] = {regime->nonfinite, regime->zeros, regime->wrong_signs};
    for (size_t i = 0; i < COUNT_OF(spurious); i++)
        if (counts[i])
            words_add(&faults, phrase_printf("gives %s (%s input%s)", spurious[i].noun, digits_grouped(counts[i]).text,
                                             plural(counts[i]))
                                   .text);
    if (regime->inaccurate)
        words_add(&faults, phrase_printf("is inaccurate (%s input%s)", digits_grouped(regime->inaccurate).text,
                                         plural(regime->inaccurate))
                               .text);
    if (regime->is_nan_at_infinity && !regime->nonfinite)
        words_add(&faults, "gives NaN at infinity");
    text_add_list(&text, &faults, "and");
    text_printf(&text, "%s. The new formula ", faults.count ? "" : "is within the budget");
    for (int i = MOST_REASONS - 1; i >= 0; i--)
        if (regime->reasons[i])
            text_printf(&text, "%s%s", words_add_once(&reasons, regime->reasons[i]) ? ", and " : "",
                        regime->reasons[i]);
    text_add(&text, reasons.count ? "." : "is the function's own, with its terms collected.");
    words_free(&faults);
    words_free(&reasons);
    return text_take(&text);
}

static json_t *row_at(const void *record, size_t index)
{
    const struct outcome *const outcome = &((const struct fix *)record)->outcomes[index];
    const struct judged_formula *const result = outcome_result(outcome);
    json_t *const row = row_json(&result->sweep, result->sweep.rows), *const regimes = json_array();
    json_t *const before = row_json(&outcome->before.sweep, outcome->before.sweep.rows);
    json_object_set(json_object_get(before, "ulp"), "bias", json_object_get(before, "ulp.bias"));
    for (int k = 0; k < outcome->repair.regime_count; k++)
        json_array_append_new(regimes, json_pack("{s:s?, s:s}", "condition", outcome->repair.regimes[k].condition,
                                                 "formula", outcome->repair.regimes[k].formula));
    json_object_set_new(row, "operations", json_count(result->operations));
    json_object_set_new(row, "regimes", regimes);
    json_object_set_new(row, "before",
                        json_pack("{s:O, s:o, s:O, s:O}", "formula", json_object_get(before, "formula"), "operations",
                                  json_count(outcome->before.operations), "ulp", json_object_get(before, "ulp"),
                                  "classes", json_object_get(before, "classes")));
    json_decref(before);
    return row;
}

static void add_gate_case(struct report *report, const struct fix *fix, const struct outcome *outcome)
{
    const struct judged_formula *const result = outcome_result(outcome);
    struct gate_case item = {.group = copy_string("fix"),
                             .title = copy_string(order_noun(outcome)),
                             .key = row_identity_json(result->sweep.specs)};
    if (!result->meets_budget)
        breaches_add(&item.failures,
                     (struct breach){.rule = "max-ulp",
                                     .figure = "max",
                                     .limit = fix->max_ulp,
                                     .value = result->verdict.max_ulp,
                                     .message = string_printf("The best formula found %s.", worst_miss(result).text)});
    gate_add_case(&report->gate, item);
}

void fix_conclude(struct report *report, const struct fix *fix, const struct fix *in_fp32)
{
    if (fix_meets_budget(fix))
        say_success(report, fix);
    else
        say_failure(report, fix, in_fp32);
    say_overflow(report, fix);
    for (size_t i = 0; i < fix->count; i++) {
        const struct outcome *const outcome = &fix->outcomes[i];
        add_gate_case(report, fix, outcome);
        if (!outcome_result(outcome)->meets_budget)
            finding_add_row(report_find(report, "unrepaired", "The best %s %s.", order_noun(outcome),
                                        worst_miss(outcome_result(outcome)).text),
                            i);
        for (int k = 0; k < outcome->repair.regime_count; k++) {
            char *const sentence = regime_sentence(&outcome->repair, k);
            finding_add_row(report_find(report, "regime", "%s", sentence), i);
            free(sentence);
        }
    }
    report_rows(report, (struct row_source){row_at, fix, fix->count});
}

static void add_figures(struct table *table, const struct outcome *outcome, const struct judged_formula *judged)
{
    const struct totals *const totals = totals_of(judged);
    const char *const stage = !outcome->repair.formula ? "unchanged" : judged == &outcome->before ? "before" : "after";
    const enum tone tone = judged->meets_budget ? TONE_GOOD : TONE_BAD;
    table_end_row(table);
    table_cell(table, TONE_PLAIN, "%s, %s", order_noun(outcome), stage);
    table_cell(table, tone, "%s", digits_ulp(totals_max_ulp(totals)).text);
    for (size_t i = 0; i < COUNT_OF(spurious); i++) {
        const uint64_t count = totals->classes[spurious[i].kind].count;
        table_cell(table, count ? tone : TONE_PLAIN, "%s", digits_grouped(count).text);
    }
    table_cell(table, TONE_PLAIN, "%zu", judged->operations);
}

void fix_describe(struct report *report, const struct fix *fix)
{
    const struct outcome *const end = fix->outcomes + fix->count;
    for (const struct outcome *outcome = fix->outcomes; outcome < end; outcome++) {
        const bool is_value = outcome->before.sweep.specs->order == ORDER_VALUE;
        report_heading(report, NULL, "%s %s, for --%s", outcome->repair.formula ? "New" : "Unchanged",
                       order_noun(outcome), is_value ? "impl" : "grad-impl");
        char *const line = string_printf("%s\n", outcome_result(outcome)->sweep.specs->implementation.text);
        report_code(report, line);
        free(line);
        for (int k = 0; k < outcome->repair.regime_count; k++) {
            char *const sentence = regime_sentence(&outcome->repair, k);
            report_paragraph(report, TONE_PLAIN, NULL, "%s", sentence);
            free(sentence);
        }
    }
    report_heading(report, NULL, "Figures");
    struct table *const table = report_table(report, "lr", 1);
    table_headings(table, ",Max ULP");
    for (size_t i = 0; i < COUNT_OF(spurious); i++)
        table_cell(table, TONE_HEADING, "%s", spurious[i].heading);
    table_cell(table, TONE_HEADING, "Operations");
    for (const struct outcome *outcome = fix->outcomes; outcome < end; outcome++) {
        add_figures(table, outcome, &outcome->before);
        if (outcome->repair.formula)
            add_figures(table, outcome, &outcome->repaired);
    }
    report_paragraph(
        report, TONE_FAINT, NULL,
        "A ULP is the gap between two neighbouring values of the format. Add --emit c, cuda, torch or triton "
        "for code. Use the gradient as it is given: autograd through a where can give NaN.");
}
