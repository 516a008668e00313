/* Computes a quantity on any range of a tensor's elements. One stream belongs to one thread. */
#ifndef ACTPREC_TENSOR_STREAM_H
#define ACTPREC_TENSOR_STREAM_H

#include "tensor/activator.h"
#include "tensor/cast/blocks.h"
#include "tensor/operands.h"

struct stream;

/* `factors` hold the functions of x and of u; NULL stands for the input itself. */
struct stream *stream_new(const struct quantity *quantity, struct piece_cache *const factors[ROLES]);
void stream_free(struct stream *stream);

/* The range is of whole runs of HADAMARD_SIZE, if the quantity is rotated. */
void stream_run(struct stream *stream, const struct operands *operands, struct element_range range, float *values);

/* That of x, if it has cells, and the quantity is its result times one other tensor's factor at most; else NULL. */
struct activator *stream_weighted_activator(const struct stream *stream, const struct operands *operands);
/* What it takes for at most CHUNK elements. They last until the stream's next use. */
struct weighted_inputs stream_weighted_inputs(struct stream *stream, const struct operands *operands,
                                              struct element_range range);

#endif
