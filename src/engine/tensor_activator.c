/* The reference is quick on inputs that share a piece. So wide elements are grouped by their leading bits, and a group
 * is halved until one piece covers it. Narrow elements have few bit patterns, each of which is worked out once. */
#include "engine/tensor_activator.h"

#include "base/memory.h"
#include "format/values.h"
#include "reference/fast_reference.h"

#include <math.h>
#include <stdlib.h>

enum { GROUP_BITS = 12 /* the sign, the exponent and three more */, GROUPS = 1 << GROUP_BITS, NARROW_BITS = 16 };
enum { CEILING_PRECISION = 128 };

struct element {
    uint32_t bits, place;
};

struct memo {
    struct format format;
    bool known[1 << NARROW_BITS];
    float result[1 << NARROW_BITS];
    uint64_t codes[CHUNK];
    uint16_t new_codes[CHUNK];
};

struct activator {
    struct format fp32;
    struct fast_reference *reference;
    struct memo *memo;
    float ceiling[GROUPS]; /* above every magnitude of the function in the group; 0 until it is needed */
    uint32_t group_end[GROUPS];
    struct element elements[CHUNK];
    double x[LANE_ARRAY], value[LANE_ARRAY], rest[LANE_ARRAY];
};

struct activator *activator_new(struct piece_cache *cache, const struct lanes *lanes)
{
    struct activator *const activator = allocate(1, sizeof *activator);
    activator->fp32 = format_named("fp32");
    if (cache)
        activator->reference = fast_reference_new(cache, INPUT_X, &activator->fp32, &activator->fp32, lanes);
    return activator;
}

void activator_free(struct activator *activator)
{
    if (activator) {
        fast_reference_free(activator->reference);
        free(activator->memo);
    }
    free(activator);
}

static uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Within the piece that the fast reference has planned, the order of its inputs is of no account. */
static void run_planned(struct activator *activator, const struct element *elements, size_t n, float *results)
{
    for (size_t done = 0; done < n; done += BLOCK) {
        const size_t count = size_min(BLOCK, n - done);
        for (size_t i = 0; i < count; i++)
            activator->x[i] = float_of(elements[done + i].bits);
        /* The loops run on past the end, where stale inputs would only raise false doubts. */
        for (size_t i = count; i < count + LANE_SLACK; i++)
            activator->x[i] = activator->x[0];
        fast_reference_run(activator->reference, activator->x, count, activator->value, activator->rest);
        for (size_t i = 0; i < count; i++)
            results[elements[done + i].place] = (float)activator->value[i];
    }
}

/* Moves the elements that lack the bit to the front, and counts them. */
static size_t partition(struct element *elements, size_t n, uint32_t bit)
{
    size_t front = 0;
    for (size_t i = 0; i < n; i++) {
        const struct element element = elements[i];
        elements[i] = elements[front];
        elements[front] = element;
        front += !(element.bits & bit);
    }
    return front;
}

static bool plan(struct activator *activator, uint32_t least, uint32_t most)
{
    const double near = float_of(least), far = float_of(most);
    return fast_reference_plan(activator->reference, fmin(near, far), fmax(near, far)) != NULL;
}

/* For finite elements whose bits differ only in the lowest `free_bits`. */
static void run_group(struct activator *activator, struct element *elements, size_t n, int free_bits, float *results)
{
    const uint32_t first = elements[0].bits, mask = (UINT32_C(1) << free_bits) - 1;
    if (plan(activator, first & ~mask, first | mask)) {
        run_planned(activator, elements, n, results);
        return;
    }
    uint32_t differing = 0;
    for (size_t i = 0; i < n; i++)
        differing |= elements[i].bits ^ first;
    if (differing) {
        const int bit = 31 - __builtin_clz(differing);
        const size_t front = partition(elements, n, UINT32_C(1) << bit);
        run_group(activator, elements, front, bit, results);
        run_group(activator, elements + front, n - front, bit, results);
        return;
    }
    run_planned(activator, elements, 1, results);
    for (size_t i = 1; i < n; i++)
        results[elements[i].place] = results[elements[0].place];
}

