#include "kernels/elements.h"

#include "arrays/store.h"
#include "arrays/tensor.h"
#include "base/memory.h"
#include "numerics/format/values.h"

static const struct {
    const char *name;
    size_t size;
    const char *format; /* whose values it holds; NULL for bit patterns of the row's own */
} types[] = {
    [ACTPREC_NONE] = {"nothing", 0, "fp32"},      [ACTPREC_FLOAT] = {"float", 4, "fp32"},
    [ACTPREC_DOUBLE] = {"double", 8, "fp32"},     [ACTPREC_HALF] = {"half", 2, "fp16"},
    [ACTPREC_BFLOAT16] = {"bfloat16", 2, "bf16"}, [ACTPREC_BITS8] = {"uint8_t", 1, NULL},
    [ACTPREC_BITS16] = {"uint16_t", 2, NULL},     [ACTPREC_BITS32] = {"uint32_t", 4, NULL},
};

bool elements_are_bits(enum actprec_element type)
{
    return !types[type].format;
}

struct elements elements_for(enum actprec_element type, const struct format *format)
{
    struct elements elements = {type, types[type].size, *format};
    if (type != ACTPREC_DOUBLE)
        elements.format = elements_are_bits(type) ? format_unmodified(format) : format_named(types[type].format);
    return elements;
}

enum actprec_element elements_bits_of(const struct format *format)
{
    enum actprec_element type = ACTPREC_BITS8;
    while (types[type].size < pattern_size(format))
        type++;
    return type;
}

static bool check_width(enum actprec_element type, const struct format *format, const char *verb, const char *options,
                        struct error *error)
{
    return !elements_are_bits(type) || type == elements_bits_of(format) ||
           fail_input(error, "it %s bit patterns in a %s, and those of %s have %d bits; name its format with %s", verb,
                      types[type].name, format->name, format_width(format), options);
}

bool elements_check_inputs(enum actprec_element type, const struct format *in, struct error *error)
{
    const struct elements elements = elements_for(type, in);
    const struct format plain = format_unmodified(in);
    if (type != ACTPREC_DOUBLE && !elements_are_bits(type) && !format_holds(&elements.format, &plain))
        return fail_input(error, "it takes a %s, which cannot hold every input in %s; give --fmt %s or --in %s",
                          types[type].name, in->name, elements.format.name, elements.format.name);
    return check_width(type, in, "takes", "--fmt or --in", error);
}

bool elements_check_results(enum actprec_element type, const struct format *out, struct error *error)
{
    return check_width(type, out, "gives", "--fmt", error);
}

/* In lent memory they are in place already. */
static void copy_floats(float *to, const float *from, size_t n)
{
    if (to != from)
        memcpy(to, from, n * sizeof *from);
}

void elements_write(const struct elements *elements, const float *values, size_t stride, size_t n, void *array)
{
    if (elements->type == ACTPREC_FLOAT && stride == 1) {
        copy_floats(array, values, n);
    } else if (elements->type == ACTPREC_FLOAT) {
        for (size_t i = 0; i < n; i++)
            ((float *)array)[i] = values[i * stride];
    } else if (elements->type == ACTPREC_DOUBLE) {
        for (size_t i = 0; i < n; i++)
            ((double *)array)[i] = values[i * stride];
    } else {
        for (size_t i = 0; i < n; i++) {
            const uint32_t code = format_encode(&elements->format, values[i * stride]);
            memcpy((char *)array + i * elements->size, &code, elements->size);
        }
    }
}

void elements_fill(const struct elements *elements, double value, size_t n, void *array)
{
    const float rounded = (float)format_round(&elements->format, value);
    if (elements->type != ACTPREC_DOUBLE)
        elements_write(elements, &rounded, 0, n, array);
    for (size_t i = 0; elements->type == ACTPREC_DOUBLE && i < n; i++)
        ((double *)array)[i] = value;
}

size_t elements_read(const struct elements *elements, const void *array, size_t n, float *values)
{
    if (elements->type == ACTPREC_FLOAT) {
        copy_floats(values, array, n);
    } else if (elements->type == ACTPREC_DOUBLE) {
        /* A double that went through a float on its way to the format would be rounded twice. */
        for (size_t i = 0; i < n; i++)
            values[i] = (float)format_round(&elements->format, ((const double *)array)[i]);
    } else {
        const int width = format_width(&elements->format);
        for (size_t i = 0; i < n; i++) {
            const uint64_t code = little_endian((const unsigned char *)array + i * elements->size, elements->size);
            if (code >> width)
                return i;
            values[i] = (float)format_decode(&elements->format, (uint32_t)code);
        }
    }
    return n;
}
