/* Looks for a variant that does better where a row's formula is at fault. */
#include "base/memory.h"
#include "sweep/conclude.h"
#include "sweep/findings.h"

#include <math.h>
#include <stdlib.h>

/* Each trial is a sweep of its own, so only the worst rows of a function get one, on at most so many inputs. */
enum { MOST_RETRIED = 1 << 20, ADVISED_ALONE = 4, ADVISED_AMONG_SEVERAL = 1 };

/* Another variant is worth naming if it has at most this share of the faults, or with no more faults, of the error. */
static const double clearly_less = 0.5;

static uint64_t all_faults(const struct totals *totals)
{
    return totals_faults(totals) + (uint64_t)fmax(totals->wrong_overflows, 0);
}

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
        advice =
            (struct advice){impl, trial.span, totals_max_ulp(&row.tally.totals), all_faults(&row.tally.totals), false};
        row_free(&row);
    }
    segments_free(&segments);
    implementation_free(&trial.implementation);
    return advice;
}

/* Rounding may cost up to 1 ULP where there were no results to measure; beyond that, a larger error is never better. */
static bool is_better(const struct advice *other, const struct advice *best)
{
    if (other->faults > best->faults || !(other->max_ulp <= fmax(1, best->max_ulp)))
        return false;
    return (best->faults && (double)other->faults <= clearly_less * (double)best->faults) ||
           (best->max_ulp > 1 && other->max_ulp <= fmax(1, clearly_less * best->max_ulp));
}

static struct advice advice_for(const struct sweep *sweep, const struct run_options *options, const struct row *row)
{
    const struct row_spec *const spec = row->spec;
    struct advice best = {NULL, spec->span, row->tally.totals.worst.error, all_faults(&row->tally.totals), false};
    double input[INPUT_COUNT];
    if (row->tally.totals.inputs > MOST_RETRIED) { /* then only the neighbourhood of the worst input is tried */
        if (spec->input_count > 1 || !row_worst_input(row, input))
            return best;
        const uint64_t centre = inputs_below(spec->inputs, input[0]), reach = MOST_RETRIED / 2;
        const struct span near = {centre - spec->span.first > reach ? centre - reach : spec->span.first,
                                  spec->span.last - centre > reach ? centre + reach : spec->span.last};
        best = try_formula(options, row_within(spec, near), sweep->request.text[OPTION_IMPL],
                           sweep->request.text[OPTION_GRAD_IMPL]);
        best.variant = NULL;
    }
    struct row_spec trial = row_within(spec, best.span);
    /* "stable" is the second variant, and goes first so that it wins ties. */
    for (size_t i = 0; i < function_variant_count(spec->function) && !advice_is_sound(&best); i++) {
        const char *const name = function_variant(spec->function, i < 2 ? 1 - i : i).name;
        if (strcmp(name, spec->implementation.name) == 0)
            continue;
        const struct advice other = try_formula(options, trial, name, NULL);
        best = is_better(&other, &best) ? other : best;
    }
    if (advice_is_sound(&best) || has_fp32_arithmetic(spec))
        return best;
    /* No formula may be sound in narrow arithmetic; widening it is then the remedy. */
    trial.arithmetic.kind = ARITHMETIC_FORMAT;
    trial.arithmetic.format = format_named("fp32");
    struct advice widened = try_formula(options, trial, "stable", NULL);
    widened.in_fp32 = true;
    return advice_is_sound(&widened) ? widened : best;
}

void sweep_advise(struct sweep *sweep, const struct row_findings *findings)
{
    struct run_options unwatched = sweep->run;
    unwatched.progress = NULL;
    size_t *const advised = allocate(sweep->functions.count, sizeof *advised);
    bool *const tried = allocate(sweep->row_count, sizeof *tried);
    const size_t most = sweep->functions.count > 1 ? ADVISED_AMONG_SEVERAL : ADVISED_ALONE;
    for (size_t i = 0; !sweep->all_variants && i < findings->count; i++) {
        const size_t index = (size_t)(findings->items[i].row - sweep->rows);
        struct row *const row = &sweep->rows[index];
        const struct function *const function = row->spec->function;
        if (finding_traits[findings->items[i].kind].blame != BLAME_FORMULA || tried[index] || !function->activation ||
            !row->spec->implementation.text || !row_is_at_fault(row) ||
            advised[function - sweep->functions.items]++ >= most)
            continue;
        tried[index] = true;
        row->advice = advice_for(sweep, &unwatched, row);
    }
    free(advised);
    free(tried);
}
