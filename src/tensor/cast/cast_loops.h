/* The bodies of the casting loops, for the cast_*.c files to include. Rounding keeps the sign, so they work on
 * magnitudes. */
#ifndef ACTPREC_TENSOR_CAST_CAST_LOOPS_H
#define ACTPREC_TENSOR_CAST_CAST_LOOPS_H

#include "tensor/cast/cast.h"
#include "tensor/cast/rough_loops.h"

#include <float.h>

#define EVERY_CAST_LOOP largest_magnitude, moments, fill, cast, estimate_sizes, weigh_sizes, cast_sizes

INLINE double group_total(const double lane[CAST_GROUP])
{
    return ((lane[0] + lane[1]) + (lane[2] + lane[3])) + ((lane[4] + lane[5]) + (lane[6] + lane[7]));
}

/* Magnitudes order as their bits do, and the bits of an infinity or a NaN are above them all. */
INLINE int32_t greater_finite_bits(int32_t most, float value)
{
    int32_t size;
    memcpy(&size, &value, sizeof size);
    size &= INT32_MAX;
    size = size < FLOAT_EXPONENT_MASK ? size : 0;
    return size > most ? size : most;
}

/* A loop over integers in groups is one that compilers turn into vectors. */
static float largest_magnitude(const float *values, size_t n)
{
    int32_t most[CAST_GROUP] = {0}, overall = 0;
    size_t i = 0;
    for (; i + CAST_GROUP <= n; i += CAST_GROUP)
        for (size_t lane = 0; lane < CAST_GROUP; lane++)
            most[lane] = greater_finite_bits(most[lane], values[i + lane]);
    for (size_t lane = 0; lane < CAST_GROUP; lane++)
        overall = most[lane] > overall ? most[lane] : overall;
    for (; i < n; i++)
        overall = greater_finite_bits(overall, values[i]);
    float largest;
    memcpy(&largest, &overall, sizeof largest);
    return largest;
}

static struct moments moments(float *values, size_t n)
{
    const size_t padded = cast_padded(n);
    double mass[CAST_GROUP], squares[CAST_GROUP];
    vec_float lowest = {0}, highest = {0};
    vec_int finite = {0}, nonzeros = {0};
    for (size_t part = 0; part < CAST_GROUP; part += WIDTH) {
        vec part_mass = {0}, part_squares = {0};
        for (size_t i = part; i < padded; i += CAST_GROUP) {
            const vec_float given = load_floats(values + i);
            const vec_int is_finite = (vec_int)float_magnitude(given) < FLOAT_EXPONENT_MASK;
            const vec_float value = (vec_float)(is_finite & (vec_int)given);
            const vec size = as_doubles(float_magnitude(value));
            lowest = lesser_floats(value, lowest);
            highest = greater_floats(value, highest);
            part_mass += size;
            part_squares = exact_product_plus(size, size, part_squares);
            finite += is_finite;
            nonzeros += (vec_int)float_magnitude(value) > 0;
        }
        store(mass + part, part_mass);
        store(squares + part, part_squares);
    }
    if (int_times_true(finite) < n)
        for (size_t i = 0; i < n; i++)
            values[i] = isfinite(values[i]) ? values[i] : NAN;
    return (struct moments){least_lane(as_doubles(lowest)),
                            greatest_lane(as_doubles(highest)),
                            group_total(mass),
                            group_total(squares),
                            int_times_true(finite),
                            int_times_true(nonzeros)};
}

static void fill(struct scalings *scalings, size_t first, size_t end, struct scaling scaling)
{
    const vec_float multiplier = scaling.multiplier - (vec_float){0};
    for (size_t i = first; i < end; i += WIDTH) {
        memcpy(scalings->multiplier + i, &multiplier, sizeof multiplier);
        store(scalings->unit + i, splat(fabs(scaling.unit)));
    }
}

/* Elements on their way to the format. */
struct scaled_lanes {
    vec size; /* |a| */
    vec unit;
    vec overflow; /* the magnitude that one becomes */
};

