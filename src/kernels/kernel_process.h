/* The child process that loads a library and calls its kernel, and the memory that it shares with us.
 * It sends one byte on its channel when it has loaded the kernel. For each byte that it receives after that, it
 * computes a batch and sends one back. */
#ifndef ACTPREC_KERNELS_KERNEL_PROCESS_H
#define ACTPREC_KERNELS_KERNEL_PROCESS_H

#include "kernels/ragged.h"
#include "kernels/source.h"
#include "kernels/wrapper/actprec_abi.h"

/* The slack keeps a kernel that writes past n from harm, until the short calls find it out. */
enum { SHARED_LENGTH = MAX_BATCH + 4096 };

struct kernel_signature {
    struct actprec_types types;
    bool takes_arrays; /* and so could leave a result unwritten */
};

struct shared_memory {
    /* These come first, to start on pages. They have room for doubles, and hold elements of the signature's types. */
    double inputs[KERNEL_INPUTS][SHARED_LENGTH], y[SHARED_LENGTH];
    bool ragged;                            /* the batch is that of ragged_inputs */
    size_t overran;                         /* as ragged_run returns it */
    size_t n, sizes[KERNEL_INPUTS], y_size; /* the sizes are those of an element */
    volatile size_t position;               /* of the input that a scalar kernel is working on */
    struct kernel_signature signature;      /* set on loading */
    bool loaded;
    struct error load_error; /* if it is not loaded */
};

enum kernel_kind {
    KERNEL_SCALAR,  /* T f(T) */
    KERNEL_ARRAY,   /* void f(const T *in, T *out, size_t n) */
    KERNEL_WRAPPED, /* a struct actprec_wrapper, which tells its own signature */
};

struct kernel_symbol {
    enum kernel_kind kind;
    enum actprec_element type; /* T; any type of bit patterns serves for all widths */
    const char *library, *name;
};

struct kernel_process_setup {
    const struct kernel_symbol *symbol;
    struct shared_memory *shared;
};

/* A child_main, whose context is a struct kernel_process_setup. */
int kernel_process_main(void *context);

#endif
