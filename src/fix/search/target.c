#include "fix/search/target.h"

#include "base/memory.h"
#include "sweep/engine/worker.h"

#include <stdlib.h>

enum { MOST_EDGES = 48 };

static struct demand demand_for(const struct target *target, struct exact_result r, double original)
{
    const struct format *const format = &target->spec->format;
    if (isnan(r.value))
        return (struct demand){DEMAND_NOTHING, .r = NAN, .original = original};
    const bool overflows = isinf(r.value) || format_overflows(format, r.value);
    return (struct demand){overflows ? DEMAND_OVERFLOW : DEMAND_VALUE, r.value, r.rest,
                           format_spacing(format, overflows ? format->max : r.value), original};
}

static bool add_block(void *context, const struct block *block)
{
    struct target *const target = context;
    for (size_t i = 0; i < block->n; i++) {
        target->x[target->count] = block->x[i];
        target->demands[target->count++] =
            demand_for(target, (struct exact_result){block->r[i], block->rest[i]}, block->y[i]);
    }
    return true;
}

bool needs_a_result(const struct sweep *sweep, const struct row *row, const struct special *special)
{
    const struct expr *const exact = piece_cache_formula(row->spec->reference)->expr;
    bool oscillates = false;
    for (size_t i = 0; i < exact->count; i++)
        oscillates |= exact->nodes[i].op == OP_SIN || exact->nodes[i].op == OP_COS;
    if (!isinf(special->x) || !sweep_reaches(sweep, special->x))
        return false;
    if (special->has_limit)
        return !isnan(format_round(&row->spec->format, special->limit));
    const struct totals *const totals = &row->tally.totals;
    const struct span undefined = totals->extent[CLASS_UNDEFINED], all = row->spec->span;
    const bool ends_undefined = totals->classes[CLASS_UNDEFINED].count &&
                                (special->x < 0 ? undefined.first == all.first : undefined.last == all.last);
    return !oscillates && !ends_undefined;
}

/* For a limit that cannot be proved: where the function is heading between 2^60 and 2^120. NaN if that is not known. */
static double apparent_limit(const struct row_spec *spec, double infinity)
{
    struct evaluator evaluator = {0};
    double r[2];
    for (int k = 0; k < 2; k++)
        r[k] = reference_at(&evaluator, piece_cache_formula(spec->reference),
                            (const double[INPUT_COUNT]){copysign(k ? 0x1p120 : 0x1p60, infinity)}, &spec->format)
                   .value;
    evaluator_free(&evaluator);
    if (fabs(r[1]) > 1.2 * fabs(r[0]))
        return copysign(INFINITY, r[1]);
    return fabs(r[1]) < 0.8 * fabs(r[0]) ? 0 : r[1];
}

/* `outermost` is the finite input beside it, whose result serves if nothing better is known. */
static void demand_limit(struct target *target, size_t place, size_t outermost, const struct special *special)
{
    double limit = special->has_limit ? special->limit : apparent_limit(target->spec, special->x);
    limit = isnan(limit) ? target->demands[outermost].r : limit;
    target->x[place] = special->x;
    target->demands[place] = demand_for(target, (struct exact_result){limit, 0}, special->y);
}

/* NULL if nothing is demanded there. */
static const struct special *special_at(const struct sweep *sweep, const struct row *row, double infinity)
{
    for (const struct special *special = row->special; special < row->special + row->special_count; special++)
        if (special->x == infinity && needs_a_result(sweep, row, special))
            return special;
    return NULL;
}

size_t target_place(const struct target *target, double x)
{
    const struct row_spec *const spec = target->spec;
    const uint64_t below = inputs_below(spec->inputs, x);
    const size_t finite = below < spec->span.first ? 0 : size_min(below - spec->span.first, span_length(spec->span));
    return finite + (target->x[0] == -INFINITY && x > -INFINITY);
}

