/* Compiles a function of a C, C++ or CUDA file into a shared library that exports a struct actprec_wrapper. */
#ifndef ACTPREC_KERNELS_COMPILER_H
#define ACTPREC_KERNELS_COMPILER_H

#include "kernels/sources.h"
#include "kernels/temporary_folder.h"

struct compiled {
    struct temporary_folder *folder; /* holds the library; the caller removes it, on failure too */
    char *note;                      /* how it was compiled, if a reader should know; the caller frees it */
};

bool compile_kernel(const struct kernel_request *request, struct compiled *compiled, struct error *error);
/* Its path, which the caller frees. */
char *compiled_library(const struct compiled *compiled);

#endif
