#include "sweep/conclude.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "sweep/breakdown.h"
#include "sweep/kinks.h"
#include "sweep/window.h"

#include <math.h>
#include <stdlib.h>

static bool begins_band(const struct row_spec *spec, const struct row_detail *detail, uint64_t position, size_t *cut)
{
    while (*cut < detail->cut_count && detail->cuts[*cut] < position)
        ++*cut;
    return (*cut < detail->cut_count && detail->cuts[*cut] == position) ||
           inputs_binade(spec->inputs, position).first == position;
}

static void fold_into_bands(struct row *row, const struct row_detail *detail, const struct segment *segment,
                            size_t *cut)
{
    const struct row_spec *const spec = row->spec;
    struct band band = {spec->samples ? spec->span : segment->span, totals_empty()};
    totals_merge(&band.totals, &segment->tally.totals);
    bands_add(&row->bands, &band, !spec->samples && begins_band(spec, detail, band.span.first, cut));
}

static void fold_into_map(struct row *row, const struct segment *segment)
{
    if (!row->map) {
        row->map = allocate((size_t)MAP_CELLS * MAP_CELLS, sizeof *row->map);
        for (size_t i = 0; i < (size_t)MAP_CELLS * MAP_CELLS; i++)
            row->map[i].max_ulp = -1;
    }
    size_t i = 0;
    for (struct span part; map_part(row->spec->span, i, &part) && part.last < segment->span.first;)
        i++;
    for (size_t j = 0; j < MAP_CELLS; j++) {
        struct cell *const cell = &row->map[i * MAP_CELLS + j];
        cell->max_ulp = fmaxf(cell->max_ulp, segment->cells[j].max_ulp);
        cell->classes |= segment->cells[j].classes;
    }
}

static void approach(double *onset, const struct row_spec *spec, struct span span)
{
    const double centre = distribution_centre(&spec->inputs->distribution);
    const double x = fmin(fmax(centre, row_x(spec, span.first)), row_x(spec, span.last));
    if (!(fabs(*onset - centre) < fabs(x - centre)))
        *onset = format_round(&spec->inputs->format, x) + 0.0;
}

static void fold_into_onsets(struct row *row, const struct totals *totals)
{
    for (enum input_class kind = 0; kind < CLASS_COUNT; kind++) {
        if (totals->classes[kind].count)
            approach(&row->onset[kind], row->spec, totals->extent[kind]);
    }
    if (!totals->above[ABOVE_ONE].any)
        return;
    approach(&row->error_onset, row->spec, totals->above[ABOVE_ONE].span);
    row->error_chance = fmin(row->error_chance + inputs_mass(row->spec->inputs, totals->above[ABOVE_ONE].span), 1);
}

/* The headline errors are measured again on MPFR, so that they carry none of the fast engine's slack. */
static void refine_peak(struct row *row, struct evaluator *evaluator, struct peak *peak, bool in_ulps)
{
    const struct formula *const formula = piece_cache_formula(row->spec->reference);
    if (peak->error < 0)
        return;
    const struct exact_result exact = reference_at(evaluator, formula, peak->input, &row->spec->format);
    if (peak == &row->tally.totals.worst)
        row->correct_at_worst = format_round(&row->spec->format, exact.value);
    if (exact_status(exact) == VALUE_KNOWN)
        peak->error =
            reference_distance(evaluator, peak->y) / (in_ulps ? format_spacing(&row->spec->format, exact.value) : 1);
}

struct row row_fold(const struct row_spec *spec, const struct row_detail *detail, struct segments *segments)
{
    segments_join(segments, spec);
    struct row row = {.spec = spec, .tally.totals = totals_empty()};
    row.error_onset = row.other_function = NAN;
    row.error_chance = spec->input_count == 1 ? 0 : NAN;
    for (enum input_class kind = 0; kind < CLASS_COUNT; kind++)
        row.onset[kind] = NAN;
    size_t cut = 0;
    for (size_t i = 0; i < segments->count; i++) {
        const struct segment *const segment = &segments->items[i];
        tally_merge(&row.tally, &segment->tally);
        fold_into_onsets(&row, &segment->tally.totals);
        if (detail->bands)
            fold_into_bands(&row, detail, segment, &cut);
        if (segment->cells)
            fold_into_map(&row, segment);
        for (size_t k = 0; k < segment->strips.count; k++)
            APPEND(row.overflows.items, row.overflows.count, segment->strips.items[k]);
    }
    double special_x[SPECIAL_INPUTS];
    row.special_count = row_special_inputs(spec, special_x);
    for (size_t i = 0; i < row.special_count; i++)
        row.special[i] = (struct special){.x = special_x[i], .y = segments->special_y[i]};
    segments_free(segments);

