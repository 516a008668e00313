#include "model/bounds/blas.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The values that the CBLAS standard gives its enums. */
enum { ROW_MAJOR = 101, AS_STORED = 111, TRANSPOSED = 112 };

#define DGEMM(integer)                                                                                                 \
    (int order, int a_layout, int b_layout, integer rows, integer columns, integer terms, double a_factor,             \
     const double *a, integer a_stride, const double *b, integer b_stride, double c_factor, double *c,                 \
     integer c_stride)

static const char *const libraries[] = {
    "libopenblas.so.0", "libopenblas.so.3", "libopenblas.0.dylib",
    "libcblas.so.3",    "libblas.so.3",     "/System/Library/Frameworks/Accelerate.framework/Accelerate"};

/* NumPy's and SciPy's copies of OpenBLAS rename its functions, and NumPy's counts in 64 bits. */
static const struct {
    const char *dgemm, *set_threads;
    bool wide;
} spellings[] = {
    {"cblas_dgemm", "openblas_set_num_threads", false},
    {"scipy_cblas_dgemm", "scipy_openblas_set_num_threads", false},
    {"cblas_dgemm64_", "openblas_set_num_threads64_", true},
    {"scipy_cblas_dgemm64_", "scipy_openblas_set_num_threads64_", true},
};

static void(*dgemm) DGEMM(int32_t);
static void(*wide_dgemm) DGEMM(int64_t);

static bool load_library(const char *name)
{
    void *const library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; library && i < COUNT_OF(spellings); i++) {
        void *const product = dlsym(library, spellings[i].dgemm);
        if (!product)
            continue;
        if (spellings[i].wide)
            *(void **)&wide_dgemm = product;
        else
            *(void **)&dgemm = product;
        void (*set_threads)(int);
        *(void **)&set_threads = dlsym(library, spellings[i].set_threads);
        if (set_threads)
            set_threads(1);
        return true;
    }
    return false;
}

static bool find_library(struct error *error)
{
    const char *const chosen = getenv("ACTPREC_BLAS");
    if (chosen && *chosen)
        return load_library(chosen) ||
               fail_environment(error, "ACTPREC_BLAS names '%.500s', which is no library with cblas_dgemm", chosen);
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (load_library(libraries[i]))
            return true;
    return fail_environment(error, "no BLAS library was found. Install OpenBLAS (on Debian: apt install libopenblas0), "
                                   "or name one in ACTPREC_BLAS; --quick needs none");
}

/* The library reads these variables as it loads, and so starts no threads. A suite's kernels must not inherit them. */
bool blas_load(struct error *error)
{
    static const char *const variables[] = {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
    if (dgemm || wide_dgemm)
        return true;
    char *before[COUNT_OF(variables)];
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *const value = getenv(variables[i]);
        before[i] = value ? copy_string(value) : NULL;
        setenv(variables[i], "1", true);
    }
    const bool ok = find_library(error);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (before[i])
            setenv(variables[i], before[i], true);
        else
            unsetenv(variables[i]);
        free(before[i]);
    }
    return ok;
}

static void multiply(struct matrix a, struct matrix b, double kept, struct matrix c)
{
    const int a_layout = a.transposed ? TRANSPOSED : AS_STORED, b_layout = b.transposed ? TRANSPOSED : AS_STORED;
    const int32_t rows = (int32_t)c.rows, columns = (int32_t)c.columns,
                  terms = (int32_t)(a.transposed ? a.rows : a.columns);
    const int32_t a_stride = (int32_t)a.stride, b_stride = (int32_t)b.stride, c_stride = (int32_t)c.stride;
    if (dgemm)
        dgemm(ROW_MAJOR, a_layout, b_layout, rows, columns, terms, 1, a.values, a_stride, b.values, b_stride, kept,
              c.values, c_stride);
    else
        wide_dgemm(ROW_MAJOR, a_layout, b_layout, rows, columns, terms, 1, a.values, a_stride, b.values, b_stride, kept,
                   c.values, c_stride);
}

void matrix_multiply(struct matrix a, struct matrix b, struct matrix product)
{
    multiply(a, b, 0, product);
}

void matrix_multiply_add(struct matrix a, struct matrix b, struct matrix sum)
{
    multiply(a, b, 1, sum);
}
