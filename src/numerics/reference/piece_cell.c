#include "numerics/reference/piece_cell.h"

#include "base/memory.h"
#include "numerics/exact/doubles.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The greatest multiple of a power of two that is at most `value`. */
static int multiple_below(int value, int power)
{
    return value & -power;
}

struct piece_cell piece_cell_at(double x, int depth, int precision)
{
    if (depth >= 0) {
        const double near = truncated_to(x, depth);
        return (struct piece_cell){near, near + copysign(power_of_two(exponent_of(x) - depth), x), precision};
    }
    const int binades = 1 << -depth, first = multiple_below(exponent_of(x), binades);
    return (struct piece_cell){copysign(fmax(power_of_two(first), FLT_TRUE_MIN), x),
                               copysign(power_of_two(first + binades), x), precision};
}

double piece_input_grain(const struct piece *piece, double x)
{
    return fmax(power_of_two(exponent_of(x) + 1 - piece->input_precision), FLT_TRUE_MIN);
}

struct piece piece_over(struct piece_cell cell)
{
    struct piece piece = {.input_precision = cell.precision, .denominator = 1};
    const double last = cell.far - copysign(piece_input_grain(&piece, next_toward_zero(cell.far)), cell.far);
    piece.lo = fmin(cell.near, last);
    piece.hi = fmax(cell.near, last);
    if (exponent_of(cell.near) == exponent_of(next_toward_zero(cell.far))) {
        piece.centre = (cell.near + cell.far) / 2;
        piece.inverse_step = 2 / fabs(cell.far - cell.near);
    }
    return piece;
}

struct place place_over(struct evaluator *evaluator, struct place place, struct piece_cell cell)
{
    /* Far from 1, a formula's terms in x^2 or x^-2 must still show beside its constants. */
    const int binades = (int)size_max((size_t)abs(exponent_of(cell.near)), (size_t)abs(exponent_of(cell.far)));
    evaluator_reset(evaluator, binades <= 16 ? QUICK_PRECISION : 96 + 2 * binades);
    struct interval *const size = interval_new(&evaluator->arena);
    mpfr_set_d(size->lo.value, fabs(cell.near), MPFR_RNDN);
    mpfr_set_d(size->hi.value, fabs(cell.far), MPFR_RNDN);
    size->hi.open = true;
    place.range = cell.near < 0 ? interval_negate(&evaluator->arena, size) : size;
    return place;
}
