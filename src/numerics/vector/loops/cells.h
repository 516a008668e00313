/* Evaluating a function on floats that come in no order, each by the polynomial of its own cell. */
#ifndef ACTPREC_NUMERICS_VECTOR_LOOPS_CELLS_H
#define ACTPREC_NUMERICS_VECTOR_LOOPS_CELLS_H

#include "numerics/vector/cell_table.h"
#include "numerics/vector/lanes.h"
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

FUSING static bool evaluate_cells(const struct cell_polynomial *cells, const float *x, float *out, size_t n)
{
    typedef uint64_t words __attribute__((vector_size(sizeof(vec))));
    vec_int doubts = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        __builtin_prefetch(x + i + FLOATS_AHEAD);
        const double *cell[WIDTH];
        UNROLLED
        for (size_t lane = 0; lane < WIDTH; lane++)
            cell[lane] = cells[cell_number_at(x + i + lane)].word;
        vec field[CELL_FIELDS];
        load_rows(cell, field);
        UNROLLED
        for (int k = 0; k < CELL_WORDS; k++)
            field[CELL_FIELDS - 1 - k] = (vec)((words)field[k] << (64 - short_field_bits(k)));
        const vec t = from_integers(((vec_int)load_floats(x + i) & LAST_OFFSET) * 2 - LAST_OFFSET);
        /* Pairs of terms go together, which halves the wait for each step of Horner's rule. */
        vec value = field[CELL_TERMS - 1];
        UNROLLED
        for (int k = CELL_TERMS - 3; k >= 0; k -= 2)
            value = MULTIPLY_ADD(value, t * t, MULTIPLY_ADD(field[k + 1], t, field[k]));
        /* For a cell of zeros, these are zeros of opposite signs. */
        const vec_int below = (vec_int) __builtin_convertvector(field[CELL_DOUBT] - value, vec_float) ^ INT32_MIN,
                      above = (vec_int) __builtin_convertvector(field[CELL_DOUBT] + value, vec_float);
        const vec_int doubtful = below != above, result = below | doubtful;
        memcpy(out + i, &result, sizeof result);
        doubts |= doubtful;
    }
    return int_times_true(doubts) == 0;
}

#endif
