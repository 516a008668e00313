#include "analysis/sweep/breakdown.h"

#include "base/memory.h"

#include <math.h>

static const double narrow_ratio = 64, narrow_across_zero = 128;

bool sweep_range_is_narrow(const struct sweep *sweep)
{
    const double near = fmin(fabs(sweep->lo), fabs(sweep->hi)), far = fmax(fabs(sweep->lo), fabs(sweep->hi));
    const bool holds_zero = sweep->lo <= 0 && sweep->hi >= 0;
    return far <= (holds_zero ? narrow_across_zero : narrow_ratio * near);
}

void breakdown_prepare(const struct sweep *sweep, struct row *row)
{
    row->wants_bands = true;
    for (int i = 0; sweep_range_is_narrow(sweep) && i < EQUAL_PARTS; i++) {
        row->parts[row->part_count++] =
            inputs_below(row->inputs, sweep->lo + (sweep->hi - sweep->lo) * i / (double)EQUAL_PARTS);
        row_add_cut(row, row->parts[i]);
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

struct band *breakdown_bands(const struct row *row, size_t *count)
{
    struct band *bands = NULL;
    *count = 0;
    for (size_t i = 0; i < row->band_count; i++) {
        const struct band *const band = &row->bands[i];
        bool begins = i == 0 || (!row->part_count && !are_alike(&band[-1].totals, &band->totals));
        for (size_t k = 0; k < row->part_count; k++)
            begins |= row->parts[k] == band->span.first;
        if (begins || !bands) {
            APPEND(bands, *count, *band);
        } else {
            bands[*count - 1].span.last = band->span.last;
            totals_merge(&bands[*count - 1].totals, &band->totals);
        }
    }
    return bands;
}
