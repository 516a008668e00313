#include "sweep/words/sentences.h"

#include "report/report.h"
#include "sweep/witness.h"

#include <math.h>

typedef void wording(struct text *text, const struct sweep *sweep, const struct row *row);

static const char *input_noun(const struct row_spec *spec)
{
    static const char *const nouns[INPUT_COUNT] = {"inputs", "pairs", "triples"};
    if (spec->inputs->histogram)
        return "elements";
    return spec->samples ? "samples" : nouns[spec->input_count - 1];
}

/* " for x >= 22 (chance 0.87%; 35 of 254 inputs)" */
static void add_occurrence(struct text *text, const struct sweep *sweep, const struct row *row, enum input_class kind)
{
    const struct totals *const totals = &row->tally.totals;
    text_add(text, " for ");
    add_class_inputs(text, row, kind, OPEN_ENDS);
    if (kind == CLASS_OVERFLOW && !isnan(row->least_equal_overflow))
        text_printf(text, ", from |x| = |u| = %s", input_digits(row->spec, row->least_equal_overflow).text);
    else if (row->tally.runs[kind].count > MOST_RUNS_LISTED)
        text_printf(text, ", starting at x = %s", input_digits(row->spec, row->onset[kind]).text);
    text_add(text, " (");
    if (sweep_is_weighed(sweep))
        text_printf(text, "%s%s; ", row->spec->inputs->histogram ? "" : "chance ", class_probability(row, kind).text);
    text_printf(text, "%s of %s %s)", digits_grouped(totals->classes[kind].count).text,
                digits_grouped(totals->inputs).text, input_noun(row->spec));
}

static void say_other_function(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    text_printf(text, "%s computes another function: even without rounding it gives %s at ",
                computed_by(row->spec).text, digits_rounded(row->other_function, 6).text);
    add_input(text, row->spec, row->tally.totals.worst.input);
    text_printf(text, ", where %s is correct", format_digits(&row->spec->format, row->correct_at_worst + 0.0).text);
}

static void say_nonfinite(struct text *text, const struct sweep *sweep, const struct row *row)
{
    text_printf(text, "%s gives infinity or NaN, though the result fits,", computed_by(row->spec).text);
    add_occurrence(text, sweep, row, CLASS_SPURIOUS_NONFINITE);
}

static void say_nonfinite_data(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)row;
    const struct histogram *const data = sweep->request.histogram;
    text_printf(text, "%s of %s elements are infinite or NaN already, and are in no other figure",
                digits_grouped(data->nonfinite).text, digits_grouped(data->before[data->count] + data->nonfinite).text);
}

static void say_wrong_overflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    const struct totals *const totals = &row->tally.totals;
    text_printf(text, "%s hides an overflow behind a wrong finite value on %s of %s %s, such as %s at ",
                computed_by(row->spec).text, digits_grouped((uint64_t)totals->wrong_overflows).text,
                digits_grouped(totals->inputs).text, input_noun(row->spec),
                format_digits(&row->spec->format, totals->shortfall.y + 0.0).text);
    add_input(text, row->spec, totals->shortfall.input);
}

static void say_overflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    static const char *const outcomes[BECAME_COUNT] = {"becomes infinity", "becomes NaN", "is clipped to ",
                                                       "comes out too small"};
    const char *joint = "the result overflows and ";
    for (int b = 0; b < BECAME_COUNT; b++) {
        if (!row->tally.totals.became[b])
            continue;
        text_printf(text, "%s%s%s", joint, outcomes[b],
                    b == BECAME_MAX ? format_digits(&row->spec->format, row->spec->format.max).text : "");
        joint = " or ";
    }
    add_occurrence(text, sweep, row, CLASS_OVERFLOW);
    if (sweep_is_weighed(sweep) && row->has_quadratic_branch && row->overflow_given_positive >= 1e-9)
        text_printf(text, ", which is %s of the quadratic branch",
                    digits_probability(row->overflow_given_positive, true).text);
}

