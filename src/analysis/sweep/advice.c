#include "analysis/sweep/advice.h"

#include <math.h>

enum { MOST_RETRIED = 1 << 20 };

/* Another variant is worth naming if it has at most this share of the faults, or with no more faults, of the error. */
static const double clearly_less = 0.5;

bool row_is_at_fault(const struct row *row)
{
    return totals_faults(&row->tally.totals) > 0 || row->tally.totals.worst.error > 1;
}

bool row_worst_input(const struct row *row, double input[INPUT_COUNT])
{
    const struct totals *const totals = &row->tally.totals;
    const struct peak *const peak = totals->nonfinite.error >= 0 ? &totals->nonfinite : &totals->worst;
    memcpy(input, peak->input, sizeof peak->input);
    return peak->error >= 0;
}

/* `grad_impl` is the option's text, which only the row's own formula uses. */
static struct advice try_formula(const struct sweep *sweep, const struct row *row, struct span span, const char *impl,
                                 const char *grad_impl)
{
    struct sweep quiet = *sweep;
    quiet.request.progress = NULL;
    quiet.ranged = true; /* skips the search for a safe scale */
    struct row trial = {.function = row->function,
                        .order = row->order,
                        .format = row->format,
                        .arithmetic = row->arithmetic,
                        .inputs = row->inputs,
                        .span = span,
                        .input_count = row->input_count,
                        .samples = row->samples,
                        .reference = row->reference};
    struct error error;
    struct advice advice = {.span = span, .max_ulp = INFINITY, .faults = UINT64_MAX};
    if (function_implement(row->function, row->order, impl, grad_impl, &trial.implementation, &error) &&
        row_run(&quiet, &trial, &error))
        advice =
            (struct advice){impl, span, totals_max_ulp(&trial.tally.totals), totals_faults(&trial.tally.totals), false};
    row_free(&trial);
    return advice;
}

static void advise(const struct sweep *sweep, struct row *row)
{
    struct advice best = {NULL, row->span, row->tally.totals.worst.error, totals_faults(&row->tally.totals), false};
    double input[INPUT_COUNT];
    if (row->tally.totals.inputs > MOST_RETRIED) { /* then only the neighbourhood of the worst input is tried */
        if (row->input_count > 1 || !row_worst_input(row, input))
            return;
        const uint64_t centre = inputs_below(row->inputs, input[0]), reach = MOST_RETRIED / 2;
        const struct span near = {centre - row->span.first > reach ? centre - reach : row->span.first,
                                  row->span.last - centre > reach ? centre + reach : row->span.last};
        best = try_formula(sweep, row, near, sweep->request.text[SETTING_IMPL], sweep->request.text[SETTING_GRAD_IMPL]);
        best.variant = NULL;
    }
    /* "stable" is the second variant, and goes first so that it wins ties. */
    for (size_t i = 0; i < function_variant_count(row->function); i++) {
        const struct advice other =
            try_formula(sweep, row, best.span, function_variant(row->function, i < 2 ? 1 - i : i).name, NULL);
        const bool fewer_faults = best.faults && (double)other.faults <= clearly_less * (double)best.faults;
        const bool less_error = best.max_ulp > 1 && other.max_ulp <= fmax(1, clearly_less * best.max_ulp);
        if (fewer_faults || (other.faults <= best.faults && less_error))
            best = other;
    }
    /* No formula may be sound in narrow arithmetic; widening it is then the remedy. */
    struct row widened = *row;
    widened.arithmetic = (struct arithmetic){ARITHMETIC_FORMAT, format_named("fp32")};
    if ((best.faults || best.max_ulp > 1) && format_width(&row->format) < 32) {
        struct advice other = try_formula(sweep, &widened, best.span, "stable", NULL);
        other.in_fp32 = true;
        best = !other.faults && other.max_ulp <= 1 ? other : best;
    }
    row->advice = best;
}

void sweep_advise(struct sweep *sweep)
{
    for (size_t i = 0; !sweep->all_variants && i < sweep->row_count; i++) {
        struct row *const row = &sweep->rows[i];
        if (row->function->activation && row->implementation.text && row_is_at_fault(row))
            advise(sweep, row);
    }
}
