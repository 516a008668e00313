#include "sweep/breakdown.h"

#include <math.h>

enum { EQUAL_PARTS = 16 };

static const double narrow_ratio = 64, narrow_across_zero = 128;

bool sweep_range_is_narrow(const struct sweep *sweep)
{
    const double near = fmin(fabs(sweep->lo), fabs(sweep->hi)), far = fmax(fabs(sweep->lo), fabs(sweep->hi));
    const bool holds_zero = sweep->lo <= 0 && sweep->hi >= 0;
    return far <= (holds_zero ? narrow_across_zero : narrow_ratio * near);
}

static uint64_t part_start(const struct sweep *sweep, const struct row_spec *spec, int part)
{
    return inputs_below(spec->inputs, sweep->lo + (sweep->hi - sweep->lo) * part / (double)EQUAL_PARTS);
}

void breakdown_prepare(struct sweep *sweep, enum breakdown wanted)
{
    sweep->breakdown = sweep_range_is_narrow(sweep) ? wanted : BREAKDOWN_BINADES;
    for (size_t i = 0; i < sweep->row_count; i++) {
        sweep->details[i].bands = true;
        for (int part = 0; sweep->breakdown == BREAKDOWN_EQUAL_PARTS && part < EQUAL_PARTS; part++)
            detail_add_cut(&sweep->details[i], part_start(sweep, &sweep->specs[i], part));
    }
}

/* Exact; correctly rounded; within an ULP; then by factors of 16. */
static int error_grade(const struct totals *totals)
{
    const double error = totals->worst.error;
    return error < 0 ? -1 : error < 1e-6 ? 0 : error <= 0.5 ? 1 : error <= 1 ? 2 : 3 + exponent_of(error) / 4;
}

/* None, some or all. */
static int share_grade(const struct totals *totals, int kind)
{
    return (totals->classes[kind].count > 0) + (totals->classes[kind].count == totals->inputs);
}

static bool are_alike(const struct totals *a, const struct totals *b)
{
    bool alike = error_grade(a) == error_grade(b);
    for (int c = 0; c < CLASS_COUNT; c++)
        alike = alike && (c == CLASS_SUBNORMAL || share_grade(a, c) == share_grade(b, c));
    return alike;
}

struct bands breakdown_of(const struct sweep *sweep, const struct row *row)
{
    const bool in_parts = sweep->breakdown == BREAKDOWN_EQUAL_PARTS;
    struct bands bands = {0};
    for (size_t i = 0; i < row->bands.count; i++) {
        const struct band *const band = &row->bands.items[i];
        bool begins = i == 0 || (!in_parts && !are_alike(&band[-1].totals, &band->totals));
        for (int part = 0; in_parts && part < EQUAL_PARTS; part++)
            begins |= part_start(sweep, row->spec, part) == band->span.first;
        bands_add(&bands, band, begins);
    }
    return bands;
}
