/* A function of a float, as one short polynomial for each cell: the floats that share their leading bits. */
#ifndef ACTPREC_NUMERICS_VECTOR_CELL_TABLE_H
#define ACTPREC_NUMERICS_VECTOR_CELL_TABLE_H

#include <stdint.h>
#include <string.h>

enum { OFFSET_BITS = 16, LAST_OFFSET = (1 << OFFSET_BITS) - 1, CELLS = 1 << (32 - OFFSET_BITS) };
enum { CELL_WORDS = 4, CELL_TERMS = 2 * CELL_WORDS - 1, CELL_DOUBT = CELL_TERMS, CELL_FIELDS };

/* The coefficients, in twice a float's offset from the middle of the cell, and then a bound on the error. Fetching them
 * costs more than using them, so they share four doubles: word k is field k as it stands, and its last few bits are the
 * leading bits of field 7 - k. A cell of zeros decides nothing. */
struct cell_polynomial {
    double word[CELL_WORDS];
};

/* How many bits that is, the sign and the exponent included. */
static inline int short_field_bits(int word)
{
    return 16 + 4 * word;
}

struct piece;

/* For a local piece on all of a cell. */
struct cell_polynomial cell_polynomial_of(struct piece *local);
/* The local piece again, except that its t rises with the offset, and that it has no `lo` or `hi`. */
struct piece cell_piece(const struct cell_polynomial *cell);

static inline uint32_t bits_of_float(float value)
{
    uint32_t code;
    memcpy(&code, &value, sizeof code);
    return code;
}

static inline float float_of_bits(uint32_t code)
{
    float value;
    memcpy(&value, &code, sizeof value);
    return value;
}

static inline uint32_t cell_number(float x)
{
    return bits_of_float(x) >> OFFSET_BITS;
}

/* The same in one load. */
static inline uint16_t cell_number_at(const float *x)
{
    uint16_t halves[2];
    memcpy(halves, x, sizeof halves);
    return halves[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__];
}

static inline float float_in_cell(uint32_t number, uint32_t offset)
{
    return float_of_bits(number << OFFSET_BITS | offset);
}

#endif
