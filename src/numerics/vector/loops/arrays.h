/* Loops that fill an array of lanes, or reduce one to a few numbers. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_ARRAYS_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_ARRAYS_H

#include "numerics/vector/lanes.h"
#include "numerics/vector/wide_floats.h"

enum { PARTS = LANE_GROUP / WIDTH }; /* the vectors in a group of lanes */

static void ramp(double *out, double first, double step, size_t n)
{
    vec index = lane_numbers();
    for (size_t i = 0; i < n; i += (size_t)CHAINS * WIDTH, index += CHAINS * WIDTH) {
        /* Subtracting keeps a constant -0, where adding 0 would not. */
        UNROLLED
        for (size_t j = 0; j < CHAINS; j++)
            store(out + i + j * WIDTH, first - (index + (double)(j * WIDTH)) * (0 - step));
    }
}

static void ramp_floats(float *out, double first, double step, size_t n)
{
    size_t i = 0;
    for (vec at = first + lane_numbers() * step; i + (size_t)CHAINS * WIDTH <= n;
         i += (size_t)CHAINS * WIDTH, at += CHAINS * WIDTH * step) {
        UNROLLED
        for (size_t j = 0; j < CHAINS; j++)
            store_floats(out + i + j * WIDTH, at + (double)(j * WIDTH) * step);
    }
    for (; i < n; i++)
        out[i] = (float)(first + (double)i * step);
}

static void widen(const float *in, double *out, size_t n)
{
    size_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH) {
        store(out + i, as_doubles(load_floats(in + i)));
        __builtin_prefetch(in + i + n); /* for the next call */
    }
    for (; i < n; i++)
        out[i] = in[i];
}

static struct extent extent(const double *values, size_t n)
{
    vec lo = splat(INFINITY), hi = -lo;
    bits nans = {0};
    size_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH) {
        const vec v = load(values + i);
        lo = lesser(v, lo);
        hi = greater(v, hi);
        nans += is_nan(v);
    }
    struct extent result = {least_lane(lo), greatest_lane(hi), times_true(nans)};
    for (; i < n; i++) {
        result.lo = values[i] < result.lo ? values[i] : result.lo;
        result.hi = values[i] > result.hi ? values[i] : result.hi;
        result.nans += isnan(values[i]) != 0;
    }
    return result;
}

static struct extent float_extent(const float *values, size_t n)
{
    enum { RUN_PARTS = FLOAT_RUN / WIDE < CHAINS ? FLOAT_RUN / WIDE : CHAINS };
    wide lo[RUN_PARTS], hi[RUN_PARTS];
    for (size_t j = 0; j < RUN_PARTS; j++)
        hi[j] = -(lo[j] = (wide){0} + INFINITY);
    for (size_t i = 0; i < n; i += (size_t)RUN_PARTS * WIDE) {
        UNROLLED
        for (size_t j = 0; j < RUN_PARTS; j++) {
            lo[j] = lesser_wide(load_wide(values + i + j * WIDE), lo[j]);
            hi[j] = greater_wide(load_wide(values + i + j * WIDE), hi[j]);
        }
    }
    for (size_t j = 1; j < RUN_PARTS; j++) {
        lo[0] = lesser_wide(lo[j], lo[0]);
        hi[0] = greater_wide(hi[j], hi[0]);
    }
    return (struct extent){-greatest_wide_lane(-lo[0]), greatest_wide_lane(hi[0]), 0};
}

static size_t leading_within(const double *values, size_t n, double lo, double hi)
{
    size_t count = 0;
    while (count + WIDTH <= n && all_true((load(values + count) >= lo) & (load(values + count) <= hi)))
        count += WIDTH;
    while (count < n && values[count] >= lo && values[count] <= hi)
        count++;
    return count;
}

INLINE double total(const vec sums[PARTS])
{
    double s[LANE_GROUP];
    memcpy(s, sums, sizeof s);
    return ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
}

static double dot(const double *a, const double *b, size_t n)
{
    vec sums[PARTS] = {{0}};
    size_t i = 0;
    for (; i + LANE_GROUP <= n; i += LANE_GROUP) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++)
            sums[part] += load(a + i + part * WIDTH) * load(b + i + part * WIDTH);
    }
    double sum = total(sums);
    for (; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

#endif
