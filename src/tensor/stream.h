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
/* The same for only some of at most CHUNK elements, among which is the largest finite magnitude if that is above
 * `known`. Returns how many. */
size_t stream_run_largest(struct stream *stream, const struct operands *operands, struct element_range range,
                          float known, float *values);

#endif
