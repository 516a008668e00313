/* CBLAS, loaded on first use. Linked, OpenBLAS would start its threads and map its buffers for every command. */
#ifndef ACTPREC_MODEL_BOUNDS_BLAS_H
#define ACTPREC_MODEL_BOUNDS_BLAS_H

#include "base/error.h"
#include "model/bounds/matrix.h"

/* OpenBLAS has a fixed number of buffers for its callers. */
enum { MAX_BLAS_CALLERS = 64 };

/* Must succeed before the first product. The library then computes on its caller's thread alone. */
bool blas_load(struct error *error);
/* False for the reference library, which is many times slower. */
bool blas_is_tuned(void);

/* product = a b, and sum += a b. Neither result may be a transposed view. */
void matrix_multiply(struct matrix a, struct matrix b, struct matrix product);
void matrix_multiply_add(struct matrix a, struct matrix b, struct matrix sum);
void matrix32_multiply(struct matrix32 a, struct matrix32 b, struct matrix32 product);
void matrix32_multiply_add(struct matrix32 a, struct matrix32 b, struct matrix32 sum);

#endif
