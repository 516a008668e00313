/* A function's correctly rounded fp32 values on a tensor's elements, which come in no order. One activator belongs to
 * one thread. */
#ifndef ACTPREC_TENSOR_ACTIVATOR_H
#define ACTPREC_TENSOR_ACTIVATOR_H

#include "arrays/tensor.h"
#include "base/bounds.h"
#include "numerics/reference/piece_cache.h"
#include "numerics/vector/cell_table.h"
#include "numerics/vector/lanes.h"

enum { CHUNK = 1 << 16 };

struct activator;

/* `cache` holds the function; NULL stands for x itself. */
struct activator *activator_new(struct piece_cache *cache, const struct lanes *lanes);
void activator_free(struct activator *activator);

/* For n <= CHUNK elements from `first` on. A result is finite only if both the element and its value are.
 * Returns `results`, or the elements where they lie if those are the results. */
const float *activator_run(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n,
                           float *results);

/* Whether the tensor's results come from the cells of a function. The rest need that. */
bool activator_has_cells(const struct activator *activator, const struct tensor *tensor);
const struct cell_polynomial *activator_cell(struct activator *activator, uint32_t number);
/* As ceiling_magnitudes. */
struct bounds activator_magnitudes(struct activator *activator, struct bounds inputs);
/* An element that is not finite stays as it is. */
float activator_at(struct activator *activator, float x);

/* Elements whose results are then multiplied in fp32, as by a gated unit's u. */
struct weighted_inputs {
    const float *x, *weights; /* NULL for no weights */
};

static inline float weight_at(struct weighted_inputs inputs, size_t i)
{
    return inputs.weights ? inputs.weights[i] : 1;
}

/* The largest finite magnitude among `known` and n such products. */
float activator_largest(struct activator *activator, struct weighted_inputs inputs, size_t n, float known);

#endif