    struct evaluator evaluator = {0};
    refine_peak(&row, &evaluator, &row.tally.totals.worst, true);
    refine_peak(&row, &evaluator, &row.tally.totals.worst_unexcused, true);
    refine_peak(&row, &evaluator, &row.tally.totals.worst_abs, false);
    evaluator_free(&evaluator);
    return row;
}

/* The real x at which r starts or stops overflowing, between an input at which it does and one at which it does not. */
static double threshold_between(const struct row *row, struct evaluator *evaluator, double inside, double outside)
{
    enum { MOST_HALVINGS = 200 };
    const bool starts = outside < inside;
    struct bounds x = {starts ? outside : inside, starts ? inside : outside};
    for (int i = 0; i < MOST_HALVINGS; i++) {
        const double input[INPUT_COUNT] = {bounds_middle(x)};
        if (input[0] == x.lo || input[0] == x.hi)
            return starts ? x.hi : x.lo;
        const double r =
            reference_at(evaluator, piece_cache_formula(row->spec->reference), input, &row->spec->format).value;
        bounds_halve(&x, format_overflows(&row->spec->format, r) != starts);
    }
    return starts ? x.lo : x.hi; /* only zero is approached for so long */
}

static void find_thresholds(struct row *row, struct evaluator *evaluator)
{
    const struct runs *const runs = &row->tally.runs[CLASS_OVERFLOW];
    for (size_t i = 0; i < size_min(runs->kept, SHOWN_RUNS); i++) {
        const struct span run = runs->spans[i];
        if (run.first > row->spec->span.first)
            row->thresholds[row->threshold_count++] =
                threshold_between(row, evaluator, row_x(row->spec, run.first), row_x(row->spec, run.first - 1));
        if (run.last < row->spec->span.last)
            row->thresholds[row->threshold_count++] =
                threshold_between(row, evaluator, row_x(row->spec, run.last), row_x(row->spec, run.last + 1));
    }
}

static double least_equal_overflow(const struct row *row)
{
    double least = NAN;
    for (size_t i = 0; row->spec->input_count == 2 && i < row->overflows.count; i++) {
        const struct strip *const strip = &row->overflows.items[i];
        const double x = row_x(row->spec, strip->position[0]), lo = row_x(row->spec, strip->first),
                     hi = row_x(row->spec, strip->last);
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
                                           : reference_limit(evaluator, piece_cache_formula(row->spec->reference),
                                                             special->x < 0, function_is_tame(row->spec->function));
        special->has_limit = isnan(special->x) || !isnan(special->limit);
        special->has_y = row->spec->arithmetic.kind != ARITHMETIC_EXACT || special->has_limit;
        if (row->spec->arithmetic.kind == ARITHMETIC_EXACT)
            special->y = format_round(&row->spec->format, special->limit);
    }
}

static double chance_of_positive(const struct inputs *inputs)
{
    if (!inputs->histogram)
        return distribution_mass(&inputs->distribution, 0, INFINITY);
    struct span positive;
    return inputs_within(inputs, inputs->format.least, INFINITY, &positive) ? inputs_mass(inputs, positive) : 0;
}

static double overflow_given_positive(const struct row *row)
{
    const double chance = chance_of_positive(row->spec->inputs), joint = row->tally.totals.positive_overflow;
    /* Where x > 0 is itself rare, a joint probability that underflows says nothing of the ratio. */
    const bool lost = chance < 1e-6 && joint < 1e-305 && row_class_is_possible(row, CLASS_OVERFLOW);
    return chance > 0 && !lost ? fmin(joint / chance, 1) : NAN;
}

void sweep_conclude_row(struct sweep *sweep, size_t index, struct segments *segments)
{
    const struct row_spec *const spec = &sweep->specs[index];
    struct row *const row = &sweep->rows[index];
    *row = row_fold(spec, &sweep->details[index], segments);
    struct evaluator evaluator = {0};
    find_thresholds(row, &evaluator);
    find_limits(row, &evaluator);
    if (spec->order == ORDER_GRAD && spec->input_count == 1)
        row_find_kinks(row, &evaluator);
    row_find_window(sweep, row, &evaluator);
    evaluator_free(&evaluator);

    row->overflow_given_positive = overflow_given_positive(row);
    row->inputs_beyond = inputs_mass_beyond(spec->inputs);
    row->least_equal_overflow = least_equal_overflow(row);
    if (sweep->breakdown != BREAKDOWN_NONE)
        row->breakdown = breakdown_of(sweep, row);
}
