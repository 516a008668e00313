/* Inputs and results as the types that a kernel takes and gives. */
#ifndef ACTPREC_KERNELS_ELEMENTS_H
#define ACTPREC_KERNELS_ELEMENTS_H

#include "kernels/wrapper/actprec_abi.h"
#include "numerics/format/format.h"

/* A kernel's type, as one row uses it. */
struct elements {
    enum actprec_element type;
    size_t size;
    struct format format; /* of the bit patterns; for doubles, what results are rounded to */
};

/* `format` is the row's format of the inputs, or of the results. */
struct elements elements_for(enum actprec_element type, const struct format *format);
/* The type of a format's bit patterns. */
enum actprec_element elements_bits_of(const struct format *format);
bool elements_are_bits(enum actprec_element type);
/* Refuse a type that would change the inputs, and bit patterns of another width than the format's. */
bool elements_check_inputs(enum actprec_element type, const struct format *in, struct error *error);
bool elements_check_results(enum actprec_element type, const struct format *out, struct error *error);

/* Writes every `stride`th value. */
void elements_write(const struct elements *elements, const float *values, size_t stride, size_t n, void *array);
/* Writes one value n times, rounded to the type. */
void elements_fill(const struct elements *elements, double value, size_t n, void *array);
/* Returns how many it read: fewer than n if one is no bit pattern of the format. */
size_t elements_read(const struct elements *elements, const void *array, size_t n, float *values);

#endif
