/* Evaluating a function on floats that come in no order, each by the polynomial of its own cell. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_CELLS_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_CELLS_H

#include "numerics/vector/cell_table.h"
#include "numerics/vector/simd.h"

/* Fusing changes no result here, since only one that the bound decides is used. */
#if WIDTH == 8
#define FUSING
#define MULTIPLY_ADD _mm512_fmadd_pd
#elif WIDTH == 4
#define FUSING __attribute__((target("fma")))
#define MULTIPLY_ADD _mm256_fmadd_pd
#else
#define FUSING
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

FUSING static bool evaluate_cells(const struct cell_table *given, const float *x, float *out, size_t n)
{
    vec_int doubts = {0};
    const struct cell_table table = *given;
    for (size_t i = 0; i < n; i += WIDTH) {
        const double *cell[WIDTH];
        UNROLLED
        for (size_t lane = 0; lane < WIDTH; lane++)
            cell[lane] = table.cells[table.slot[cell_number(x[i + lane])]].field;
        vec_int codes;
        memcpy(&codes, x + i, sizeof codes);
        const vec t = from_integers(codes & LAST_OFFSET) - (double)LAST_OFFSET / 2;
        vec field[CELL_FIELDS];
        UNROLLED
        for (size_t k = 0; k < CELL_FIELDS; k += 2)
            load_pairs(cell, k, &field[k], &field[k + 1]);
        /* Pairs of terms go together, which halves the wait for each step of Horner's rule. */
        vec value = field[CELL_TERMS - 1];
        UNROLLED
        for (int k = CELL_TERMS - 3; k >= 0; k -= 2)
            value = MULTIPLY_ADD(value, t * t, MULTIPLY_ADD(field[k + 1], t, field[k]));
        const vec_int below = (vec_int) __builtin_convertvector(value - field[CELL_DOUBT], vec_float),
                      above = (vec_int) __builtin_convertvector(value + field[CELL_DOUBT], vec_float);
        const vec_int doubtful = below != above, result = below | doubtful;
        memcpy(out + i, &result, sizeof result);
        doubts |= doubtful;
    }
    return all_true(__builtin_convertvector(doubts == 0, bits));
}

#endif
