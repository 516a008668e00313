#include "explain/words.h"

#include "base/memory.h"
#include "report/report.h"
#include "sweep/fields.h"
#include "sweep/words/phrases.h"

#include <math.h>
#include <stdlib.h>

enum { SHOWN_DIGITS = 9 };

static struct digits shown(double value)
{
    return isnan(value) ? (struct digits){"NaN"} : digits_rounded(value, SHOWN_DIGITS);
}

/* An unrounded result is held within limits, at which it stands for something further out. */
static bool is_proxy(double value)
{
    return fabs(value) >= power_of_two(PROXY_EXPONENT) ||
           (value != 0 && fabs(value) < power_of_two(1 - PROXY_EXPONENT));
}

static struct digits shown_unrounded(double value)
{
    if (!is_proxy(value))
        return digits_rounded(value, 6);
    return fabs(value) > 1 ? (struct digits){"beyond 1e180 in size"} : (struct digits){"below 1e-180 in size"};
}

static struct digits shown_limit(const struct format *format, double limit)
{
    return format_is_fp64(format) ? digits_rounded(limit, 6) : format_digits(format, limit);
}

static void add_operands(struct text *text, const struct explained_step *step)
{
    text_add(text, "is given ");
    for (int k = 0; k < step->operand_count; k++)
        text_printf(text, "%s%s", k ? " and " : "", shown(step->operand[k]).text);
}

static void add_step_cause(struct text *text, const struct explained_step *step, enum cause cause)
{
    const struct format *const format = step->format;
    text_printf(text, "%s ", step->text);
    if (step->function) {
        text_printf(text, "gives %s", shown(step->value).text);
        if (!isnan(step->exact))
            text_printf(text, " instead of %s", shown(step->exact).text);
        text_printf(text, ". It is one operation here; --fn %s --compute fp32 explains its inside.", step->function);
    } else if (step->approximate) {
        text_printf(text, "is approximate, and may give %s for %s.", shown(step->value).text,
                    shown(step->operand[0]).text);
    } else if (cause == CAUSE_OVERFLOW) {
        text_printf(text, "is %s, but %s ends at %s, so it becomes %s.", shown_unrounded(step->unrounded).text,
                    format->name, shown_limit(format, format->max).text, shown(step->value).text);
    } else if (cause == CAUSE_UNDERFLOW) {
        text_printf(text, "is %s, below %s's smallest normal number, %s, so it becomes %s.",
                    shown_unrounded(step->unrounded).text, format->name, shown_limit(format, format->min_normal).text,
                    shown(step->value).text);
    } else if (cause == CAUSE_CANCELLATION) {
        add_operands(text, step);
        text_printf(text,
                    ". The leading digits cancel, and those that matter were already lost: it gives %s instead of %s.",
                    shown(step->value).text, digits_rounded(step->exact, 6).text);
    } else if (cause == CAUSE_INVALID) {
        add_operands(text, step);
        text_printf(text, ", where it has no real value, so it gives %s.", shown(step->value).text);
    } else {
        text_printf(text, "adds the most error: it gives %s instead of %s.", shown(step->value).text,
                    shown(step->exact).text);
    }
}

static void add_cause(struct text *text, const struct explanation *explanation)
{
    const double r = explanation->exact.value;
    const bool harmless =
        explanation->culprit && explanation->classified.measured && !explanation->classified.misrounded;
    text_printf(text, harmless ? "The largest loss on the way, harmless here, is by %s. " : "Cause: %s. ",
                cause_names[explanation->cause]);
    if (explanation->culprit)
        add_step_cause(text, explanation->culprit, explanation->cause);
    else
        text_printf(text,
                    "The code computes another function: with no rounding at all it gives %s, where the exact result "
                    "is %s. More precision will not mend that.",
                    shown(explanation->unrounded).text, is_proxy(r) ? shown_unrounded(r).text : shown(r).text);
}

static void add_outcome(struct text *text, const struct explanation *explanation)
{
    const struct row_spec *const spec = explanation->spec;
    const struct classification *const classified = &explanation->classified;
    char *const arithmetic = arithmetic_words(spec);
    text_printf(text, "The %s of %.300s in %s (%s%s) at ", order_words(spec->order), spec->function->label,
                spec->format.name, explanation->traits.typed ? "the code's own types; where it has none, " : "",
                arithmetic);
    free(arithmetic);
    add_input(text, spec, explanation->input);
    text_printf(text, " gives %s", shown(explanation->computed).text);
    if (!isfinite(explanation->input[0]))
        text_add(text, ".");
    else if (exact_status(explanation->exact) != VALUE_KNOWN)
        text_add(text, classified->classes >> CLASS_UNDEFINED & 1 ? "; the definition has no real value there."
                                                                  : "; the exact result could not be decided.");
    else if (!classified->measured)
        text_printf(text, "; the exact result is %s, which %s.", shown_unrounded(explanation->exact.value).text,
                    classified->classes >> CLASS_OVERFLOW & 1 ? "overflows whatever the formula"
                                                              : "the format can hold");
    else if (classified->misrounded)
        text_printf(text, "; the correct result is %s. The error is %s ULP.", shown(classified->correct).text,
                    digits_ulp(classified->ulps).text);
    else
        text_add(text, ", which is correctly rounded.");
}

