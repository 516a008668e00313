/* A proved bound on the greatest eigenvalue of a sum of outer products. */
#ifndef ACTPREC_MODEL_BOUNDS_EIGENVALUE_H
#define ACTPREC_MODEL_BOUNDS_EIGENVALUE_H

#include "model/bounds/matrix.h"

/* Adds the outer product of each row with itself. The sum stays exactly symmetric. */
void add_outer_products(size_t threads, struct matrix rows, struct matrix sum);
/* The bound is refined only until it is below `goal`, or the eigenvalue is seen not to be. With a NaN for a
 * goal, it comes within 2% of the eigenvalue for up to 128 rows. The matrix is spoilt. */
double eigenvalue_bound(size_t threads, struct matrix symmetric, double goal);

#endif
