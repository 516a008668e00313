#include "tensor/stream.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Loops over groups of a fixed size are those that compilers turn into vectors. */
enum { GROUP = 8 };

struct stream {
    const struct quantity *quantity;
    struct activator *activators[ROLES];
    float x[CHUNK], factors[CHUNK];
    float gathered[ROLE_UP + 1][CHUNK]; /* or as many narrower elements */
};

struct stream *stream_new(const struct quantity *quantity, struct piece_cache *const factors[ROLES])
{
    struct stream *const stream = allocate(1, sizeof *stream);
    stream->quantity = quantity;
    for (enum operand_role role = ROLE_X; role < ROLES; role++)
        stream->activators[role] = activator_new(factors[role], lanes_best());
    return stream;
}

void stream_free(struct stream *stream)
{
    for (enum operand_role role = ROLE_X; role < ROLES; role++)
        activator_free(stream->activators[role]);
    free(stream);
}

/* Gathers elements of one half of the last axis into a tensor of their own. Narrow ones stay narrow, since the
 * activator is faster on those. */
static struct tensor gather_half(struct stream *stream, const struct tensor *whole, enum operand_role role,
                                 uint64_t first, size_t n)
{
    float *const gathered = stream->gathered[role];
    struct tensor half = {.count = n, .rank = 1, .shape = {n}, .data = (const unsigned char *)gathered};
    const bool copied = !whole->doubles && !whole->column_major;
    half.format = copied ? whole->format : format_named("fp32");
    half.width = copied ? whole->width : sizeof(float);
    half.big_endian = copied ? whole->big_endian : __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    const uint64_t length = tensor_row_length(whole) / 2;
    for (size_t done = 0, count; done < n; done += count) {
        const uint64_t row = (first + done) / length, column = (first + done) % length;
        const uint64_t place = (2 * row + (role == ROLE_UP)) * length + column;
        count = size_min(n - done, length - column);
        if (copied)
            memcpy((char *)gathered + done * half.width, whole->data + place * half.width, count * half.width);
        else
            tensor_read_floats(whole, place, count, gathered + done);
    }
    return half;
}

/* Returns `values`, or where else they are. */
static const float *run_factor(struct stream *stream, const struct operands *operands, enum operand_role role,
                               uint64_t first, size_t n, float *values)
{
    if (!stream->quantity->halves || role == ROLE_INCOMING)
        return activator_run(stream->activators[role], operands->of[role], first, n, values);
    const struct tensor half = gather_half(stream, operands->of[role], role, first, n);
    return activator_run(stream->activators[role], &half, 0, n, values);
}

static void multiply(float *restrict values, const float *restrict factors, size_t n)
{
    size_t i = 0;
    for (; i + GROUP <= n; i += GROUP)
        for (size_t lane = 0; lane < GROUP; lane++)
            values[i + lane] *= factors[i + lane];
    for (; i < n; i++)
        values[i] *= factors[i];
}

/* Multiplies a row by S*H/4, with Transformer Engine's signs S. H is applied as a fast Walsh-Hadamard transform. */
static void rotate(float values[HADAMARD_SIZE])
{
    static const double signs[HADAMARD_SIZE] = {1, 1, 1, -1, 1, -1, -1, -1, -1, -1, -1, 1, -1, 1, -1, -1};
    double sums[HADAMARD_SIZE];
    for (size_t i = 0; i < HADAMARD_SIZE; i++)
        sums[i] = signs[i] * values[i];
    for (size_t stride = 1; stride < HADAMARD_SIZE; stride *= 2) {
        for (size_t start = 0; start < HADAMARD_SIZE; start += 2 * stride) {
            for (size_t i = start; i < start + stride; i++) {
                const double a = sums[i], b = sums[i + stride];
                sums[i] = a + b;
                sums[i + stride] = a - b;
            }
        }
    }
    for (size_t i = 0; i < HADAMARD_SIZE; i++)
        values[i] = (float)(sums[i] / 4);
}

static void run_chunk(struct stream *stream, const struct operands *operands, uint64_t first, size_t n, float *values)
{
    const struct quantity *const quantity = stream->quantity;
    const float *const results = run_factor(stream, operands, ROLE_X, first, n, values);
    if (results != values)
        memcpy(values, results, n * sizeof *values);
    for (enum operand_role role = ROLE_UP; role < ROLES; role++)
        if (operands->of[role])
            multiply(values, run_factor(stream, operands, role, first, n, stream->factors), n);
    if (quantity->incoming != 1)
        for (size_t i = 0; i < n; i++)
            values[i] *= quantity->incoming;
    for (size_t i = 0; quantity->rotated && i < n; i += HADAMARD_SIZE)
        rotate(values + i);
}

void stream_run(struct stream *stream, const struct operands *operands, struct element_range range, float *values)
{
    for (uint64_t first = range.first; first < range.end; first += CHUNK)
        run_chunk(stream, operands, first, size_min(CHUNK, range.end - first), values + (first - range.first));
}

struct activator *stream_weighted_activator(const struct stream *stream, const struct operands *operands)
{
    const bool is_weighted = !stream->quantity->rotated && stream->quantity->incoming == 1 &&
                             !(operands->of[ROLE_UP] && operands->of[ROLE_INCOMING]);
    struct activator *const activator = stream->activators[ROLE_X];
    return is_weighted && activator_has_cells(activator, operands->of[ROLE_X]) ? activator : NULL;
}

struct weighted_inputs stream_weighted_inputs(struct stream *stream, const struct operands *operands,
                                              struct element_range range)
{
    const size_t n = range.end - range.first;
    const enum operand_role other = operands->of[ROLE_UP] ? ROLE_UP : ROLE_INCOMING;
    const float *const weights =
        operands->of[other] ? run_factor(stream, operands, other, range.first, n, stream->factors) : NULL;
    if (!stream->quantity->halves)
        return (struct weighted_inputs){tensor_view_floats(operands->of[ROLE_X], range.first, n, stream->x), weights};
    const struct tensor half = gather_half(stream, operands->of[ROLE_X], ROLE_X, range.first, n);
    return (struct weighted_inputs){tensor_view_floats(&half, 0, n, stream->x), weights};
}