static void add_step_row(struct table *table, const struct explanation *explanation, size_t index)
{
    const struct explained_step *const step = &explanation->steps[index];
    const bool fits = strlen(step->text) <= STEP_TEXT_WIDTH, blamed = step == explanation->culprit;
    const enum tone usual = step->feeds_result ? TONE_PLAIN : TONE_FAINT, tone = blamed ? TONE_BAD : usual;
    const struct digits error = isnan(step->exact) ? (struct digits){"-"} : digits_rounded(step->relative_error, 2);
    table_end_row(table);
    table_cell(table, tone, "%s#%zu", blamed ? "-> " : "", index + 1);
    table_cell(table, tone, "%.*s%s", fits ? STEP_TEXT_WIDTH : STEP_TEXT_WIDTH - 3, step->text, fits ? "" : "...");
    table_cell(table, tone, "%s", isnan(step->exact) ? "-" : shown(step->exact).text);
    table_cell(table, tone, "%s", shown(step->value).text);
    table_cell(table, tone, "%s", step->feeds_result ? error.text : "not used");
    if (explanation->traits.typed)
        table_cell(table, tone, "%s", step->format->name);
}

void explanation_report(struct report *report, const struct sweep *sweep, const struct explanation *explanation)
{
    report->title = string_printf("%.100s, step by step", explanation->spec->function->label);
    add_outcome(&report->summary, explanation);
    if (explanation->cause != CAUSE_NONE) {
        struct text cause = {0};
        add_cause(&cause, explanation);
        report_say(report, "%s", text_string(&cause));
        finding_add_row(report_find(report, cause_names[explanation->cause], "%s", text_string(&cause)), 0);
        text_free(&cause);
    }
    for (size_t i = 0; i < sweep->remarks.count; i++)
        report_say(report, "%s", sweep->remarks.items[i]);
    if (explanation->count == 0)
        return;
    struct table *const table = report_table(report, "rlr", 2);
    table_headings(table, explanation->traits.typed ? ",Step,Exact,Rounded,Rel. error,Type"
                                                    : ",Step,Exact,Rounded,Rel. error");
    for (size_t i = 0; i < explanation->count; i++)
        add_step_row(table, explanation, i);
}

static json_t *step_json(const struct explained_step *step)
{
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:b, s:s}", "op", step->op, "text", json_text(step->text), "value",
                     json_double(step->value), "exact", json_figure(step->exact), "relative_error",
                     json_figure(isnan(step->exact) ? NAN : step->relative_error), "used", step->feeds_result, "type",
                     step->format->name);
}

json_t *explanation_json(const struct explanation *explanation)
{
    json_t *const json = row_identity_json(explanation->spec), *const steps = json_array(), *culprit = json_null();
    for (int k = 0; k < explanation->spec->input_count; k++)
        json_object_set_new(json, input_names[k], json_double(explanation->input[k]));
    for (size_t i = 0; i < explanation->count; i++)
        json_array_append_new(steps, step_json(&explanation->steps[i]));
    if (explanation->culprit) {
        culprit = step_json(explanation->culprit);
        json_object_set_new(culprit, "step", json_count((uint64_t)(explanation->culprit - explanation->steps)));
    } else if (explanation->cause == CAUSE_FORMULA) {
        culprit = json_pack("{s:n, s:n, s:n, s:n}", "op", "text", "value", "step");
    }
    if (explanation->cause != CAUSE_NONE)
        json_object_set_new(culprit, "cause", json_string(cause_names[explanation->cause]));
    const double r = explanation->exact.value;
    json_object_set_new(json, "unrounded", json_figure(explanation->unrounded));
    json_object_set_new(json, "exact", json_figure(is_proxy(r) ? NAN : r + explanation->exact.rest));
    json_object_set_new(json, "computed", json_double(explanation->computed));
    json_object_set_new(json, "correct",
                        exact_status(explanation->exact) == VALUE_KNOWN ? json_double(explanation->classified.correct)
                                                                        : json_null());
    json_object_set_new(json, "ulp",
                        json_figure(explanation->classified.measured ? explanation->classified.ulps : NAN));
    json_object_set_new(json, "steps", steps);
    json_object_set_new(json, "culprit", culprit);
    return json;
}
