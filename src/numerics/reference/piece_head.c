#include "numerics/reference/piece_head.h"

#include "numerics/exact/doubles.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DENOMINATOR_BITS = 53 - GRID_BITS };

/* Covers the roundings in bounding a size. */
static const double safety = 1 + 0x1p-20;

static bool horner_is_exact(const struct piece *piece, double x_grain, double x_size)
{
    double size = 0, grain = INFINITY;
    for (int k = piece->head_terms - 1; k >= 0; k--) {
        size = (size * x_size + fabs(piece->numerator[k])) * safety;
        grain *= x_grain;
        if (piece->numerator[k] != 0)
            grain = fmin(grain, grain_of(piece->numerator[k]));
        if (size > 0x1p53 * grain)
            return false;
    }
    return true;
}

/* The odd part of the common denominator, or 0 if it is too long. */
static double odd_denominator(const struct enclosure *value)
{
    mpz_t common;
    mpz_init_set_ui(common, 1);
    for (int k = 0; k < HEAD_TERMS; k++)
        if (value->head[k])
            mpz_lcm(common, common, mpq_denref(value->head[k]));
    mpz_fdiv_q_2exp(common, common, mpz_scan1(common, 0));
    const double denominator = mpz_sizeinbase(common, 2) <= MAX_DENOMINATOR_BITS ? mpz_get_d(common) : 0;
    mpz_clear(common);
    return denominator;
}

bool piece_set_head(struct piece *piece, const struct enclosure *value, double grain, double size)
{
    struct piece headed = *piece;
    headed.kind = PIECE_HEADED;
    headed.denominator = odd_denominator(value);
    bool exact = headed.denominator != 0;
    mpq_t term;
    mpq_init(term);
    for (int k = 0; exact && k < HEAD_TERMS; k++) {
        if (!value->head[k])
            continue;
        mpq_set_d(term, headed.denominator);
        mpq_mul(term, term, value->head[k]);
        const long bits = (long)mpz_sizeinbase(mpq_numref(term), 2);
        exact = bits - (long)mpz_scan1(mpq_numref(term), 0) <= 53 &&
                labs(bits - (long)mpz_sizeinbase(mpq_denref(term), 2)) < 300;
        headed.numerator[k] = exact ? mpq_get_d(term) : 0;
        headed.head_terms = k + 1;
    }
    mpq_clear(term);
    if (!exact || !horner_is_exact(&headed, grain, size))
        return false;
    *piece = headed;
    return true;
}

/* The bits that Horner's rule needs are a convex function of the binade, so the first and the last binade need most. */
bool piece_set_head_throughout(struct piece *piece, const struct enclosure *head)
{
    const double near = fmin(fabs(piece->lo), fabs(piece->hi)), far = fmax(fabs(piece->lo), fabs(piece->hi));
    struct piece first = *piece;
    return (!piece_spans_binades(piece) || piece_set_head(&first, head, piece_input_grain(piece, near), 2 * near)) &&
           piece_set_head(piece, head, piece_input_grain(piece, far), far);
}