static void detail_overflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    if (row->threshold_count == 1)
        text_printf(text, "The exact threshold is x = %s.", digits_rounded(row->thresholds[0], 6).text);
    if (row->threshold_count == 2)
        text_printf(text, "The exact thresholds are x = %s and %s.", digits_rounded(row->thresholds[0], 6).text,
                    digits_rounded(row->thresholds[1], 6).text);
    const struct format plain = format_unmodified(&row->spec->format);
    if (format_width(&plain) == 8 && !row->spec->format.saturate)
        text_printf(text, "%sA saturating cast gives %s instead; the usual pipeline is --fmt %s:sat --in bf16.",
                    text->length ? " " : "", format_digits(&plain, plain.max).text, plain.name);
}

static void say_input_overflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    text_printf(text, "%s of the inputs themselves overflow %s", digits_probability(row->inputs_beyond, true).text,
                row->spec->inputs->format.name);
}

static void detail_input_overflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    text_printf(text, "They count as the outermost %s values. A wider --in takes them as they are.",
                row->spec->inputs->format.name);
}

static void say_spurious_zero(struct text *text, const struct sweep *sweep, const struct row *row)
{
    text_printf(text, "%s gives zero, though the format holds the result,", computed_by(row->spec).text);
    add_occurrence(text, sweep, row, CLASS_SPURIOUS_ZERO);
}

static void say_underflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    if (!sweep_is_weighed(sweep)) {
        text_printf(text, "the result underflows to zero on %s of %s %s",
                    digits_grouped(row->tally.totals.classes[CLASS_UNDERFLOW_ZERO].count).text,
                    digits_grouped(row->tally.totals.inputs).text, input_noun(row->spec));
        return;
    }
    const struct digits lost = digits_probability(row->underflow, true), zero = class_probability(row, CLASS_ZERO);
    text_printf(text, "%s of the results underflow to zero (", lost.text);
    if (row->tally.totals.classes[CLASS_UNDERFLOW_ZERO].count)
        add_class_inputs(text, row, CLASS_UNDERFLOW_ZERO, OPEN_ENDS);
    else
        text_add(text, "x itself rounds to zero");
    text_add(text, ")");
    if (row->tally.totals.classes[CLASS_ZERO].probability > row->underflow && strcmp(lost.text, zero.text) != 0)
        text_printf(text, ", and %s are zero in all", zero.text);
}

static void say_wrong_sign(struct text *text, const struct sweep *sweep, const struct row *row)
{
    text_printf(text, "%s gives the wrong sign", computed_by(row->spec).text);
    add_occurrence(text, sweep, row, CLASS_WRONG_SIGN);
}

static void say_error(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const struct row_spec *const spec = row->spec;
    const struct totals *const totals = &row->tally.totals;
    text_printf(text, "%s is off by up to %s ULP, at ", computed_by(spec).text, digits_ulp(totals->worst.error).text);
    add_input(text, spec, totals->worst.input);
    text_printf(text, " (%s instead of %s, an absolute error of %s)",
                format_digits(&spec->format, totals->worst.y + 0.0).text,
                format_digits(&spec->format, row->correct_at_worst + 0.0).text,
                digits_rounded(row_error_at_worst(row), 2).text);
    if (totals->above[ABOVE_ONE].any && sweep_is_weighed(sweep))
        text_printf(text, "; the chance of over 1 ULP is at most %s",
                    digits_probability(fmax(row->error_chance, 1e-300), true).text);
}

static void detail_error(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    const struct totals *const totals = &row->tally.totals;
    if (totals->above[ABOVE_ONE].any) {
        text_add(text, "Errors above 1 ULP lie within ");
        add_span(text, row->spec, totals->above[ABOVE_ONE].span, BOTH_ENDS);
        text_add(text, ". ");
    }
    text_printf(text, "The largest absolute error is %s", digits_rounded(totals->worst_abs.error, 3).text);
    if (!isnan(totals->worst_abs.input[INPUT_X])) {
        text_add(text, ", at ");
        add_input(text, row->spec, totals->worst_abs.input);
    }
    text_add(text, ".");
}

