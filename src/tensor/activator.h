/* A function's correctly rounded fp32 values on a tensor's elements, which come in no order. One activator belongs to
 * one thread. */
#ifndef ACTPREC_TENSOR_ACTIVATOR_H
#define ACTPREC_TENSOR_ACTIVATOR_H

#include "arrays/tensor.h"
#include "numerics/reference/piece_cache.h"
#include "numerics/vector/lanes.h"

enum { CHUNK = 1 << 16 };

struct activator;

/* `cache` holds the function; NULL stands for x itself. */
struct activator *activator_new(struct piece_cache *cache, const struct lanes *lanes);
void activator_free(struct activator *activator);

/* For n <= CHUNK elements from `first` on. A result is finite only if both the element and its value are. */
void activator_run(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n, float *results);
/* The same for only some of them, in no order, among which is the largest finite magnitude if that is above `known`.
 * Returns how many. */
size_t activator_run_largest(struct activator *activator, const struct tensor *tensor, uint64_t first, size_t n,
                             float known, float *results);

#endif
