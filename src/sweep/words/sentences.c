#include "sweep/words/sentences.h"

#include "report/style.h"

#include <math.h>

typedef void wording(struct text *text, const struct sweep *sweep, const struct row *row);

const char *computed_by(const struct sweep *sweep)
{
    return sweep->request.source ? "kernel" : "formula";
}

static const char *input_noun(const struct row_spec *spec)
{
    static const char *const nouns[INPUT_COUNT] = {"inputs", "pairs", "triples"};
    if (spec->inputs->histogram)
        return "elements";
    return spec->samples ? "samples" : nouns[spec->input_count - 1];
}

/* " for x >= 22 (chance 0.87%; 35 of 254 inputs)" */
static void add_occurrence(struct text *text, const struct row *row, enum input_class kind)
{
    const struct totals *const totals = &row->tally.totals;
    text_add(text, " for ");
    add_class_inputs(text, row, kind, OPEN_ENDS);
    if (kind == CLASS_OVERFLOW && !isnan(row->least_equal_overflow))
        text_printf(text, ", from |x| = |u| = %s", input_digits(row->spec, row->least_equal_overflow).text);
    else if (row->tally.runs[kind].count > MOST_RUNS_LISTED)
        text_printf(text, ", starting at x = %s", input_digits(row->spec, row->onset[kind]).text);
    text_printf(text, " (%s%s; %s of %s %s)", row->spec->inputs->histogram ? "" : "chance ",
                class_probability(row, kind).text, digits_grouped(totals->classes[kind].count).text,
                digits_grouped(totals->inputs).text, input_noun(row->spec));
}

static void say_nonfinite(struct text *text, const struct sweep *sweep, const struct row *row)
{
    text_printf(text, "the %s gives infinity or NaN, though the result fits,", computed_by(sweep));
    add_occurrence(text, row, CLASS_SPURIOUS_NONFINITE);
}

static void say_overflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    static const char *const outcomes[BECAME_COUNT] = {"becomes infinity", "becomes NaN", "saturates at ",
                                                       "comes out too small"};
    const char *joint = "the result overflows and ";
    for (int b = 0; b < BECAME_COUNT; b++) {
        if (!row->tally.totals.became[b])
            continue;
        text_printf(text, "%s%s%s", joint, outcomes[b],
                    b == BECAME_MAX ? format_digits(&row->spec->format, row->spec->format.max).text : "");
        joint = " or ";
    }
    add_occurrence(text, row, CLASS_OVERFLOW);
    if (row->has_quadratic_branch && row->overflow_given_positive >= 1e-9)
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
    text_printf(text, "the %s gives zero, though the format holds the result,", computed_by(sweep));
    add_occurrence(text, row, CLASS_SPURIOUS_ZERO);
}

static void say_underflow(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    const struct digits lost = digits_probability(row->underflow, true), zero = class_probability(row, CLASS_ZERO);
    text_printf(text, "%s of the results are lost to underflow (", lost.text);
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
    text_printf(text, "the %s gives the wrong sign", computed_by(sweep));
    add_occurrence(text, row, CLASS_WRONG_SIGN);
}

static void say_error(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const struct row_spec *const spec = row->spec;
    const struct totals *const totals = &row->tally.totals;
    text_printf(text, "the %s's error reaches %s ULP, at ", computed_by(sweep), digits_ulp(totals->worst.error).text);
    add_input(text, spec, totals->worst.input);
    text_printf(text, " (%s instead of %s)", format_digits(&spec->format, totals->worst.y + 0.0).text,
                format_digits(&spec->format, row->correct_at_worst + 0.0).text);
    if (!totals->above[ABOVE_ONE].any)
        return;
    text_add(text, "; errors above 1 ULP lie within ");
    add_span(text, spec, totals->above[ABOVE_ONE].span, BOTH_ENDS);
    text_printf(text, " (chance at most %s)", digits_probability(fmax(row->error_chance, 1e-300), true).text);
}

static void detail_error(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    const struct totals *const totals = &row->tally.totals;
    text_printf(text, "The largest absolute error is %s", digits_rounded(totals->worst_abs.error, 3).text);
    if (!totals->legacy) {
        text_add(text, ", at ");
        add_input(text, row->spec, totals->worst_abs.input);
    }
    text_add(text, ".");
}

static void say_bias(struct text *text, const struct sweep *sweep, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    const double bias = totals_bias(totals);
    text_printf(text, "the %s is biased: on average its results are %s ULP too %s in magnitude",
                totals->misrounded ? computed_by(sweep) : "rounding mode", digits_rounded(fabs(bias), 2).text,
                bias < 0 ? "small" : "large");
}

static void say_undefined(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    text_add(text, "the definition has no real value");
    add_occurrence(text, row, CLASS_UNDEFINED);
}

static void say_undecided(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    text_add(text, "the exact result could not be decided");
    add_occurrence(text, row, CLASS_UNDECIDED);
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
    [FINDING_NONFINITE] = {"Inf/NaN", say_nonfinite, NULL},
    [FINDING_OVERFLOW] = {"Overflow", say_overflow, detail_overflow},
    [FINDING_INPUT_OVERFLOW] = {"Inputs", say_input_overflow, detail_input_overflow},
    [FINDING_SPURIOUS_ZERO] = {"Lost", say_spurious_zero, NULL},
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

char *row_remedy(const struct sweep *sweep, const struct row *row)
{
    struct text text = {0};
    if (row->advice.variant)
        add_advice(&text, row);
    double input[INPUT_COUNT];
    if (row->spec->implementation.text && row_is_at_fault(row) && row_worst_input(row, input)) {
        text_printf(&text, "%s$ actprec explain", text.length ? "\n" : "");
        add_row_options(&text, sweep, row->spec);
        for (int k = 0; k < row->spec->input_count; k++)
            text_printf(&text, "%s%s", k ? "," : " --at ", input_digits(row->spec, input[k]).text);
    }
    return text_take(&text);
}
