/* Folds a row's segments, always in the same order, and derives the figures that need the whole row. */
#include "analysis/sweep/sweep.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

static bool begins_band(const struct row *row, uint64_t position, size_t *cut)
{
    while (*cut < row->cut_count && row->cuts[*cut] < position)
        ++*cut;
    return (*cut < row->cut_count && row->cuts[*cut] == position) ||
           inputs_binade(row->inputs, position).first == position;
}

static void fold_into_bands(struct row *row, const struct segment *segment, size_t *cut)
{
    const struct span span = row->samples ? row->span : segment->span;
    if (row->band_count == 0 || (!row->samples && begins_band(row, span.first, cut)))
        APPEND(row->bands, row->band_count, (struct band){span, totals_empty()});
    struct band *const band = &row->bands[row->band_count - 1];
    band->span.last = span.last;
    totals_merge(&band->totals, &segment->tally.totals);
}

static void fold_into_map(struct row *row, const struct segment *segment)
{
    if (!row->map) {
        row->map = allocate((size_t)MAP_CELLS * MAP_CELLS, sizeof *row->map);
        for (size_t i = 0; i < (size_t)MAP_CELLS * MAP_CELLS; i++)
            row->map[i].max_ulp = -1;
    }
    size_t i = 0;
    for (struct span part; map_part(row->span, i, &part) && part.last < segment->span.first;)
        i++;
    for (size_t j = 0; j < MAP_CELLS; j++) {
        struct cell *const cell = &row->map[i * MAP_CELLS + j];
        cell->max_ulp = fmaxf(cell->max_ulp, segment->cells[j].max_ulp);
        cell->classes |= segment->cells[j].classes;
    }
}

static void fold_segments(struct row *row)
{
    row->tally.totals = totals_empty();
    size_t cut = 0;
    for (size_t i = 0; i < row->segment_count; i++) {
        const struct segment *const segment = &row->segments[i];
        tally_merge(&row->tally, &segment->tally);
        if (row->wants_bands)
            fold_into_bands(row, segment, &cut);
        if (segment->cells)
            fold_into_map(row, segment);
        for (size_t k = 0; k < segment->strips.count; k++)
            APPEND(row->overflows.items, row->overflows.count, segment->strips.items[k]);
    }
    row_free_segments(row);
}

/* The headline errors are measured again on MPFR, so that they carry none of the fast engine's slack. */
static void refine_peak(struct row *row, struct evaluator *evaluator, struct peak *peak, bool in_ulps)
{
    const struct formula *const formula = piece_cache_formula(row->reference);
    if (peak->error < 0)
        return;
    const struct truth truth = reference_at(evaluator, formula, peak->input, &row->format);
    if (peak == &row->tally.totals.worst)
        row->correct_at_worst = format_round(&row->format, truth.value);
    if (truth_standing(truth) == VALUE_KNOWN)
        peak->error =
            reference_distance(evaluator, formula, peak->y) / (in_ulps ? format_spacing(&row->format, truth.value) : 1);
}

static double threshold_between(const struct row *row, struct evaluator *evaluator, double inside, double outside)
{
    for (int i = 0; i < 200; i++) {
        const double input[INPUT_COUNT] = {(inside + outside) / 2};
        if (input[0] == inside || input[0] == outside)
            return inside;
        const double r = reference_at(evaluator, piece_cache_formula(row->reference), input, &row->format).value;
        *(format_overflows(&row->format, r) ? &inside : &outside) = input[0];
    }
    return outside; /* only zero is approached for so long */
}

static void find_thresholds(struct row *row, struct evaluator *evaluator)
{
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    for (size_t i = 0; i < size_min(runs->kept, SHOWN_RUNS); i++) {
        const struct span run = runs->spans[i];
        if (run.first > row->span.first)
            row->thresholds[row->threshold_count++] =
                threshold_between(row, evaluator, row_x(row, run.first), row_x(row, run.first - 1));
        if (run.last < row->span.last)
            row->thresholds[row->threshold_count++] =
                threshold_between(row, evaluator, row_x(row, run.last), row_x(row, run.last + 1));
    }
}

