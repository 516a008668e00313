#include "tensor/tensor.h"

#include "base/memory.h"
#include "format/values.h"
#include "tensor/store.h"

enum { BATCH = 512 };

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
    else
        load_codes(data, stride, width, n, codes);
    for (size_t i = 0; tensor->big_endian && width > 1 && i < n; i++)
        codes[i] = __builtin_bswap64(codes[i]) >> (64 - 8 * width);
}

void tensor_read_codes(const struct tensor *tensor, uint64_t first, size_t n, uint64_t *codes)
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

void tensor_read(const struct tensor *tensor, uint64_t first, size_t n, double *values)
{
    uint64_t codes[BATCH];
    for (size_t done = 0; done < n; done += BATCH) {
        const size_t count = size_min(BATCH, n - done);
        tensor_read_codes(tensor, first + done, count, codes);
        for (size_t i = 0; i < count; i++)
            values[done + i] =
                tensor->doubles ? double_of(codes[i]) : format_decode(&tensor->format, (uint32_t)codes[i]);
    }
}

static bool holds_native_floats(const struct tensor *tensor)
{
    return tensor->width == sizeof(float) && format_width(&tensor->format) == 32 && !tensor->column_major &&
           tensor->big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

void tensor_read_floats(const struct tensor *tensor, uint64_t first, size_t n, float *values)
{
    if (holds_native_floats(tensor)) {
        memcpy(values, tensor->data + first * sizeof *values, n * sizeof *values);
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
