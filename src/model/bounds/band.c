#include "model/bounds/band.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/number.h"
#include "model/bounds/matrix.h"
#include "numerics/exact/series.h"

#include <math.h>
#include <stdlib.h>

enum { PRECISION = 128, MAX_SEGMENTS = 1 << 17 };

/* A segment this short, beside its distance from zero or the floor, holds a jump, and is split no further. */
static const double shortest = 0x1p-40;
/* More than the few roundings of a segment's line, here and wherever it is evaluated. */
static const double line_rounding = 0x1p-48;

/* A point, with an enclosure of the function there. */
struct knot {
    double x;
    struct bounds value;
};

struct band_builder {
    struct activation_band *band;
    const struct formula *formula;
    struct evaluator range, point;
};

static struct bounds bounds_of_interval(interval values)
{
    return (struct bounds){mpfr_get_d(values->lo.value, MPFR_RNDD), mpfr_get_d(values->hi.value, MPFR_RNDU)};
}

static struct bounds enclose(struct evaluator *evaluator, const struct formula *formula, const struct place *place)
{
    const struct node_state *const state = evaluate(evaluator, formula, place);
    const struct bounds unknown = {-INFINITY, INFINITY};
    const struct bounds value =
        state->status == VALUE_KNOWN ? bounds_of_interval(enclosure_range(&evaluator->domain, state->value)) : unknown;
    return value.lo <= value.hi ? value : unknown;
}

static struct knot knot_at(struct band_builder *builder, double x)
{
    evaluator_reset(&builder->point, PRECISION);
    return (struct knot){x, enclose(&builder->point, builder->formula, &(struct place){.value = {x}})};
}

/* The ends are left out, so that a branch which changes at one of them is settled. */
static struct bounds enclose_between(struct band_builder *builder, double start, double end)
{
    evaluator_reset(&builder->range, PRECISION);
    struct interval *const range = interval_new(&builder->range.arena);
    mpfr_set_d(range->lo.value, start, MPFR_RNDD);
    mpfr_set_d(range->hi.value, end, MPFR_RNDU);
    range->lo.open = range->hi.open = true;
    return enclose(&builder->range, builder->formula, &(struct place){.ranging = INPUT_X, .range = range});
}

static struct bounds term_of(const struct series *series, int index)
{
    return index < series->length ? bounds_of_interval(series->term[index]) : (struct bounds){0, 0};
}

static double distance_to_farthest(double value, struct bounds limits)
{
    return greater(limits.hi - value, value - limits.lo);
}

/* The line that is nearest to every value + rise t, for |t| <= 1, widened to hold the two ends as well. */
static struct band_segment segment_through(struct knot start, struct knot end, struct bounds value, struct bounds rise)
{
    const double half = (end.x - start.x) / 2, middle = value.lo / 2 + value.hi / 2,
                 mean_rise = rise.lo / 2 + rise.hi / 2;
    const double inside = distance_to_farthest(middle, value) + distance_to_farthest(mean_rise, rise);
    const double ends = greater(distance_to_farthest(middle - mean_rise, start.value),
                                distance_to_farthest(middle + mean_rise, end.value));
    const double error = greater(inside, ends);
    const double rounding = line_rounding * (fabs(middle) + fabs(mean_rise) + error);
    return (struct band_segment){start.x,          end.x,
                                 start.x + half,   middle,
                                 mean_rise / half, isfinite(inside + ends) ? error + rounding : INFINITY};
}

/* Taylor's theorem at the centre, which the point evaluator holds, with the second coefficient over the range. */
static bool tangent_segment(struct band_builder *builder, struct knot start, struct knot end,
                            struct band_segment *segment)
{
    const double half = (end.x - start.x) / 2;
    struct series everywhere, at_centre;
    if (!series_expand(builder->formula, &builder->range, &builder->range, INPUT_X, half, 3, &everywhere) ||
        !series_expand(builder->formula, &builder->range, &builder->point, INPUT_X, half, 2, &at_centre))
        return false;
    const struct bounds value = term_of(&at_centre, 0), bend = term_of(&everywhere, 2);
    const struct bounds bent = {value.lo + lesser(0, bend.lo), value.hi + greater(0, bend.hi)};
    *segment = segment_through(start, end, bent, term_of(&at_centre, 1));
    return true;
}

/* `centre` must be the last knot that was made. */
static struct band_segment best_segment(struct band_builder *builder, struct knot start, struct knot centre,
                                        struct knot end)
{
    const struct bounds inside = enclose_between(builder, start.x, end.x);
    const struct bounds all = {lesser(inside.lo, lesser(start.value.lo, end.value.lo)),
                               greater(inside.hi, greater(start.value.hi, end.value.hi))};
    const struct band_segment level = segment_through(start, end, all, (struct bounds){0, 0});
    struct band_segment tangent;
    const bool smooth = isfinite(level.error + centre.value.lo) && tangent_segment(builder, start, end, &tangent);
    return smooth && tangent.error < level.error ? tangent : level;
}

static bool cover_between(struct band_builder *builder, struct knot start, struct knot end, struct error *error)
{
    struct activation_band *const band = builder->band;
    const struct knot centre = knot_at(builder, start.x + (end.x - start.x) / 2);
    const struct band_segment segment = best_segment(builder, start, centre, end);
    const double least = fabs(segment.middle) - fabs(segment.slope) * (end.x - centre.x) - segment.error;
    const bool is_shortest = end.x - start.x <= shortest * greater(fabs(centre.x), band->floor);
    if (!is_shortest && !(segment.error <= BAND_TOLERANCE * greater(least, band->floor)))
        return cover_between(builder, start, centre, error) && cover_between(builder, centre, end, error);
    if (!isfinite(segment.error) || band->count == MAX_SEGMENTS)
        return fail_input(error, "the activation cannot be enclosed near %s, which the weights may reach",
                          digits_rounded(centre.x, 6).text);
    APPEND(band->segments, band->count, segment);
    return true;
}

bool band_cover(struct activation_band *band, const struct formula *formula, double reach, double floor,
                struct error *error)
{
    if (band->count && band->reach >= reach && band->floor <= floor)
        return true;
    /* Powers of two keep the halving exact. Some room to spare saves the next blocks a band of their own. */
    const struct activation_band wider = {.reach = greater(band->reach, ldexp(16, ilogb(greater(reach, 1)))),
                                          .floor =
                                              lesser(band->count ? band->floor : INFINITY, ldexp(0.5, ilogb(floor)))};
    band_free(band);
    *band = wider;
    struct band_builder builder = {.band = band, .formula = formula};
    const struct knot left = knot_at(&builder, -band->reach), zero = knot_at(&builder, 0),
                      right = knot_at(&builder, band->reach);
    const bool ok = cover_between(&builder, left, zero, error) && cover_between(&builder, zero, right, error);
    evaluator_free(&builder.range);
    evaluator_free(&builder.point);
    return ok;
}

void band_free(struct activation_band *band)
{
    free(band->segments);
    *band = (struct activation_band){0};
}
