#include "sweep/kinks.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* One kink takes about two evaluations for each bit of the input format. */
enum { MOST_EVALUATIONS = 2000, PRECISION = 128 };

struct kink_search {
    const struct row_spec *spec;
    struct evaluator *evaluator;
    int evaluations_left;
    double *found; /* the kinks so far, in order */
    size_t count;
};

static bool jumps_at(const struct kink_search *search, double x)
{
    const double nudge = fmax(fabs(x), 0x1p-150) * 0x1p-50;
    double side[2];
    for (int i = 0; i < 2; i++) {
        const double input[INPUT_COUNT] = {i ? x + nudge : x - nudge};
        side[i] =
            reference_at(search->evaluator, piece_cache_formula(search->spec->reference), input, &search->spec->format)
                .value;
    }
    return fabs(side[0] - side[1]) > 1e-9 * fmax(1, fabs(side[0]));
}

static void try_input(struct kink_search *search, double x)
{
    size_t place = 0;
    while (place < search->count && search->found[place] < x)
        place++;
    if ((place < search->count && search->found[place] == x) || !jumps_at(search, x))
        return;
    APPEND(search->found, search->count, x);
    memmove(search->found + place + 1, search->found + place, (search->count - 1 - place) * sizeof x);
    search->found[place] = x + 0.0;
}

static bool is_settled(struct kink_search *search, const struct formula *step, struct span span)
{
    evaluator_reset(search->evaluator, PRECISION);
    struct interval *const range = interval_new(&search->evaluator->arena);
    mpfr_set_d(range->lo.value, row_x(search->spec, span.first), MPFR_RNDD);
    mpfr_set_d(range->hi.value, row_x(search->spec, span.last), MPFR_RNDU);
    range->lo.open = range->hi.open = false;
    return evaluate(search->evaluator, step, &(struct place){.ranging = INPUT_X, .range = range})->status !=
           VALUE_UNKNOWN;
}

/* Halves the span wherever the step function may change. The halves overlap, so a change at an input is inside one. */
static void search_span(struct kink_search *search, const struct formula *step, struct span span)
{
    if (search->evaluations_left-- <= 0 || (span_length(span) > 2 && is_settled(search, step, span)))
        return;
    if (span_length(span) <= 2) {
        try_input(search, row_x(search->spec, span.first));
        try_input(search, row_x(search->spec, span.last));
        return;
    }
    const uint64_t middle = (span.first + span.last) / 2;
    search_span(search, step, (struct span){span.first, middle});
    search_span(search, step, (struct span){middle, span.last});
}

/* A formula can jump only where one of its step functions does. */
void row_find_kinks(struct row *row, struct evaluator *evaluator)
{
    const struct row_spec *const spec = row->spec;
    const struct formula *const gradient = piece_cache_formula(spec->reference);
    struct kink_search search = {spec, evaluator, MOST_EVALUATIONS, NULL, 0};
    uint32_t *const uses = expr_uses(gradient->expr, gradient->root);
    for (node_id id = 0; id <= gradient->root; id++) {
        const enum op op = gradient->expr->nodes[id].op;
        if (uses[id] && (op_is_comparison(op) || op_is(op, FAMILY_TO_INTEGER) || op_is(op, FAMILY_ROUNDING)))
            search_span(&search, &(struct formula){gradient->expr, id}, spec->span);
    }
    free(uses);
    /* A step may change just outside the inputs. */
    try_input(&search, row_x(spec, spec->span.first));
    try_input(&search, row_x(spec, spec->span.last));
    row->kink_probability = search.evaluations_left < 0 ? NAN : 0;
    for (size_t i = 0; i < search.count; i++) {
        struct span span;
        if (inputs_within(spec->inputs, search.found[i], search.found[i], &span))
            row->kink_probability += inputs_mass(spec->inputs, span);
        if (row->kink_count < MAX_KINKS)
            row->kinks[row->kink_count++] = search.found[i];
    }
    free(search.found);
}