/* Counts `weight` times that the elements round to `rounded`, with no limit on the exponent. */
INLINE void add_outcome(const struct cast_format *format, struct scaled_lanes lanes, vec rounded, vec weight,
                        vec sums[CAST_SUMS])
{
    const bits saturated = rounded > format->max;
    const vec code = pick(saturated, lanes.overflow, only_if(~(rounded < format->least), rounded));
    const vec stored = code * lanes.unit;
    const bits whole = stored < INFINITY;
    const vec lost_size = only_if(stored == 0, lanes.size), excess = only_if(whole, stored - lanes.size);
    sums[SUM_SATURATED] += only_if(saturated, weight);
    sums[SUM_LOST] += only_if(lost_size > 0, weight);
    sums[SUM_BROKEN] += only_if(~whole & (lanes.size >= 0), weight);
    sums[SUM_LOST_MASS] += weight * lost_size;
    sums[SUM_MASS] += weight * only_if(whole, lanes.size);
    sums[SUM_EXCESS] += weight * excess;
    sums[SUM_SQUARED_ERROR] += weight * (excess * excess);
}

/* Ties go to the even multiple. Adding a number whose last place is `spacing` makes the hardware round to it. */
INLINE vec closest_multiple(vec size, vec spacing)
{
    const vec shift = spacing * 0x1p52;
    return (size + shift) - shift;
}

INLINE vec multiple_below(vec size, vec spacing)
{
    const vec closest = closest_multiple(size, spacing);
    return closest - only_if(closest > size, spacing);
}

INLINE vec by_sign(bits negative, double if_positive, double if_negative)
{
    return pick(negative, splat(if_negative), splat(if_positive));
}

/* `fraction` is how far a value lies above its neighbour toward zero, in spacings. */
INLINE vec chance_of_rounding_away(const struct cast_format *format, vec fraction, bits negative, bits closest_is_away)
{
    if (format->stochastic)
        return only_if(fraction > 0, format->draws > 0 ? multiple_below(fraction, splat(1 / format->draws)) : fraction);
    if (format->rounding == ROUND_NEAREST_EVEN)
        return only_if(closest_is_away, splat(1));
    if (format->rounding == ROUND_NEAREST_AWAY)
        return only_if(fraction >= 0.5, splat(1));
    return only_if(fraction > 0, by_sign(negative, format->rounds_away[0], format->rounds_away[1]));
}

enum cast_case { ANY_CAST, NEAREST_EVEN_ONCE };

INLINE void cast_lanes(const struct cast_format *format, const struct cast_batch *batch, size_t i, enum cast_case kind,
                       vec sums[CAST_SUMS])
{
    static const double beyond_every_format = 0x1p200;
    const vec_float value = load_floats(batch->values + i);
    const vec product = as_doubles(value * load_floats(batch->scalings->multiplier + i));
    const vec scaled = lesser(splat(beyond_every_format), magnitude(product));
    const vec spacing = greater(binade(scaled), splat(format->min_normal)) * format->relative_spacing;
    const vec closest = closest_multiple(scaled, spacing);
    struct scaled_lanes lanes = {magnitude(as_doubles(value)), load(batch->scalings->unit + i),
                                 splat(format->overflow[0])};
    if (kind != ANY_CAST) {
        add_outcome(format, lanes, closest, splat(1), sums);
        return;
    }
    const vec weight = batch->weights ? load(batch->weights + i) : splat(1), below = multiple_below(scaled, spacing);
    const vec away = chance_of_rounding_away(format, (scaled - below) / spacing, product<0, closest> below);
    lanes.overflow = by_sign(product < 0, format->overflow[0], format->overflow[1]);
    add_outcome(format, lanes, below, weight * (1 - away), sums);
    add_outcome(format, lanes, below + spacing, weight * away, sums);
}

