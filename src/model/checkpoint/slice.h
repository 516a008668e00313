/* A matrix or a vector among a tensor's elements: the whole, one expert's, or one of several that are packed together.
 */
#ifndef ACTPREC_MODEL_CHECKPOINT_SLICE_H
#define ACTPREC_MODEL_CHECKPOINT_SLICE_H

#include "arrays/tensor.h"

/* A vector is a matrix of one column. Row r is the tensor's output number (r / run) period + first + r % run. */
struct slice {
    const struct tensor *tensor; /* NULL where the model has none */
    size_t rows, columns;
    size_t start;   /* of this expert's elements */
    size_t outputs; /* of the tensor, for one expert */
    size_t period, first, run;
    bool transposed;
};

struct slice slice_whole(const struct tensor *tensor, size_t rows, size_t columns);

/* The rows from `first` on, as a row-major matrix of the values that they have in fp32. */
void slice_read(const struct slice *slice, size_t first, size_t count, float *values);

/* Of a vector; one that the model lacks counts as `count` times `absent`. The caller frees it. */
double *slice_vector(const struct slice *slice, size_t count, double absent);

/* Whether this element of the tensor is in the slice, or in its like for another expert. */
static inline bool slice_holds(const struct slice *slice, size_t element)
{
    const size_t output = (slice->transposed ? element : element / slice->columns) % slice->outputs;
    return output % slice->period - slice->first < slice->run;
}

#endif