static void say_bias(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    const double bias = totals_bias(totals);
    (void)sweep;
    text_printf(text, "%s is biased: on average its results are %s ULP too %s in magnitude",
                totals->misrounded ? computed_by(row->spec).text : "the rounding mode",
                digits_rounded(fabs(bias), 2).text, bias < 0 ? "small" : "large");
}

static void say_undefined(struct text *text, const struct sweep *sweep, const struct row *row)
{
    text_add(text, "the definition has no real value");
    add_occurrence(text, sweep, row, CLASS_UNDEFINED);
}

static void say_undecided(struct text *text, const struct sweep *sweep, const struct row *row)
{
    text_add(text, "the exact result could not be decided");
    add_occurrence(text, sweep, row, CLASS_UNDECIDED);
}

static void detail_undecided(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    (void)row;
    text_add(text, "Simplify the definition, or narrow --range.");
}

static void say_reversal(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    const uint64_t count = row->tally.totals.reversals.count;
    text_printf(
        text, "the result moves against the function between %s pair%s of neighbouring inputs, first from x = %s to %s",
        digits_grouped(count).text, count == 1 ? "" : "s",
        input_digits(row->spec, row->tally.totals.reversals.first[0]).text,
        input_digits(row->spec, row->tally.totals.reversals.first[1]).text);
}

static void say_limit(struct text *text, const struct sweep *sweep, const struct row *row)
{
    for (const struct special *special = row->special; special < row->special + row->special_count; special++)
        if (misses_limit(sweep, row, special) && !isnan(special->x))
            text_printf(text, "%sx = %s gives %s, where the limit is %s", text->length ? "; " : "",
                        digits_exact(special->x).text, isnan(special->y) ? "NaN" : digits_rounded(special->y, 6).text,
                        digits_rounded(special->limit, 6).text);
}

static void say_kink(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    for (size_t i = 0; i < row->kink_count; i++)
        text_printf(text, "%s%s", i ? " and " : "there is a jump at x = ", input_digits(row->spec, row->kinks[i]).text);
    text_add(text, row->kink_count == MAX_KINKS || isnan(row->kink_probability) ? ", and perhaps elsewhere" : "");
    text_add(text, ", where frameworks differ on the value");
}

static const struct {
    const char *label;
    wording *clause, *detail;
} wordings[FINDING_KINDS] = {
    [FINDING_OTHER_FUNCTION] = {"Formula", say_other_function, NULL},
    [FINDING_NONFINITE] = {"Inf/NaN", say_nonfinite, NULL},
    [FINDING_WRONG_OVERFLOW] = {"Overflow", say_wrong_overflow, NULL},
    [FINDING_NONFINITE_DATA] = {"Inputs", say_nonfinite_data, NULL},
    [FINDING_OVERFLOW] = {"Overflow", say_overflow, detail_overflow},
    [FINDING_INPUT_OVERFLOW] = {"Inputs", say_input_overflow, detail_input_overflow},
    [FINDING_SPURIOUS_ZERO] = {"False zero", say_spurious_zero, NULL},
    [FINDING_UNDERFLOW] = {"Underflow", say_underflow, NULL},
    [FINDING_WRONG_SIGN] = {"Sign", say_wrong_sign, NULL},
    [FINDING_ERROR] = {"Error", say_error, detail_error},
    [FINDING_BIAS] = {"Bias", say_bias, NULL},
    [FINDING_UNDEFINED] = {"No value", say_undefined, NULL},
    [FINDING_UNDECIDED] = {"Undecided", say_undecided, detail_undecided},
    [FINDING_REVERSAL] = {"Reversal", say_reversal, NULL},
    [FINDING_LIMIT] = {"Infinity", say_limit, NULL},
    [FINDING_KINK] = {"Kink", say_kink, NULL},
};

