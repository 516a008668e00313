/* Checks and error messages about a batch of inputs and its results, for every kind of source. */
#ifndef ACTPREC_KERNELS_BATCH_H
#define ACTPREC_KERNELS_BATCH_H

#include "base/error.h"

#include <stddef.h>

/* Marks the results, so that check_written can tell whether an array kernel left one out. */
void mark_unwritten(float *y, size_t n);
bool check_written(const char *who, const float *x, const float *y, size_t n, struct error *error);

/* Adds a hint to the message that a result was not written. */
bool fail_unwritten(struct error *error);

struct batch {
    const float *x;
    size_t n, arity; /* x holds n inputs of `arity` floats each */
};

/* Fails with "WHO WHAT at x = ..., in the block of N inputs from ... to ...". `at` is n if the input is not known. */
bool fail_in_batch(struct error *error, const char *who, const char *what, struct batch batch, size_t at);

/* The option that names a source, quoted so that a report's commands can repeat it. The caller frees it. */
char *source_description(const char *option, const char *value);

#endif
