/* What can be settled only when all of a row's segments are at hand. */
#include "sweep/engine/reversals.h"
#include "sweep/engine/run.h"

/* In ULP. The fast engine bounds a smaller error, but may not know its size. */
static const double faint_error = 0x1p-40;

static void find_reversals_between(struct segments *segments, const struct row_spec *spec)
{
    struct reversal_finder finder = {.reference = piece_cache_formula(spec->reference), .format = &spec->format};
    for (size_t i = 1; i < segments->count; i++) {
        struct tally *const before = &segments->items[i - 1].tally, *const tally = &segments->items[i].tally;
        if (before->has_ends && tally->has_ends)
            reversals_try(&tally->totals.reversals, &finder, &before->last, &tally->first);
    }
    reversal_finder_free(&finder);
}

/* For a measured input with a faint error, whose y is therefore the value nearest to r. */
static void offer_faint(struct totals *totals, const struct row_spec *spec, struct evaluator *evaluator, double x)
{
    const struct formula *const formula = piece_cache_formula(spec->reference);
    const struct format nearest = format_unmodified(&spec->format);
    struct peak peak = {.input = {x}};
    const struct exact_result r = reference_at(evaluator, formula, peak.input, &spec->format);
    if (exact_status(r) != VALUE_KNOWN)
        return;
    peak.y = format_round(&nearest, r.value);
    peak.error = reference_distance(evaluator, peak.y);
    peak_merge(&totals->worst_abs, &peak);
    peak.error /= format_spacing(&spec->format, r.value);
    peak_merge(&totals->worst, &peak);
}

/* Such errors come from a tail of the function, which is monotonic as a rule; so the segment's ends are measured. */
static void find_faint_peaks(struct segment *segment, const struct row_spec *spec, struct evaluator *evaluator)
{
    struct totals *const totals = &segment->tally.totals;
    if (totals->measured.count < totals->inputs)
        return;
    struct totals exact = totals_empty();
    offer_faint(&exact, spec, evaluator, row_x(spec, segment->span.first));
    offer_faint(&exact, spec, evaluator, totals->worst.input[INPUT_X]);
    offer_faint(&exact, spec, evaluator, row_x(spec, segment->span.last));
    if (exact.worst.error >= 0) {
        totals->worst = exact.worst;
        totals->worst_abs = exact.worst_abs;
    }
}

void segments_join(struct segments *segments, const struct row_spec *spec)
{
    if (spec->input_count > 1)
        return;
    find_reversals_between(segments, spec);
    for (size_t i = 0; i < segments->count; i++)
        if (segments->items[i].tally.totals.worst.error >= faint_error)
            return;
    struct evaluator evaluator = {0};
    for (size_t i = 0; i < segments->count; i++)
        find_faint_peaks(&segments->items[i], spec, &evaluator);
    evaluator_free(&evaluator);
}