INLINE void cast_as(struct cast_format format, struct cast_batch batch, enum cast_case kind, struct cast_sums *totals)
{
    const size_t padded = cast_padded(batch.count);
    double lane_sums[CAST_SUMS][CAST_GROUP];
    for (size_t part = 0; part < CAST_GROUP; part += WIDTH) {
        vec sums[CAST_SUMS] = {{0}};
        for (size_t i = part; i < padded; i += CAST_GROUP)
            cast_lanes(&format, &batch, i, kind, sums);
        UNROLLED
        for (size_t k = 0; k < CAST_SUMS; k++)
            store(lane_sums[k] + part, sums[k]);
    }
    for (size_t k = 0; k < CAST_SUMS; k++)
        totals->of[k] += group_total(lane_sums[k]);
}

/* Gives each element's code, as a magnitude, and returns how many saturate. A format that `clamps` fits floats. */
static size_t round_clamped(const struct cast_format *format, const struct cast_batch *batch, float *restrict codes)
{
    const float max = (float)format->max, min_normal = (float)format->min_normal;
    const float to_shift = (float)(format->relative_spacing / FLT_EPSILON);
    const float *const values = batch->values, *const multipliers = batch->scalings->multiplier;
    const size_t n = batch->count;
    uint32_t saturated = 0;
    for (size_t i = 0; i < n; i++) {
        const float product = fabsf(values[i] * multipliers[i]), scaled = product < 2 * max ? product : 2 * max;
        const union {
            float value;
            uint32_t bits;
        } given = {scaled}, power = {.bits = given.bits & FLOAT_EXPONENT_MASK};
        const float shift = (power.value > min_normal ? power.value : min_normal) * to_shift;
        const float rounded = (scaled + shift) - shift;
        saturated += rounded > max;
        codes[i] = rounded < max ? rounded : max;
    }
    return saturated;
}

/* The usual case, with the same sums as the others would give. Two short loops overlap better than one long one. */
static void cast_clamped(const struct cast_format *format, const struct cast_batch *batch, struct cast_sums *totals)
{
    _Alignas(64) float codes[CAST_BATCH];
    double lane_sums[CAST_SUMS][CAST_GROUP];
    bits kept = {0};
    totals->of[SUM_SATURATED] += (double)round_clamped(format, batch, codes);
    for (size_t part = 0; part < CAST_GROUP; part += WIDTH) {
        vec sums[CAST_SUMS] = {{0}};
        for (size_t i = part; i < batch->count; i += CAST_GROUP) {
            const vec size = magnitude(as_doubles(load_floats(batch->values + i)));
            const vec stored = as_doubles(load_floats(codes + i)) * load(batch->scalings->unit + i);
            const vec lost_size = only_if(stored == 0, size), excess = stored - size;
            kept += lost_size == 0;
            sums[SUM_LOST_MASS] = exact_product_plus(lost_size, splat(1), sums[SUM_LOST_MASS]);
            sums[SUM_MASS] = exact_product_plus(size, splat(1), sums[SUM_MASS]);
            sums[SUM_EXCESS] += excess;
            sums[SUM_SQUARED_ERROR] += excess * excess;
        }
        UNROLLED
        for (size_t k = SUM_LOST_MASS; k < CAST_SUMS; k++)
            store(lane_sums[k] + part, sums[k]);
    }
    totals->of[SUM_LOST] += (double)(batch->count - times_true(kept));
    for (size_t k = SUM_LOST_MASS; k < CAST_SUMS; k++)
        totals->of[k] += group_total(lane_sums[k]);
}

static void cast(const struct cast_format *format, const struct cast_batch *batch, struct cast_sums *sums)
{
    if (format->rounding != ROUND_NEAREST_EVEN || format->stochastic || batch->weights)
        cast_as(*format, *batch, ANY_CAST, sums);
    else if (format->clamps && batch->finite && batch->count % CAST_GROUP == 0)
        cast_clamped(format, batch, sums);
    else
        cast_as(*format, *batch, NEAREST_EVEN_ONCE, sums);
}

#endif
