#include "model/bounds/blas.h"

#include "base/memory.h"
#include "base/text.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The values that the CBLAS standard gives its enums. */
enum { ROW_MAJOR = 101, AS_STORED = 111, TRANSPOSED = 112 };

#define GEMM(integer, real)                                                                                            \
    (int order, int a_layout, int b_layout, integer rows, integer columns, integer terms, real a_factor,               \
     const real *a, integer a_stride, const real *b, integer b_stride, real c_factor, real c[], integer c_stride)

static const char *const libraries[] = {
    "libopenblas.so.0", "libopenblas.so.3", "libopenblas.0.dylib",
    "libcblas.so.3",    "libblas.so.3",     "/System/Library/Frameworks/Accelerate.framework/Accelerate"};

/* NumPy's and SciPy's copies of OpenBLAS rename its functions, and NumPy's counts in 64 bits. */
static const struct spelling {
    const char *prefix, *suffix;
} spellings[] = {{"", ""}, {"scipy_", ""}, {"", "64_"}, {"scipy_", "64_"}};

/* Functions that only a tuned library has. */
static const char *const marks_of_speed[] = {"openblas_get_config", "bli_info_get_version_str",
                                             "mkl_get_version",     "ATL_buildinfo",
                                             "appleblas_sgeadd",    "flexiblas_get_version"};

static struct {
    void *dgemm, *sgemm;
    bool wide, tuned;
} blas;

static void *find_function(void *library, struct spelling spelling, const char *name)
{
    return dlsym(library, phrase_printf("%s%s%s", spelling.prefix, name, spelling.suffix).text);
}

static bool load_library(const char *name)
{
    void *const library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; library && i < COUNT_OF(spellings); i++) {
        blas.sgemm = find_function(library, spellings[i], "cblas_sgemm");
        blas.dgemm = blas.sgemm ? find_function(library, spellings[i], "cblas_dgemm") : NULL;
        if (!blas.dgemm)
            continue;
        blas.wide = *spellings[i].suffix != '\0';
        for (size_t mark = 0; mark < COUNT_OF(marks_of_speed); mark++)
            blas.tuned |= find_function(library, spellings[i], marks_of_speed[mark]) != NULL;
        void (*set_threads)(int);
        *(void **)&set_threads = find_function(library, spellings[i], "openblas_set_num_threads");
        if (set_threads)
            set_threads(1);
        return true;
    }
    return false;
}

bool blas_is_tuned(void)
{
    return blas.tuned;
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
    if (blas.dgemm)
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

#define DEFINE_MULTIPLY(name, matrix_type, real, function)                                                             \
    static void name(struct matrix_type a, struct matrix_type b, real kept, struct matrix_type c)                      \
    {                                                                                                                  \
        void(*narrow) GEMM(int32_t, real);                                                                             \
        void(*wide) GEMM(int64_t, real);                                                                               \
        *(void **)&narrow = *(void **)&wide = (function);                                                              \
        const int a_layout = a.transposed ? TRANSPOSED : AS_STORED, b_layout = b.transposed ? TRANSPOSED : AS_STORED;  \
        const int32_t rows = (int32_t)c.rows, columns = (int32_t)c.columns,                                            \
                      terms = (int32_t)(a.transposed ? a.rows : a.columns);                                            \
        const int32_t a_stride = (int32_t)a.stride, b_stride = (int32_t)b.stride, c_stride = (int32_t)c.stride;        \
        if (blas.wide)                                                                                                 \
            wide(ROW_MAJOR, a_layout, b_layout, rows, columns, terms, 1, a.values, a_stride, b.values, b_stride, kept, \
                 c.values, c_stride);                                                                                  \
        else                                                                                                           \
            narrow(ROW_MAJOR, a_layout, b_layout, rows, columns, terms, 1, a.values, a_stride, b.values, b_stride,     \
                   kept, c.values, c_stride);                                                                          \
    }

DEFINE_MULTIPLY(multiply, matrix, double, blas.dgemm)
DEFINE_MULTIPLY(multiply32, matrix32, float, blas.sgemm)

void matrix_multiply(struct matrix a, struct matrix b, struct matrix product)
{
    multiply(a, b, 0, product);
}

void matrix_multiply_add(struct matrix a, struct matrix b, struct matrix sum)
{
    multiply(a, b, 1, sum);
}

void matrix32_multiply(struct matrix32 a, struct matrix32 b, struct matrix32 product)
{
    multiply32(a, b, 0, product);
}

void matrix32_multiply_add(struct matrix32 a, struct matrix32 b, struct matrix32 sum)
{
    multiply32(a, b, 1, sum);
}
