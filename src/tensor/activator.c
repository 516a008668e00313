/* The floats that share their leading bits make a cell, which gets one short polynomial when it is first met. An
 * element that the polynomial leaves in doubt goes to its piece, and then to the reference. Narrow elements have few
 * bit patterns, each of which is worked out once. */
#include "tensor/activator.h"

#include "base/memory.h"
#include "numerics/format/values.h"
#include "numerics/reference/fast_reference.h"
#include "numerics/vector/cell_table.h"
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
    uint32_t headroom[CELLS]; /* that of the cell's largest result, or less */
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

static double float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* An integer that falls as a magnitude rises. */
static uint32_t headroom_of(float magnitude)
{
    return ~bits_of_float(magnitude);
}

static void meet_cell(struct activator *activator, uint32_t number)
{
    const double near = float_of(number << OFFSET_BITS), far = float_of(number << OFFSET_BITS | LAST_OFFSET);
    const double lo = fmin(near, far), hi = fmax(near, far);
    const struct piece *const piece =
        near != 0 && isfinite(near) ? fast_reference_plan(activator->reference, lo, hi) : NULL;
    activator->met[number] = true;
    if (!piece || piece->kind == PIECE_UNDEFINED)
        return;
    struct piece local = piece_localize(piece, (struct straight_line){0, 0}, lo, hi);
    const struct bounds values = local_bounds(&local, 0);
    activator->headroom[number] = headroom_of((float)fmax(fabs(values.lo), fabs(values.hi)));
    activator->cells[number] = cell_polynomial_of(&local);
}

static float from_reference(struct activator *activator, uint32_t bits)
{
    const uint32_t hash = bits * UINT32_C(2654435761) >> (32 - RECENT_BITS); /* Knuth's multiplicative one */
    if (!activator->recent[hash].known || activator->recent[hash].bits != bits) {
        for (size_t i = 0; i < LANE_SLACK; i++)
            activator->x[i] = float_of(bits);
        fast_reference_run(activator->reference, activator->x, 1, activator->value, activator->rest);
        activator->recent[hash].known = true;
        activator->recent[hash].bits = bits;
        activator->recent[hash].result = (float)activator->value[0];
    }
    return activator->recent[hash].result;
}

/* An element that is not finite stays as it is. */
static float function_at(struct activator *activator, float x)
{
    if (!activator->met[cell_number(x)])
        meet_cell(activator, cell_number(x));
    if (!isfinite(x))
        return x;
    const struct piece *const piece = x != 0 ? fast_reference_plan(activator->reference, x, x) : NULL;
    if (piece && piece->kind == PIECE_PLAIN) {
        const double value = local_value(piece, (x - piece->centre) * piece->inverse_step),
                     doubt = piece_doubt(piece, value);
        if (bits_of_float((float)(value - doubt)) == bits_of_float((float)(value + doubt)))
            return (float)value;
    }
    return from_reference(activator, bits_of_float(x));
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
                results[i] = function_at(activator, x[i]);
    }
    for (size_t i = whole; i < n; i++)
        results[i] = function_at(activator, x[i]);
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

void activator_run(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n, float *results)
{
    if (8 * tensor->width <= NARROW_BITS)
        run_narrow(activator, tensor, first, n, results);
    else if (activator->reference)
        apply(activator, tensor_view_floats(tensor, first, n, activator->elements), results, n);
    else
        tensor_read_floats(tensor, first, n, results);
}

/* The first element from `i` on whose cell could exceed the result that has been reached; n if there is none. */
static size_t next_candidate(const struct activator *activator, const float *x, size_t i, size_t n, uint32_t reached)
{
    const uint32_t *const headroom = activator->headroom;
    while (i + 4 <= n && headroom[cell_number(x[i])] >= reached && headroom[cell_number(x[i + 1])] >= reached &&
           headroom[cell_number(x[i + 2])] >= reached && headroom[cell_number(x[i + 3])] >= reached)
        i += 4;
    while (i < n && headroom[cell_number(x[i])] >= reached)
        i++;
    return i;
}

size_t activator_run_largest(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n,
                             float known, float *results)
{
    if (!activator->reference || 8 * tensor->width <= NARROW_BITS) {
        activator_run(activator, tensor, first, n, results);
        return n;
    }
    const float *const x = tensor_view_floats(tensor, first, n, activator->elements);
    if (n % FLOAT_RUN == 0) {
        const struct extent extent = activator->lanes->float_extent(x, n);
        if (ceiling_holds(&activator->ceiling, (struct bounds){extent.lo, extent.hi}, known))
            return 0;
    }
    uint32_t reached = headroom_of(known);
    size_t kept = 0;
    for (size_t i = next_candidate(activator, x, 0, n, reached); i < n;
         i = next_candidate(activator, x, i + 1, n, reached)) {
        const float result = function_at(activator, x[i]);
        if (isfinite(result) && headroom_of(fabsf(result)) <= reached) {
            reached = headroom_of(fabsf(result));
            results[kept++] = result;
        }
    }
    return kept;
}
