/* The sizes of a checkpoint's weights. */
#ifndef ACTPREC_MODEL_WEIGHTS_H
#define ACTPREC_MODEL_WEIGHTS_H

#include "model/checkpoint/checkpoint.h"

struct weight_sizes {
    double largest; /* with its sign */
    double squares, count;
};

/* `offset` is added to each before it is squared. */
struct weight_sizes sizes_of_slice(const struct slice *slice, double offset);

/* The largest of all that transformers loads, and the tensor that holds it. A weight that is not finite in fp32 is bad
 * input. */
bool largest_weight(const struct checkpoint *checkpoint, size_t threads, double *largest, const struct tensor **holder,
                    struct error *error);

#endif
