/* What the sources share about a batch of inputs and its results. */
#ifndef ACTPREC_ENGINE_BATCH_H
#define ACTPREC_ENGINE_BATCH_H

#include "base/error.h"

#include <stddef.h>

/* Marks the results, so that first_unwritten can tell which ones an array kernel left out. */
void mark_unwritten(float *y, size_t n);
/* n if there is none. */
size_t first_unwritten(const float *y, size_t n);

/* Fails with "WHO WHAT at x = ..., in the block of N inputs from ... to ...". `at` is n if the input is not known. */
bool fail_in_batch(struct error *error, const char *who, const char *what, const float *x, size_t n, size_t at);

#endif
