#include "numerics/vector/cell_table.h"

#include "base/number.h"
#include "numerics/vector/lanes.h"
#include "numerics/vector/local_piece.h"

#include <float.h>
#include <math.h>

static uint64_t low_bits(int word)
{
    return (UINT64_C(1) << short_field_bits(word)) - 1;
}

static double with_short_field(int word, double field, double short_field)
{
    return double_of((bits_of(field) & ~low_bits(word)) | bits_of(short_field) >> (64 - short_field_bits(word)));
}

static double short_field_of(int word, double packed)
{
    return double_of(bits_of(packed) << (64 - short_field_bits(word)));
}

struct cell_polynomial cell_polynomial_of(struct piece *local)
{
    /* The bound would hide the sign of a value that rounds to zero. */
    const struct bounds values = local_bounds(local, 0);
    if ((local->sign || local->bound == 0) && (float)fmax(fabs(values.lo), fabs(values.hi)) == 0)
        return (struct cell_polynomial){{local->sign < 0 ? -LEAST_KNOWN_ERROR : LEAST_KNOWN_ERROR}};
    local_economise(local, CELL_TERMS);
    double field[CELL_TERMS] = {0}, reach[CELL_TERMS] = {1};
    for (int k = 1; k < CELL_TERMS; k++)
        reach[k] = reach[k - 1] * copysign(LAST_OFFSET, local->lo);
    for (int k = 0; k < local->terms; k++)
        field[k] = local->coefficient[k] / reach[k];

    /* The bound takes in all that the packing changes, its own place in the first word included. */
    struct cell_polynomial cell;
    double doubt = local->bound + fabs(field[0]) * DBL_EPSILON * power_of_two(short_field_bits(0));
    for (int k = 1, other = CELL_TERMS - 1; k < CELL_WORDS; k++, other--) {
        cell.word[k] = with_short_field(k, field[k], field[other]);
        doubt += fabs((cell.word[k] - field[k]) * reach[k]) +
                 fabs((short_field_of(k, cell.word[k]) - field[other]) * reach[other]);
    }
    cell.word[0] = with_short_field(0, field[0], doubt * 1.125); /* its four bits lose up to a sixteenth */
    return cell;
}

struct piece cell_piece(const struct cell_polynomial *cell)
{
    struct piece local = {.kind = PIECE_PLAIN, .terms = CELL_TERMS, .bound = short_field_of(0, cell->word[0])};
    double reach = 1;
    for (int k = 0; k < CELL_TERMS; k++, reach *= LAST_OFFSET) {
        const int other = CELL_FIELDS - 1 - k;
        local.coefficient[k] = reach * (k < CELL_WORDS ? cell->word[k] : short_field_of(other, cell->word[other]));
    }
    return local;
}
