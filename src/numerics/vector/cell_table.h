/* A function of a float, as one short polynomial for each cell: the floats that share their leading bits. */
#ifndef ACTPREC_NUMERICS_VECTOR_CELL_TABLE_H
#define ACTPREC_NUMERICS_VECTOR_CELL_TABLE_H

#include <stdint.h>
#include <string.h>

enum { OFFSET_BITS = 16, LAST_OFFSET = (1 << OFFSET_BITS) - 1, CELLS = 1 << (32 - OFFSET_BITS) };
enum { CELL_TERMS = 7, CELL_DOUBT = CELL_TERMS, CELL_FIELDS }; /* one line of the cache, taken in pairs */

/* The coefficients, in a float's offset from the middle of the cell; then a bound on the error. */
struct cell_polynomial {
    double field[CELL_FIELDS];
};

struct cell_table {
    uint32_t *slot; /* for each cell, its place in `cells` */
    struct cell_polynomial *cells;
};

static inline uint32_t bits_of_float(float value)
{
    uint32_t code;
    memcpy(&code, &value, sizeof code);
    return code;
}

static inline uint32_t cell_number(float x)
{
    return bits_of_float(x) >> OFFSET_BITS;
}

#endif