/* Inputs on both sides of a root or a kink at which r changes its sign or its kind. */
static void choose_edges(const struct target *target, bool *chosen)
{
    size_t edges = 0;
    const size_t centre = target_place(target, 0);
    const struct format *const format = &target->spec->format;
    for (size_t k = 0; k < 2 * target->count && edges < MOST_EDGES; k++) {
        const size_t i = k % 2 ? centre + k / 2 : centre - k / 2;
        if (i == 0 || i >= target->count)
            continue;
        const struct demand *const a = &target->demands[i - 1], *const b = a + 1;
        if (a->kind != b->kind || (a->kind == DEMAND_VALUE && zone_of_r(format, a->r) != zone_of_r(format, b->r))) {
            chosen[i - 1] = chosen[i] = true;
            edges++;
        }
    }
}

/* Most of what happens to an activation happens between 2^-10 and 2^7, so the steps are short there. They are uneven,
 * so that the inputs have all their digits. */
static void choose_samples(struct target *target)
{
    bool *const chosen = allocate(target->count + 1, sizeof *chosen);
    choose_edges(target, chosen);
    for (double exponent = -134; exponent < 128;) {
        for (int sign = -1; sign <= 1; sign += 2)
            chosen[target_place(target, sign * exp2(exponent))] = true;
        exponent += exponent < -28 || exponent > 20 ? 4.113 : exponent < -10 || exponent > 7 ? 0.779 : 0.1171;
    }
    const size_t ends[] = {0, 1, target->count - 2, target->count - 1, target_place(target, 0)};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        chosen[size_min(ends[i], target->count)] = true;
    target->samples_before = allocate(target->count + 1, sizeof *target->samples_before);
    for (size_t i = 0; i < target->count; i++) {
        if ((chosen[i] || target->count <= MOST_SAMPLES) && target->demands[i].kind != DEMAND_NOTHING &&
            target->sample_count < MOST_SAMPLES)
            target->samples[target->sample_count++] = i;
        target->samples_before[i + 1] = (uint16_t)target->sample_count;
    }
    free(chosen);
}

bool target_open(struct target *target, const struct sweep *sweep, const struct row *row, double max_ulp,
                 struct error *error)
{
    const size_t most = span_length(row->spec->span) + 2;
    *target = (struct target){.spec = row->spec,
                              .max_ulp = max_ulp,
                              .atol = sweep->run.atol,
                              .x = allocate(most, sizeof *target->x),
                              .demands = allocate(most, sizeof *target->demands)};
    const struct special *const below = special_at(sweep, row, -INFINITY), *const above =
                                                                               special_at(sweep, row, INFINITY);
    target->count = below != NULL;
    if (!row_visit(row->spec, &sweep->run, add_block, target, error))
        return false;
    if (below)
        demand_limit(target, 0, 1, below);
    if (above)
        demand_limit(target, target->count, target->count - 1, above);
    target->count += above != NULL;
    choose_samples(target);
    return true;
}

void target_free(struct target *target)
{
    free(target->samples_before);
    free(target->x);
    free(target->demands);
}

grade target_grade(const struct target *target, size_t place, double y, double slack)
{
    const struct format *const format = &target->spec->format;
    const struct demand *const demand = &target->demands[place];
    double error = fabs((y - demand->r) - demand->rest);
    if (demand->kind == DEMAND_VALUE) {
        if (error <= target->atol)
            return 0;
        if (!isfinite(y) || (y == 0 ? fabs(demand->r) >= format->least : y * demand->r < 0))
            return GRADE_SPURIOUS;
    } else if (demand->kind == DEMAND_OVERFLOW) {
        if (!isfinite(y))
            return same_value(y, format_round(format, demand->r)) ? 0 : GRADE_SPURIOUS;
        error = fabs(y - copysign(format->max, demand->r));
    } else {
        return 0;
    }
    const double allowed = (target->max_ulp + slack) * demand->spacing;
    return error <= allowed ? 0 : (grade)size_min((size_t)exponent_of(error / allowed) + 1, GRADE_FAR_OFF);
}
