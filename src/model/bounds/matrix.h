/* Vectors and matrices, and their division into panels. Panels depend on sizes alone, and what they give is
 * added in order, so no result depends on the number of threads. */
#ifndef ACTPREC_MODEL_BOUNDS_MATRIX_H
#define ACTPREC_MODEL_BOUNDS_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

/* Row-major. A transposed one is a view for products, and its sizes are still those in memory. */
struct matrix {
    double *values;
    size_t rows, columns, stride;
    bool transposed;
};

/* The same in floats, which take half the memory and multiply twice as fast. */
struct matrix32 {
    float *values;
    size_t rows, columns, stride;
    bool transposed;
};

/* Consecutive rows or columns. */
struct matrix_panel {
    size_t first, count;
};

/* Of zeros. The caller frees `values`. */
struct matrix matrix_new(size_t rows, size_t columns);

static inline double *matrix_row(struct matrix matrix, size_t row)
{
    return matrix.values + row * matrix.stride;
}

static inline struct matrix matrix_rows(struct matrix matrix, struct matrix_panel rows)
{
    return (struct matrix){matrix_row(matrix, rows.first), rows.count, matrix.columns, matrix.stride, false};
}

static inline struct matrix matrix_columns(struct matrix matrix, struct matrix_panel columns)
{
    return (struct matrix){matrix.values + columns.first, matrix.rows, columns.count, matrix.stride, false};
}

static inline struct matrix transposed(struct matrix matrix)
{
    matrix.transposed = true;
    return matrix;
}

struct matrix32 matrix32_new(size_t rows, size_t columns);

static inline float *matrix32_row(struct matrix32 matrix, size_t row)
{
    return matrix.values + row * matrix.stride;
}

static inline struct matrix32 matrix32_rows(struct matrix32 matrix, struct matrix_panel rows)
{
    return (struct matrix32){matrix32_row(matrix, rows.first), rows.count, matrix.columns, matrix.stride, false};
}

static inline struct matrix32 matrix32_columns(struct matrix32 matrix, struct matrix_panel columns)
{
    return (struct matrix32){matrix.values + columns.first, matrix.rows, columns.count, matrix.stride, false};
}

static inline struct matrix32 transposed32(struct matrix32 matrix)
{
    matrix.transposed = true;
    return matrix;
}

/* Unlike fmax and fmin, these are never calls. */
static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

double dot(const double *a, const double *b, size_t count);
/* These work in doubles. */
double dot32(const float *a, const float *b, size_t count);
double dot_mixed(const float *a, const double *b, size_t count);
double absolute_dot(const float *a, const double *b, size_t count); /* of |a| and b */
void add_multiple32(double *sum, double factor, const float *vector, size_t count);

void subtract_mean(double *vector, size_t count);
void add_multiple(double *sum, double factor, const double *vector, size_t count);
/* Scales the vector to length 1, unless it is zero, and returns the length that it had. */
double normalise(double *vector, size_t count);

/* The one of the greatest magnitude, with its sign. */
double largest_element(const double *values, size_t count);

size_t panel_count(size_t total, size_t size);
struct matrix_panel panel_at(size_t total, size_t size, size_t index);
/* The pairs of panels on and below the diagonal of a symmetric matrix, numbered row by row. */
size_t tile_count(size_t total, size_t size);
void tile_at(size_t total, size_t size, size_t index, struct matrix_panel *rows, struct matrix_panel *columns);

typedef void panel_function(void *context, struct matrix_panel panel);
void for_each_panel(size_t threads, size_t total, size_t size, panel_function *run, void *context);

/* The indices of the values from the greatest down, the lower index first among equals. The caller frees them. */
size_t *descending_order(const double *values, size_t count);

#endif
