/* The floats that share their leading bits make a cell, which gets one short polynomial when it is first met. An
 * element that the polynomial leaves in doubt goes to its piece, and then to the reference. Narrow elements have few
 * bit patterns, each of which is worked out once. */
#include "tensor/activator.h"

#include "base/memory.h"
#include "numerics/format/values.h"
#include "numerics/reference/fast_reference.h"
#include "numerics/vector/local_piece.h"
#include "tensor/ceiling.h"

#include <math.h>
#include <stdlib.h>

enum { NARROW_BITS = 16, RECENT_BITS = 8 };

struct memo {
    struct format format;
    bool known[1 << NARROW_BITS];
    float result[1 << NARROW_BITS];
    uint64_t codes[CHUNK];
    uint16_t new_codes[CHUNK];
};

struct activator {
    double x[LANE_ARRAY], value[LANE_ARRAY], rest[LANE_ARRAY];
    const struct lanes *lanes;
    struct format fp32;
    struct fast_reference *reference;
    struct memo *memo;
    struct ceiling ceiling;
    void *cell_memory;             /* most of it is never touched */
    struct cell_polynomial *cells; /* aligned within that */
    bool met[CELLS];
    uint32_t headroom[CELLS]; /* the inverted bits of a bound on the cell's magnitudes, so that 0 is NaN */
    float elements[CHUNK];    /* those that cannot be read where they lie */
    /* What the reference gave lately. Real tensors repeat zero above all. */
    struct {
        bool known;
        uint32_t bits;
        float result;
    } recent[1 << RECENT_BITS];
};

struct activator *activator_new(struct piece_cache *cache, const struct lanes *lanes)
{
    struct activator *const activator = allocate(1, sizeof *activator);
    activator->fp32 = format_named("fp32");
    activator->lanes = lanes;
    if (!cache)
        return activator;
    activator->reference = fast_reference_new(cache, INPUT_X, &activator->fp32, &activator->fp32, lanes);
    activator->ceiling.formula = piece_cache_formula(cache);
    char *const memory = activator->cell_memory = allocate(CELLS + 1, sizeof *activator->cells);
    activator->cells = (void *)(memory + -(uintptr_t)memory % sizeof *activator->cells);
    return activator;
}

void activator_free(struct activator *activator)
{
    if (activator) {
        fast_reference_free(activator->reference);
        free(activator->memo);
        free(activator->cell_memory);
        evaluator_free(&activator->ceiling.evaluator);
    }
    free(activator);
}

static void meet_cell(struct activator *activator, uint32_t number)
{
    const double near = float_in_cell(number, 0), far = float_in_cell(number, LAST_OFFSET);
    const double lo = fmin(near, far), hi = fmax(near, far);
    const struct piece *const piece =
        near != 0 && isfinite(near) ? fast_reference_plan(activator->reference, lo, hi) : NULL;
    activator->met[number] = true;
    if (!piece || piece->kind == PIECE_UNDEFINED)
        return;
    struct piece local = piece_localize(piece, (struct straight_line){0, 0}, lo, hi);
    const struct bounds values = local_bounds(&local, 0);
    activator->headroom[number] = ~bits_of_float((float)fmax(fabs(values.lo), fabs(values.hi)));
    activator->cells[number] = cell_polynomial_of(&local);
}

const struct cell_polynomial *activator_cell(struct activator *activator, uint32_t number)
{
    if (!activator->met[number])
        meet_cell(activator, number);
    return &activator->cells[number];
}

struct bounds activator_magnitudes(struct activator *activator, struct bounds inputs)
{
    return ceiling_magnitudes(&activator->ceiling, inputs);
}

static float from_reference(struct activator *activator, float x)
{
    const uint32_t bits = bits_of_float(x);
    const uint32_t hash = bits * UINT32_C(2654435761) >> (32 - RECENT_BITS); /* Knuth's multiplicative one */
    if (!activator->recent[hash].known || activator->recent[hash].bits != bits) {
        for (size_t i = 0; i < LANE_SLACK; i++)
            activator->x[i] = x;
        fast_reference_run(activator->reference, activator->x, 1, activator->value, activator->rest);
        activator->recent[hash].known = true;
        activator->recent[hash].bits = bits;
        activator->recent[hash].result = (float)activator->value[0];
    }
    return activator->recent[hash].result;
}

