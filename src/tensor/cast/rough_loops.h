/* The bodies of the loops behind rough.h, for cast_loops.h to include. */
#ifndef ACTPREC_TENSOR_CAST_ROUGH_LOOPS_H
#define ACTPREC_TENSOR_CAST_ROUGH_LOOPS_H

#include "numerics/vector/cell_table.h"
#include "numerics/vector/lanes.h"
#include "numerics/vector/wide_floats.h"
#include "tensor/cast/cast.h"

#include <float.h>

enum { ROUGH_GROUP = 16 }; /* sums run in this many lanes on every processor */

static void estimate_sizes(const struct rough_cell *cells, const float *x, float *restrict sizes)
{
    /* The last place of this float is one step of a cell's variable. */
    static const float carrier = 0x1p23F / (LAST_OFFSET + 1);
    for (size_t i = 0; i < CAST_BATCH; i += WIDE) {
        __builtin_prefetch(x + i + CAST_BATCH, 0, 2);
        const float *row[WIDE];
        UNROLLED
        for (size_t lane = 0; lane < WIDE; lane++)
            row[lane] = cells[cell_number_at(x + i + lane)].coefficient;
        wide term[ROUGH_TERMS];
        load_wide_rows(row, term);
        const wide t = (wide)(((wide_int)load_wide(x + i) & LAST_OFFSET) | (int32_t)bits_of_float(carrier)) - carrier;
        store_wide(sizes + i, ((term[3] * t + term[2]) * t + term[1]) * t + term[0]);
    }
}

static void weigh_sizes(const float *weights, float limit, float *restrict sizes)
{
    const float inverse = 1 / limit;
    for (size_t i = 0; i < CAST_BATCH; i += WIDE) {
        __builtin_prefetch(weights + i + CAST_BATCH, 0, 2);
        const wide size = load_wide(sizes + i), weight = wide_magnitude(load_wide(weights + i)),
                   share = weight * inverse;
        const wide_int is_zero = weight == 0, is_usable = is_zero | ((share >= LEAST_WEIGHT_SHARE) & (share <= 1));
        const wide_int product = (wide_int)(size * share) | (is_zero & INT32_MIN), is_positive = size > 0;
        store_wide(sizes + i, (wide)(is_usable & ((is_positive & product) | (~is_positive & (wide_int)size))));
    }
}

INLINE double rough_total(const float lane[ROUGH_GROUP])
{
    float quarter[4];
    for (size_t i = 0; i < 4; i++)
        quarter[i] = (lane[i] + lane[i + 4]) + (lane[i + 8] + lane[i + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

static struct rough_sums cast_sizes(const struct cast_format *format, float margin, struct rough_batch *batch)
{
    _Alignas(64) float lane_sums[ROUGH_SUMS][ROUGH_GROUP];
    const wide min_normal = (float)format->min_normal - (wide){0};
    const float spacing = (float)format->relative_spacing, last_lost = (float)format->least / 2;
    wide_int zeros = {0}, stored_zeros = {0}, doubts = {0};
    wide largest = {0};
    for (size_t part = 0; part < ROUGH_GROUP; part += WIDE) {
        wide sums[ROUGH_SUMS] = {{0}};
        for (size_t i = part; i < CAST_BATCH; i += ROUGH_GROUP) {
            const wide size = load_wide(batch->sizes + i);
            const wide power = greater_wide((wide)((wide_int)size & FLOAT_EXPONENT_MASK), min_normal);
            const wide shift = power * (spacing / FLT_EPSILON), excess = ((size + shift) - shift) - size;
            const wide short_of_tie = power * (spacing * (0.5F - margin)) - wide_magnitude(excess);
            const wide_int is_stored_zero = size <= last_lost;
            /* Only sign bits count here. Taking 1 from the bits of +0 sets it, and from those of -0 clears it. */
            const wide_int doubt = (wide_int)short_of_tie | (wide_int)((wide_bits)size - 1);
            memcpy(batch->doubts + i, &doubt, sizeof doubt);
            doubts |= doubt;
            zeros += (wide_int)size >> 31;
            largest = greater_wide(size, largest);
            stored_zeros += is_stored_zero;
            sums[ROUGH_MASS] += size;
            sums[ROUGH_SQUARES] += size * size;
            sums[ROUGH_EXCESS] += excess;
            sums[ROUGH_SQUARED_ERROR] += excess * excess;
            sums[ROUGH_LOST_MASS] += (wide)(is_stored_zero & (wide_int)size);
        }
        UNROLLED
        for (size_t k = 0; k < ROUGH_SUMS; k++)
            store_wide(lane_sums[k] + part, sums[k]);
    }
    struct rough_sums totals = {.largest = greatest_wide_lane(largest),
                                .nonzeros = CAST_BATCH - wide_times_true(zeros),
                                .lost = wide_times_true(stored_zeros - zeros),
                                .in_doubt = wide_times_true(doubts >> 31) > 0};
    for (size_t k = 0; k < ROUGH_SUMS; k++)
        totals.of[k] = rough_total(lane_sums[k]);
    return totals;
}

#endif
