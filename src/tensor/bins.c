#include "tensor/bins.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

/* A key is the exponent and the first fraction bits of a value as a double, in which no float is subnormal, and then
 * its sign. */
enum { KEPT_BITS = 7, DROPPED_BITS = 52 - KEPT_BITS };
enum { LEAST_KEY = (1023 + LEAST_MAGNITUDE_EXPONENT) << (KEPT_BITS + 1), KEYS = MAGNITUDE_BINADES << (KEPT_BITS + 1) };

struct bin_counter {
    size_t first, end; /* no count outside these is in use */
    uint64_t counts[KEYS];
};

struct moments bins_moments(const struct bins *bins)
{
    struct moments moments = {0};
    for (const struct bin *bin = bins->items; bin < bins->items + bins->count; bin++) {
        const double value = bin->value;
        const uint64_t count = (uint64_t)bin->count;
        moments_add(&moments, &(struct moments){value, value, bin->count * fabs(value), bin->count * value * value,
                                                count, value == 0 ? 0 : count});
    }
    return moments;
}

struct cast_sums bins_cast(const struct bins *bins, const struct storage *storage, struct scaling scaling)
{
    const struct cast_loops *const loops = cast_loops_best();
    const struct cast_format format = cast_format_for(storage);
    struct scalings scalings;
    float values[CAST_BATCH];
    double weights[CAST_BATCH];
    struct cast_sums sums = {0};
    loops->fill(&scalings, 0, CAST_BATCH, scaling);
    for (size_t done = 0; done < bins->count; done += CAST_BATCH) {
        const size_t n = size_min(CAST_BATCH, bins->count - done);
        for (size_t i = 0; i < cast_padded(n); i++) {
            values[i] = i < n ? bins->items[done + i].value : NAN;
            weights[i] = i < n ? bins->items[done + i].count : 0;
        }
        loops->cast(&format, &(struct cast_batch){values, weights, &scalings, n, true}, &sums);
    }
    return sums;
}

double *bins_by_binade(const struct bins *bins)
{
    double *const counts = allocate(MAGNITUDE_BINADES, sizeof *counts);
    for (size_t i = 0; i < bins->count; i++)
        if (bins->items[i].value != 0)
            counts[exponent_of(bins->items[i].value) - LEAST_MAGNITUDE_EXPONENT] += bins->items[i].count;
    return counts;
}

struct bin_counter *bin_counter_new(void)
{
    struct bin_counter *const counter = allocate(1, sizeof *counter);
    counter->first = KEYS;
    return counter;
}

/* KEYS or more for a zero or a NaN. */
static size_t key_of(double value)
{
    const uint64_t size = bits_of(fabs(value)), inexact = size % (UINT64_C(1) << DROPPED_BITS) != 0;
    return 2 * (size >> DROPPED_BITS | inexact) + (value < 0) - LEAST_KEY;
}

static float value_of(size_t key)
{
    const double size = double_of((uint64_t)(key + LEAST_KEY) / 2 << DROPPED_BITS);
    return (float)(key % 2 ? -size : size);
}

void bin_counter_add(struct bin_counter *counter, const float *values, size_t n)
{
    size_t first = counter->first, end = counter->end;
    uint32_t keys[CAST_BATCH];
    for (size_t done = 0; done < n; done += CAST_BATCH) {
        /* Half of ReLU's results are zero, so a branch on them would be mispredicted. */
        size_t kept = 0;
        for (size_t i = done; i < size_min(n, done + CAST_BATCH); i++) {
            const size_t key = key_of(values[i]);
            keys[kept] = (uint32_t)key;
            kept += key < KEYS;
        }
        for (size_t i = 0; i < kept; i++) {
            counter->counts[keys[i]]++;
            first = size_min(first, keys[i]);
            end = size_max(end, keys[i] + (size_t)1);
        }
    }
    counter->first = first;
    counter->end = end;
}

static void empty(struct bin_counter *counter)
{
    for (size_t key = counter->first; key < counter->end; key++)
        counter->counts[key] = 0;
    counter->first = KEYS;
    counter->end = 0;
}

void bin_counter_merge(struct bin_counter *counter, struct bin_counter *into)
{
    for (size_t key = counter->first; key < counter->end; key++)
        into->counts[key] += counter->counts[key];
    into->first = size_min(into->first, counter->first);
    into->end = size_max(into->end, counter->end);
    empty(counter);
}

struct bins bin_counter_take(struct bin_counter *counter)
{
    struct bins bins = {0};
    for (size_t key = counter->first; key < counter->end; key++)
        if (counter->counts[key])
            APPEND(bins.items, bins.count, (struct bin){value_of(key), (double)counter->counts[key]});
    empty(counter);
    return bins;
}