float activator_at(struct activator *activator, float x)
{
    activator_cell(activator, cell_number(x));
    if (!isfinite(x))
        return x;
    const struct piece *const piece = x != 0 ? fast_reference_plan(activator->reference, x, x) : NULL;
    if (piece && piece->kind == PIECE_PLAIN) {
        const double value = local_value(piece, (x - piece->centre) * piece->inverse_step),
                     doubt = piece_doubt(piece, value);
        if (bits_of_float((float)(value - doubt)) == bits_of_float((float)(value + doubt)))
            return (float)value;
    }
    return from_reference(activator, x);
}

/* The loop reads whole groups of lanes, so the last few values go singly. Its runs are short, so that few have a doubt
 * to be looked for. */
static void apply(struct activator *activator, const float *x, float *results, size_t n)
{
    enum { RUN = 256 };
    const size_t whole = n / LANE_GROUP * LANE_GROUP;
    for (size_t first = 0; first < whole; first += RUN) {
        const size_t end = size_min(first + RUN, whole);
        const bool is_certain =
            activator->lanes->evaluate_cells(activator->cells, x + first, results + first, end - first);
        for (size_t i = first; !is_certain && i < end; i++)
            if (isnan(results[i]))
                results[i] = activator_at(activator, x[i]);
    }
    for (size_t i = whole; i < n; i++)
        results[i] = activator_at(activator, x[i]);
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
            (activator->reference ? activator->elements : results)[unknown++] =
                (float)format_decode(&tensor->format, code);
        }
    }
    if (activator->reference)
        apply(activator, activator->elements, results, unknown);
    for (size_t i = 0; i < unknown; i++)
        memo->result[memo->new_codes[i]] = results[i];
    for (size_t i = 0; i < n; i++)
        results[i] = memo->result[memo->codes[i]];
}

bool activator_has_cells(const struct activator *activator, const struct tensor *tensor)
{
    return activator->reference && 8 * tensor->width > NARROW_BITS;
}

const float *activator_run(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n,
                           float *results)
{
    if (8 * tensor->width <= NARROW_BITS)
        run_narrow(activator, tensor, first, n, results);
    else if (activator->reference)
        apply(activator, tensor_view_floats(tensor, first, n, activator->elements), results, n);
    else
        return tensor_view_floats(tensor, first, n, results);
    return results;
}

/* An element is worked out only if the height of its side of zero, and then that of its cell, leave room for it. */
static float largest_in_run(struct activator *activator, struct weighted_inputs inputs, size_t n, float known)
{
    float height[] = {INFINITY, INFINITY};
    if (n % FLOAT_RUN == 0) {
        const struct extent x = activator->lanes->float_extent(inputs.x, n);
        const struct extent weights =
            inputs.weights ? activator->lanes->float_extent(inputs.weights, n) : (struct extent){1, 1, 0};
        height[0] = ceiling_height(&activator->ceiling, (float)x.hi);
        height[1] = ceiling_height(&activator->ceiling, (float)x.lo);
        if (fmaxf(height[0], height[1]) * (float)fmax(weights.hi, -weights.lo) <= known)
            return known;
    }
    float last_x = NAN, last_result = NAN; /* a clamped tensor repeats its greatest element */
    for (size_t i = 0; i < n; i++) {
        const float x = inputs.x[i], weight = fabsf(weight_at(inputs, i));
        const float in_cell = float_of_bits(~activator->headroom[cell_number(x)]);
        if (in_cell * weight <= known || height[x < 0] * weight <= known)
            continue;
        if (x != last_x)
            last_result = activator_at(activator, last_x = x);
        const float magnitude = fabsf(last_result) * weight;
        known = isfinite(magnitude) && magnitude > known ? magnitude : known;
    }
    return known;
}

float activator_largest(struct activator *activator, struct weighted_inputs inputs, size_t n, float known)
{
    enum { RUN = 1024 };
    for (size_t first = 0; first < n; first += RUN) {
        const struct weighted_inputs run = {inputs.x + first, inputs.weights ? inputs.weights + first : NULL};
        known = largest_in_run(activator, run, size_min(RUN, n - first), known);
    }
    return known;
}
