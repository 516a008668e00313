#include "arrays/tensor.h"

#include "arrays/store.h"
#include "base/memory.h"
#include "numerics/format/values.h"

#include <math.h>

enum { BATCH = 512, DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

size_t pattern_size(const struct format *format)
{
    size_t size = 1;
    while (8 * size < (size_t)format_width(format))
        size *= 2;
    return size;
}

uint64_t tensor_row_length(const struct tensor *tensor)
{
    return tensor->rank ? tensor->shape[tensor->rank - 1] : 1;
}

/* Where in the file an element lies, counted in elements. */
static uint64_t column_major_place(const struct tensor *tensor, uint64_t index)
{
    uint64_t place = 0;
    for (size_t axis = tensor->rank; axis-- > 0; index /= tensor->shape[axis])
        place = place * tensor->shape[axis] + index % tensor->shape[axis];
    return place;
}

static inline void load_codes(const unsigned char *data, uint64_t stride, size_t width, size_t n, uint64_t *codes)
{
    for (size_t i = 0; i < n; i++)
        codes[i] = little_endian(data + i * stride * width, width);
}

static void gather(const struct tensor *tensor, uint64_t place, uint64_t stride, size_t n, uint64_t *codes)
{
    const size_t width = tensor->width;
    const unsigned char *const data = tensor->data + place * width;
    /* A constant width lets the compiler load each element at once. */
    if (width == 1)
        load_codes(data, stride, 1, n, codes);
    else if (width == 2)
        load_codes(data, stride, 2, n, codes);
    else if (width == 4)
        load_codes(data, stride, 4, n, codes);
    else
        load_codes(data, stride, sizeof(double), n, codes);
    for (size_t i = 0; tensor->big_endian && width > 1 && i < n; i++)
        codes[i] = __builtin_bswap64(codes[i]) >> (64 - 8 * width);
}

static void read_stored_codes(const struct tensor *tensor, uint64_t first, size_t n, uint64_t *codes)
{
    if (!tensor->column_major) {
        gather(tensor, first, 1, n, codes);
        return;
    }
    const uint64_t length = tensor_row_length(tensor);
    for (size_t done = 0, count; done < n; done += count) {
        count = size_min(n - done, length - (first + done) % length);
        gather(tensor, column_major_place(tensor, first + done), tensor->count / length, count, codes + done);
    }
}

static void decode_e8m0(const uint64_t *codes, size_t n, double *values)
{
    enum { BIAS = 127, NOT_A_NUMBER = 0xff };
    for (size_t i = 0; i < n; i++)
        values[i] = codes[i] == NOT_A_NUMBER ? NAN : power_of_two((int)codes[i] - BIAS);
}

/* A normal number needs only its fields moved to a double's places, and its bias changed. */
static void decode(const struct format *format, const uint64_t *codes, size_t n, double *values)
{
    const int sign_place = format->exp_bits + format->frac_bits, shift = DOUBLE_FRACTION_BITS - format->frac_bits;
    const uint64_t sign = UINT64_C(1) << sign_place, least_normal = UINT64_C(1) << format->frac_bits;
    const uint64_t rebias = (uint64_t)(DOUBLE_BIAS - format->bias) << DOUBLE_FRACTION_BITS;
    const uint64_t largest = format_encode(format, format->max);
    for (size_t i = 0; i < n; i++) {
        const uint64_t magnitude = codes[i] & (sign - 1);
        values[i] = magnitude >= least_normal && magnitude <= largest
                        ? double_of((codes[i] >> sign_place << 63) | ((magnitude << shift) + rebias))
                        : format_decode(format, (uint32_t)codes[i]);
    }
}

static double factor_at(const struct tensor_scale *scale, uint64_t index)
{
    const uint64_t *const shape = scale->elements.shape;
    uint64_t place = 0, stride = 1;
    for (size_t axis = scale->elements.rank; axis-- > 0; index /= shape[axis]) {
        place += index % shape[axis] / scale->tile[axis] * stride;
        stride *= (shape[axis] - 1) / scale->tile[axis] + 1;
    }
    double factor;
    tensor_read(&scale->factors, place, 1, &factor);
    return factor;
}

static void read_scaled(const struct tensor_scale *scale, uint64_t first, size_t n, double *values)
{
    const size_t rank = scale->elements.rank;
    const uint64_t length = tensor_row_length(&scale->elements), tile = rank ? scale->tile[rank - 1] : 1;
    tensor_read(&scale->elements, first, n, values);
    for (size_t done = 0; done < n;) {
        const uint64_t column = (first + done) % length;
        const double factor = factor_at(scale, first + done);
        for (const size_t end = size_min(n, done + size_min(tile - column % tile, length - column)); done < end; done++)
            values[done] *= factor;
    }
}

void tensor_read(const struct tensor *tensor, uint64_t first, size_t n, double *values)
{
    if (tensor->scale) {
        read_scaled(tensor->scale, first, n, values);
        return;
    }
    uint64_t codes[BATCH];
    for (size_t done = 0; done < n; done += BATCH) {
        const size_t count = size_min(BATCH, n - done);
        read_stored_codes(tensor, first + done, count, codes);
        if (tensor->doubles)
            memcpy(values + done, codes, count * sizeof *values);
        else if (tensor->powers_of_two)
            decode_e8m0(codes, count, values + done);
        else
            decode(&tensor->format, codes, count, values + done);
    }
}

void tensor_read_codes(const struct tensor *tensor, uint64_t first, size_t n, uint64_t *codes)
{
    if (!tensor->scale)
        read_stored_codes(tensor, first, n, codes);
    for (size_t i = 0; tensor->scale && i < n; i++) {
        double value;
        read_scaled(tensor->scale, first + i, 1, &value);
        codes[i] = bits_of(value);
    }
}

static bool holds_native_floats(const struct tensor *tensor)
{
    return tensor->width == sizeof(float) && format_width(&tensor->format) == 32 && !tensor->column_major &&
           !tensor->big_endian;
}

/* Those are the upper halves of floats. */
static bool holds_native_bf16(const struct tensor *tensor)
{
    const struct format *const format = &tensor->format;
    return tensor->width == 2 && format->exp_bits == 8 && format->frac_bits == 7 && format->bias == 127 &&
           format->specials == SPECIALS_IEEE && !tensor->column_major && !tensor->big_endian;
}

void tensor_read_floats(const struct tensor *tensor, uint64_t first, size_t n, float *values)
{
    if (holds_native_floats(tensor)) {
        memcpy(values, tensor->data + first * sizeof *values, n * sizeof *values);
        return;
    }
    if (holds_native_bf16(tensor)) {
        for (size_t i = 0; i < n; i++) {
            const uint32_t bits = (uint32_t)little_endian(tensor->data + 2 * (first + i), 2) << 16;
            memcpy(&values[i], &bits, sizeof bits);
        }
        return;
    }
    double exact[BATCH];
    for (size_t done = 0; done < n; done += BATCH) {
        const size_t count = size_min(BATCH, n - done);
        tensor_read(tensor, first + done, count, exact);
        for (size_t i = 0; i < count; i++)
            values[done + i] = (float)exact[i];
    }
}

const float *tensor_view_floats(const struct tensor *tensor, uint64_t first, size_t n, float *buffer)
{
    if (holds_native_floats(tensor) && (uintptr_t)tensor->data % _Alignof(float) == 0)
        return (const float *)(const void *)tensor->data + first;
    tensor_read_floats(tensor, first, n, buffer);
    return buffer;
}
