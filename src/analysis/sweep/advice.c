#include "analysis/sweep/advice.h"
#include "analysis/sweep/conclude.h"

#include <math.h>

enum { MOST_RETRIED = 1 << 20 };

/* Another variant is worth naming if it has at most this share of the faults, or with no more faults, of the error. */
static const double clearly_less = 0.5;

/* `grad_impl` is the option's text, which only the row's own formula uses. */
static struct advice try_formula(const struct run_options *options, struct row_spec trial, const char *impl,
                                 const char *grad_impl)
{
    const struct row_detail totals_only = {0};
    struct segments segments = {0};
    struct error ignored;
    struct advice advice = {.span = trial.span, .max_ulp = INFINITY, .faults = UINT64_MAX};
    if (function_implement(trial.function, trial.order, impl, grad_impl, &trial.implementation, &ignored) &&
        row_run(&trial, &totals_only, options, &segments, &ignored)) {
        struct row row = row_fold(&trial, &totals_only, &segments);
        advice = (struct advice){impl, trial.span, totals_max_ulp(&row.tally.totals), totals_faults(&row.tally.totals),
                                 false};
        row_free(&row);
    }
    segments_free(&segments);
    implementation_free(&trial.implementation);
    return advice;
}

static struct advice advice_for(const struct sweep *sweep, const struct run_options *options, const struct row *row)
{
    struct advice best = {NULL, row->spec->span, row->tally.totals.worst.error, totals_faults(&row->tally.totals),
                          false};
    double input[INPUT_COUNT];
    if (row->tally.totals.inputs > MOST_RETRIED) { /* then only the neighbourhood of the worst input is tried */
        if (row->spec->input_count > 1 || !row_worst_input(row, input))
            return best;
        const uint64_t centre = inputs_below(row->spec->inputs, input[0]), reach = MOST_RETRIED / 2;
        const struct span near = {centre - row->spec->span.first > reach ? centre - reach : row->spec->span.first,
                                  row->spec->span.last - centre > reach ? centre + reach : row->spec->span.last};
        best = try_formula(options, row_within(row->spec, near), sweep->request.text[SETTING_IMPL],
                           sweep->request.text[SETTING_GRAD_IMPL]);
        best.variant = NULL;
    }
    /* "stable" is the second variant, and goes first so that it wins ties. */
    for (size_t i = 0; i < function_variant_count(row->spec->function); i++) {
        const struct advice other = try_formula(options, row_within(row->spec, best.span),
                                                function_variant(row->spec->function, i < 2 ? 1 - i : i).name, NULL);
        const bool fewer_faults = best.faults && (double)other.faults <= clearly_less * (double)best.faults;
        const bool less_error = best.max_ulp > 1 && other.max_ulp <= fmax(1, clearly_less * best.max_ulp);
        if (fewer_faults || (other.faults <= best.faults && less_error))
            best = other;
    }
    /* No formula may be sound in narrow arithmetic; widening it is then the remedy. */
    struct row_spec widened = row_within(row->spec, best.span);
    widened.arithmetic.kind = ARITHMETIC_FORMAT;
    widened.arithmetic.format = format_named("fp32");
    if ((best.faults || best.max_ulp > 1) && format_width(&row->spec->format) < 32) {
        struct advice other = try_formula(options, widened, "stable", NULL);
        other.in_fp32 = true;
        best = !other.faults && other.max_ulp <= 1 ? other : best;
    }
    return best;
}

void sweep_advise(struct sweep *sweep)
{
    struct run_options unwatched = sweep->run;
    unwatched.progress = NULL;
    for (size_t i = 0; !sweep->all_variants && i < sweep->row_count; i++) {
        struct row *const row = &sweep->rows[i];
        if (row->spec->function->activation && row->spec->implementation.text && row_is_at_fault(row))
            row->advice = advice_for(sweep, &unwatched, row);
    }
}
