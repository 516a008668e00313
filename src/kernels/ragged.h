/* An array kernel often has other code for the last few elements, or for arrays that are not aligned. So a batch's
 * inputs also reach it in short calls: of every length up to LONGEST_RAGGED_CALL, aligned and not, and then each alone.
 */
#ifndef ACTPREC_KERNELS_RAGGED_H
#define ACTPREC_KERNELS_RAGGED_H

#include "kernels/batch.h"
#include "kernels/source.h"

enum { LONGEST_RAGGED_CALL = 67 };

enum kernel_input { KERNEL_X, KERNEL_U, KERNEL_G, KERNEL_STORED, KERNEL_INPUTS };

/* Runs the kernel on one run of elements. */
typedef void array_call(void *context, void *const inputs[KERNEL_INPUTS], void *y, size_t n);

struct ragged_arrays {
    const void *inputs[KERNEL_INPUTS];
    size_t sizes[KERNEL_INPUTS]; /* of an element; 0 for an input that the kernel does not take */
    void *y;
    size_t y_size, n;
};

/* Makes the short calls, for inputs that ragged_inputs laid out. Returns 0, or the length of a call that wrote outside
 * its results. */
size_t ragged_run(array_call *call, void *context, struct ragged_arrays arrays);
bool fail_overrun(const char *who, size_t length, struct error *error);

/* The inputs of a batch's short calls. The caller frees `x`. */
struct batch ragged_inputs(const struct batches *batches, struct batch batch);
/* Where one of their `results` is further from the exact one than its fellow among the batch's n in `y`, it takes that
 * place. */
void ragged_keep_worst(const struct batches *batches, struct batch ragged, const float *results, float *y, size_t n);

#endif
