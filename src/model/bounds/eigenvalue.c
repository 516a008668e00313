#include "model/bounds/eigenvalue.h"

#include "model/bounds/blas.h"
#include "model/bounds/block.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* After k squarings the bound is at most width^(2^-(k+1)) times the eigenvalue. */
enum { TILE = 128, MAX_SQUARINGS = 7 };

struct accumulation {
    struct matrix rows, sum;
};

static void add_tile(void *context, struct matrix_panel task)
{
    const struct accumulation *const job = context;
    struct matrix_panel rows, columns;
    tile_at(job->sum.rows, TILE, task.first, &rows, &columns);
    matrix_multiply_add(transposed(matrix_columns(job->rows, rows)), matrix_columns(job->rows, columns),
                        matrix_columns(matrix_rows(job->sum, rows), columns));
    for (size_t j = columns.first; j < columns.first + columns.count; j++)
        for (size_t i = rows.first > j ? rows.first : j + 1; i < rows.first + rows.count; i++)
            matrix_row(job->sum, j)[i] = matrix_row(job->sum, i)[j];
}

void add_outer_products(size_t threads, struct matrix rows, struct matrix sum)
{
    for_each_panel(threads, tile_count(sum.rows, TILE), 1, add_tile, &(struct accumulation){rows, sum});
}

/* Divides by the Frobenius norm, and returns it. Summing by rows keeps each sum within the allowance for rounding. */
static double normalise_matrix(struct matrix matrix)
{
    double squares = 0;
    for (size_t i = 0; i < matrix.rows; i++)
        squares += dot(matrix_row(matrix, i), matrix_row(matrix, i), matrix.columns);
    const double norm = sqrt(squares), factor = norm > 0 ? 1 / norm : 0;
    for (size_t i = 0; i < matrix.rows * matrix.columns; i++)
        matrix.values[i] *= factor;
    return norm;
}

/* From the eigenvalue of the matrix that was normalised and squared so often, back to that of the first. */
static double undo_squarings(const double *norms, size_t squarings, double eigenvalue)
{
    for (size_t i = squarings; i > 0; i--)
        eigenvalue = sqrt(norms[i] * eigenvalue + ROUNDING);
    return norms[0] * (eigenvalue + ROUNDING);
}

/* The Frobenius norm bounds the eigenvalue, and the more closely the higher the power. At norm 1, the eigenvalue is at
 * least the norm of the square. */
double eigenvalue_bound(size_t threads, struct matrix symmetric, double goal)
{
    const struct matrix spare = matrix_new(symmetric.rows, symmetric.columns);
    const struct matrix powers[] = {symmetric, spare};
    double norms[MAX_SQUARINGS + 1] = {normalise_matrix(symmetric)};
    double bound = undo_squarings(norms, 0, 1), least = 0;
    for (size_t k = 1; k <= MAX_SQUARINGS && (isnan(goal) || (bound > goal && least < goal)); k++) {
        const struct matrix square = powers[k % 2];
        memset(square.values, 0, square.rows * square.columns * sizeof *square.values);
        add_outer_products(threads, powers[(k - 1) % 2], square);
        norms[k] = normalise_matrix(square);
        bound = undo_squarings(norms, k, 1);
        least = undo_squarings(norms, k - 1, norms[k]);
    }
    free(spare.values);
    return isfinite(norms[0]) ? rounded_up(bound, bound) : INFINITY;
}
