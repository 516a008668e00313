#include "analysis/plot/bins.h"

#include "analysis/sweep/breakdown.h"
#include "base/memory.h"

#include <math.h>

struct scale row_x_scale(const struct sweep *sweep, const struct row *row)
{
    const double lo = row_x(row, row->span.first), hi = row_x(row, row->span.last);
    if (lo == hi)
        return scale_padded((struct scale){.lo = lo, .hi = hi}, 0, 0);
    if (sweep_range_is_narrow(sweep))
        return (struct scale){.lo = sweep->lo, .hi = sweep->hi};
    /* Subnormal inputs are evenly spaced, and data often has nothing near them. */
    const struct inputs *const inputs = row->inputs;
    const uint64_t positive = inputs_below(inputs, inputs->format.least), negatives = inputs_below(inputs, 0);
    const double nearest = fmin(positive < inputs->count ? row_x(row, positive) : INFINITY,
                                negatives > 0 ? -row_x(row, negatives - 1) : INFINITY);
    const double linear_below = lo > 0 ? lo : hi < 0 ? -hi : fmax(inputs->format.min_normal, nearest);
    return scale_focused((struct scale){.kind = SCALE_SIGNED_LOG, .lo = lo, .hi = hi, .linear_below = linear_below});
}

/* The first position of a bin. */
static uint64_t bin_start(const struct row *row, const struct scale *scale, size_t bin)
{
    if (span_length(row->span) <= PLOT_BINS)
        return row->span.first + bin;
    return inputs_below(row->inputs, scale_value(scale, (double)bin / (double)PLOT_BINS));
}

void bins_prepare(const struct sweep *sweep, struct row *row)
{
    row->wants_map = row->input_count > 1 && !row->samples;
    const struct scale scale = row_x_scale(sweep, row);
    for (size_t bin = 1; row->input_count == 1 && bin < PLOT_BINS; bin++)
        row_add_cut(row, bin_start(row, &scale, bin));
}

struct band *bins_of(const struct sweep *sweep, const struct row *row, size_t *count)
{
    const struct scale scale = row_x_scale(sweep, row);
    struct band *bins = NULL;
    size_t next = 1;
    *count = 0;
    for (size_t i = 0; i < row->band_count; i++) {
        const struct band *const band = &row->bands[i];
        const size_t before = next;
        while (next < PLOT_BINS && bin_start(row, &scale, next) <= band->span.first)
            next++;
        if (!bins || next > before) {
            APPEND(bins, *count, *band);
        } else {
            bins[*count - 1].span.last = band->span.last;
            totals_merge(&bins[*count - 1].totals, &band->totals);
        }
    }
    return bins;
}