const char *finding_label(enum finding_kind kind)
{
    return wordings[kind].label;
}

static char *words_of(wording *say, const struct sweep *sweep, const struct row *row)
{
    struct text text = {0};
    if (say)
        say(&text, sweep, row);
    return text_take(&text);
}

char *finding_clause(const struct sweep *sweep, const struct row_finding *finding)
{
    return words_of(wordings[finding->kind].clause, sweep, finding->row);
}

char *finding_detail(const struct sweep *sweep, const struct row_finding *finding)
{
    return words_of(wordings[finding->kind].detail, sweep, finding->row);
}

static void add_advice(struct text *text, const struct row *row)
{
    const struct advice *const advice = &row->advice;
    text_printf(text, "--impl %s%s %s%s: %s ULP at most", advice->variant,
                advice->in_fp32 ? " with --compute fp32" : "",
                advice->max_ulp <= row->tally.totals.worst.error ? "does better" : "has fewer faults",
                span_length(advice->span) < span_length(row->spec->span) ? " around the worst input" : "",
                digits_ulp(advice->max_ulp).text);
    if (advice->faults)
        text_printf(text, ", with %s spurious result%s", digits_grouped(advice->faults).text,
                    advice->faults == 1 ? "" : "s");
    text_add(text, advice->faults || !totals_faults(&row->tally.totals) ? "." : ", and nothing spurious.");
}

/* An input of this very finding. */
static struct witness example_of(const struct sweep *sweep, const struct row_finding *finding)
{
    const struct row *const row = finding->row;
    const struct totals *const totals = &row->tally.totals;
    const enum input_class about = finding_traits[finding->kind].about;
    if (finding->kind == FINDING_NONFINITE)
        return witness_of_peak(row, &totals->nonfinite);
    if (finding->kind == FINDING_WRONG_OVERFLOW)
        return witness_of_peak(row, &totals->shortfall);
    if (finding->kind == FINDING_ERROR || finding->kind == FINDING_OTHER_FUNCTION)
        return witness_of_peak(row, &totals->worst);
    if (about == CLASS_COUNT || (row->spec->input_count > 1 && !finding->leads))
        return (struct witness){.found = false};
    const struct span from_onset = {inputs_below(row->spec->inputs, row->onset[about]), totals->extent[about].last};
    const bool in_extent = from_onset.first >= totals->extent[about].first && from_onset.first <= from_onset.last;
    return witness_search(sweep, row, (struct sought){about, ANY_RESULT, -1},
                          in_extent ? from_onset : totals->extent[about]);
}

char *finding_remedy(const struct sweep *sweep, const struct row_finding *finding, bool first_of_row)
{
    const struct row_spec *const spec = finding->row->spec;
    struct text text = {0};
    if (finding_traits[finding->kind].blame != BLAME_FORMULA || finding->severity == SEVERITY_NOTE ||
        !spec->implementation.text)
        return text_take(&text);
    if (first_of_row && finding->row->advice.variant)
        add_advice(&text, finding->row);
    const struct witness example = example_of(sweep, finding);
    if (example.found) {
        text_printf(&text, "%s$ actprec explain", text.length ? "\n" : "");
        add_row_options(&text, sweep, spec);
        for (int k = 0; k < spec->input_count && k < INPUT_COUNT; k++)
            text_printf(&text, "%s%s", k ? "," : " --at ", input_digits(spec, example.input[k]).text);
    }
    if (row_can_be_repaired(spec) && !(finding->row->advice.variant && advice_is_sound(&finding->row->advice))) {
        text_printf(&text, "%s$ actprec fix", text.length ? "\n" : "");
        add_fix_options(&text, sweep, spec);
    }
    return text_take(&text);
}
