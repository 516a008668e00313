/* Findings that a better formula would remove. */
#include "output/sweep/sentences.h"

#include "output/style.h"

#include <math.h>

static void add_class(struct text *text, const struct row *row, enum input_class kind, const char *outcome)
{
    const uint64_t count = row->tally.totals.classes[kind].count;
    if (!count)
        return;
    text_printf(text, "%s%s for ", text->length ? "\n" : "", outcome);
    add_class_inputs(text, row, kind, BOTH_ENDS);
    text_printf(text, " (%s input%s, probability %s).", digits_grouped(count).text, count == 1 ? "" : "s",
                class_probability(row, kind).text);
}

static void add_error(struct text *text, const struct row *row)
{
    const struct totals *const totals = &row->tally.totals;
    const enum error_level level = totals->worst.error > error_levels[ABOVE_ONE] ? ABOVE_ONE : ABOVE_HALF;
    const bool directed = row->spec->format.rounding > ROUND_NEAREST_AWAY || row->spec->format.flush;
    if (totals->worst.error <= error_levels[level] || !totals->misrounded ||
        (level == ABOVE_HALF && (directed || text->length)))
        return;
    text_printf(text, "%sLargest error %s ULP, at ", text->length ? "\n" : "", digits_ulp(totals->worst.error).text);
    add_input(text, row->spec, totals->worst.input);
    text_printf(text, ": %s instead of %s.", format_digits(&row->spec->format, totals->worst.y + 0.0).text,
                format_digits(&row->spec->format, row->correct_at_worst + 0.0).text);
    if (row->spec->input_count == 1 && span_length(totals->above[level].span) > 1) {
        text_printf(text, " Errors above %g ULP lie within ", error_levels[level]);
        add_span(text, row->spec, totals->above[level].span, BOTH_ENDS);
        text_add(text, ".");
    }
}

static void add_advice(struct text *text, const struct row *row)
{
    const struct advice *const advice = &row->advice;
    if (!advice->variant)
        return;
    text_printf(text, "\n--impl %s%s does better%s: %s ULP at most", advice->variant,
                advice->in_fp32 ? " with --compute fp32" : "",
                span_length(advice->span) < span_length(row->spec->span) ? " around the worst input" : "",
                digits_ulp(advice->max_ulp).text);
    if (advice->faults)
        text_printf(text, ", with %s spurious result%s", digits_grouped(advice->faults).text,
                    advice->faults == 1 ? "" : "s");
    text_add(text, advice->faults || !totals_faults(&row->tally.totals) ? "." : ", and nothing spurious.");
}

void say_faults(struct text *text, const struct sweep *sweep, const struct row *row)
{
    add_class(text, row, CLASS_SPURIOUS_NONFINITE, "Infinity or NaN, though the result fits,");
    add_class(text, row, CLASS_WRONG_SIGN, "The wrong sign");
    add_class(text, row, CLASS_SPURIOUS_ZERO, "Zero, though the format holds the result,");
    add_error(text, row);
    add_advice(text, row);
    double input[INPUT_COUNT];
    if (!text->length || !row->spec->implementation.text || !row_worst_input(row, input))
        return;
    text_add(text, "\n$ actprec explain");
    add_row_options(text, sweep, row->spec);
    for (int k = 0; k < row->spec->input_count; k++)
        text_printf(text, "%s%s", k ? "," : " --at ", input_digits(row->spec, input[k]).text);
}

void say_specials(struct text *text, const struct sweep *sweep, const struct row *row)
{
    (void)sweep;
    for (size_t i = 0; i < row->special_count; i++) {
        const struct special *const special = &row->special[i];
        if (!special->has_y || !special->has_limit || isnan(special->x) || isfinite(special->y) ||
            same_value(special->y, format_round(&row->spec->format, special->limit)))
            continue;
        text_printf(text, "%sx = %s gives %s, where the limit is %s.", text->length ? " " : "",
                    digits_exact(special->x).text, isnan(special->y) ? "NaN" : digits_exact(special->y).text,
                    digits_rounded(special->limit, 6).text);
    }
}