static double least_equal_overflow(const struct row *row)
{
    double least = NAN;
    for (size_t i = 0; row->input_count == 2 && i < row->overflows.count; i++) {
        const struct strip *const strip = &row->overflows.items[i];
        const double x = row_x(row, strip->position[0]), lo = row_x(row, strip->first), hi = row_x(row, strip->last);
        if ((lo <= x && x <= hi) || (lo <= -x && -x <= hi))
            least = fmin(least, fabs(x));
    }
    return least;
}

static void find_limits(struct row *row, struct evaluator *evaluator)
{
    for (size_t i = 0; i < row->special_count; i++) {
        struct special *const special = &row->special[i];
        special->limit = isnan(special->x) ? NAN
                                           : reference_limit(evaluator, piece_cache_formula(row->reference),
                                                             special->x < 0, row->function->activation != NULL);
        special->has_limit = isnan(special->x) || !isnan(special->limit);
        special->has_y = row->arithmetic.kind != ARITHMETIC_EXACT || special->has_limit;
        if (row->arithmetic.kind == ARITHMETIC_EXACT)
            special->y = format_round(&row->format, special->limit);
    }
}

static void try_kink(struct row *row, struct evaluator *evaluator, double x)
{
    const double nudge = fmax(fabs(x), 0x1p-150) * 0x1p-50;
    double side[2];
    for (int i = 0; i < 2; i++) {
        const double input[INPUT_COUNT] = {i ? x + nudge : x - nudge};
        side[i] = reference_at(evaluator, piece_cache_formula(row->reference), input, &row->format).value;
    }
    bool is_new = fabs(side[0] - side[1]) > 1e-9 * fmax(1, fabs(side[0])) && row->kink_count < MAX_KINKS;
    for (size_t i = 0; i < row->kink_count; i++)
        is_new = is_new && row->kinks[i] != x;
    struct span span;
    if (is_new && x >= row_x(row, row->span.first) && x <= row_x(row, row->span.last) &&
        inputs_within(row->inputs, x, x, &span)) {
        row->kinks[row->kink_count++] = x + 0.0;
        row->kink_probability += inputs_mass(row->inputs, span);
    }
}

/* A kink that an input can hit exactly is at zero or at a number that the definition spells. */
static void find_kinks(struct row *row, struct evaluator *evaluator)
{
    enum { MOST_TRIED = 64 };
    const struct expr *const expr = piece_cache_formula(row->reference)->expr;
    try_kink(row, evaluator, 0);
    for (size_t i = 0; i < size_min(expr->number_count, MOST_TRIED); i++) {
        const double number = mpq_get_d(expr->numbers[i].value);
        if (number != 0 && format_round(&row->inputs->format, number) == number) {
            try_kink(row, evaluator, -number);
            try_kink(row, evaluator, number);
        }
    }
}

void row_conclude(const struct sweep *sweep, struct row *row)
{
    fold_segments(row);
    struct totals *const totals = &row->tally.totals;
    struct evaluator evaluator = {0};
    refine_peak(row, &evaluator, &totals->worst, true);
    refine_peak(row, &evaluator, &totals->worst_unexcused, true);
    refine_peak(row, &evaluator, &totals->worst_abs, false);
    find_thresholds(row, &evaluator);
    find_limits(row, &evaluator);
    if (row->order == ORDER_GRAD && row->input_count == 1)
        find_kinks(row, &evaluator);
    evaluator_free(&evaluator);

    struct span positive;
    const bool any =
        inputs_within(row->inputs, row->inputs->histogram ? row->inputs->format.least : 0, INFINITY, &positive);
    const double chance = !row->inputs->histogram ? distribution_mass(&sweep->distribution, 0, INFINITY)
                          : any                   ? inputs_mass(row->inputs, positive)
                                                  : 0;
    /* Where x > 0 is itself rare, a joint probability that underflows says nothing of the ratio. */
    const bool lost = chance < 1e-6 && totals->positive_overflow < 1e-305 && row_class_is_possible(row, CLASS_OVERFLOW);
    row->overflow_given_positive = chance > 0 && !lost ? fmin(totals->positive_overflow / chance, 1) : NAN;
    row->safe_scale = sweep->ranged ? NAN : row_scale_at_risk(row, sweep->risk);
    row->least_equal_overflow = least_equal_overflow(row);
}
