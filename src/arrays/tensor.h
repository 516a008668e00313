/* An array of numbers as it lies in a file. Elements are numbered in row-major order, whatever the file's own. */
#ifndef ACTPREC_ARRAYS_TENSOR_H
#define ACTPREC_ARRAYS_TENSOR_H

#include "numerics/format/format.h"

#include <stdint.h>

enum { MAX_RANK = 64 };

struct tensor {
    char *name; /* NULL if the file gives none */
    uint64_t count;
    size_t rank;
    uint64_t shape[MAX_RANK];
    struct format format; /* fp32 for doubles and text */
    bool doubles;         /* else the elements are bit patterns of `format` */
    bool powers_of_two;   /* or they are e8m0, as only a scale's can be */
    bool untyped;         /* the file gives only their width, and --stored their format */
    bool big_endian, column_major;
    size_t width; /* of an element, in bytes */
    const unsigned char *data;
    struct tensor_scale *scale; /* if set, the elements are doubles that it computes, and `data` is NULL */
};

/* An FP8 tensor and its scale. The factors are in row-major order, and each serves one tile of the elements. */
struct tensor_scale {
    struct tensor elements, factors;
    uint64_t tile[MAX_RANK]; /* its length along each axis */
};

/* Whether it is stored in 8 bits or fewer, with or without a scale. */
static inline bool tensor_is_quantised(const struct tensor *tensor)
{
    return tensor->scale || tensor->width == 1;
}

/* The bytes that hold one bit pattern of the format: 1, 2 or 4. */
size_t pattern_size(const struct format *format);
/* The length of the last axis. */
uint64_t tensor_row_length(const struct tensor *tensor);
/* Elements `first` to `first + n - 1`, exactly. These are safe from several threads at once. */
void tensor_read(const struct tensor *tensor, uint64_t first, size_t n, double *values);
/* The same, with doubles rounded to the nearest float. */
void tensor_read_floats(const struct tensor *tensor, uint64_t first, size_t n, float *values);
/* The same elements where they lie, if they are floats there, or else in `buffer`. */
const float *tensor_view_floats(const struct tensor *tensor, uint64_t first, size_t n, float *buffer);
/* Their bit patterns. */
void tensor_read_codes(const struct tensor *tensor, uint64_t first, size_t n, uint64_t *codes);

#endif