/* Replaces each finite value by the function's. */
static void apply(struct activator *activator, float *values, size_t n)
{
    if (!activator->reference || n == 0)
        return;
    uint32_t *const end = memset(activator->group_end, 0, sizeof activator->group_end);
    for (size_t i = 0; i < n; i++)
        end[float_bits(values[i]) >> (32 - GROUP_BITS)]++;
    for (uint32_t group = 0, start = 0; group < GROUPS; group++) {
        const uint32_t size = end[group];
        end[group] = start;
        start += size;
    }
    for (uint32_t i = 0; i < n; i++) {
        const uint32_t bits = float_bits(values[i]);
        activator->elements[end[bits >> (32 - GROUP_BITS)]++] = (struct element){bits, i};
    }
    for (uint32_t group = 0, start = 0; group < GROUPS; start = end[group++])
        if (end[group] > start && isfinite(float_of(activator->elements[start].bits)))
            run_group(activator, activator->elements + start, end[group] - start, 32 - GROUP_BITS, values);
}

static struct memo *memo_for(struct activator *activator, const struct format *format)
{
    if (!activator->memo)
        activator->memo = allocate(1, sizeof *activator->memo);
    struct memo *const memo = activator->memo;
    if (!format_equal(&memo->format, format)) {
        memo->format = *format;
        memset(memo->known, 0, sizeof memo->known);
    }
    return memo;
}

static void run_narrow(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n,
                       float *results)
{
    struct memo *const memo = memo_for(activator, &tensor->format);
    tensor_read_codes(tensor, first, n, memo->codes);
    size_t unknown = 0;
    for (size_t i = 0; i < n; i++) {
        const uint16_t code = (uint16_t)memo->codes[i];
        if (!memo->known[code]) {
            memo->known[code] = true;
            memo->new_codes[unknown] = code;
            results[unknown++] = (float)format_decode(&tensor->format, code);
        }
    }
    apply(activator, results, unknown);
    for (size_t i = 0; i < unknown; i++)
        memo->result[memo->new_codes[i]] = results[i];
    for (size_t i = 0; i < n; i++)
        results[i] = memo->result[memo->codes[i]];
}

void activator_run(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n, float *results)
{
    if (8 * tensor->width <= NARROW_BITS) {
        run_narrow(activator, tensor, first, n, results);
    } else {
        tensor_read_floats(tensor, first, n, results);
        apply(activator, results, n);
    }
}

static float find_ceiling(struct fast_reference *reference, uint32_t group)
{
    const double near = float_of(group << (32 - GROUP_BITS)), far = float_of(((group + 1) << (32 - GROUP_BITS)) - 1);
    if (near == 0 || !isfinite(near))
        return INFINITY;
    struct evaluator *const evaluator = &reference->builder.range;
    evaluator_reset(evaluator, CEILING_PRECISION);
    const struct place place = {.range = interval_between(&evaluator->arena, fmin(near, far), fmax(near, far))};
    const struct node_state *const state = evaluate(evaluator, reference->cursor.formula, &place);
    return state->standing != VALUE_KNOWN
               ? INFINITY
               : nextafterf((float)interval_magnitude(enclosure_range(&evaluator->domain, state->value)), INFINITY);
}

static float ceiling_at(struct activator *activator, float x)
{
    const uint32_t group = float_bits(x) >> (32 - GROUP_BITS);
    if (activator->ceiling[group] == 0)
        activator->ceiling[group] = find_ceiling(activator->reference, group);
    return activator->ceiling[group];
}

/* One promising element is worked out, and then only those whose ceiling is above its result. */
size_t activator_run_largest(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n,
                             float *results)
{
    if (!activator->reference || 8 * tensor->width <= NARROW_BITS) {
        activator_run(activator, tensor, first, n, results);
        return n;
    }
    tensor_read_floats(tensor, first, n, results);
    float highest = 0, promising = NAN;
    for (size_t i = 0; i < n; i++) {
        const float ceiling = ceiling_at(activator, results[i]);
        if (ceiling > highest && isfinite(ceiling)) {
            highest = ceiling;
            promising = results[i];
        }
    }
    apply(activator, &promising, 1);
    const float reached = isfinite(promising) ? fabsf(promising) : 0;
    size_t kept = 0;
    for (size_t i = 0; i < n; i++)
        if (activator->ceiling[float_bits(results[i]) >> (32 - GROUP_BITS)] >= reached)
            results[kept++] = results[i];
    apply(activator, results, kept);
    return kept;
}
