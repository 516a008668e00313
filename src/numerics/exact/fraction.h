/* Exact algebra on quotients of polynomials in a few symbols, with rational coefficients. */
#ifndef ACTPREC_NUMERICS_EXACT_FRACTION_H
#define ACTPREC_NUMERICS_EXACT_FRACTION_H

#include "numerics/exact/arena.h"

#include <stdbool.h>

enum { MAX_SYMBOLS = 16, MAX_DIVISORS = 8, NO_SYMBOL = -1 };

struct term {
    mpq_srcptr coefficient;
    int16_t power[MAX_SYMBOLS]; /* may be negative */
};

/* Its terms are not zero, and are sorted by their powers, so equal polynomials look alike. */
struct polynomial {
    int count;
    const struct term *terms;
};

/* The numerator over a power of each of the algebra's divisors. Keeping those apart spares a greatest common divisor.
 */
struct fraction {
    struct polynomial numerator;
    int16_t power[MAX_DIVISORS]; /* may be negative */
};

/* Start it with the arena alone. */
struct algebra {
    struct arena *arena;
    double symbol_bits[MAX_SYMBOLS]; /* about log2 of each symbol's size; it only guides choices */
    struct polynomial divisors[MAX_DIVISORS];
    int divisor_count;
    size_t terms_made;
    bool failed; /* something grew too large, and every result since is meaningless */
};

struct fraction fraction_of_term(struct algebra *algebra, struct term term);
struct fraction fraction_of_rational(struct algebra *algebra, mpq_srcptr value);
struct fraction fraction_of_double(struct algebra *algebra, double value);
struct fraction fraction_of_symbol(struct algebra *algebra, int symbol);

struct fraction fraction_add(struct algebra *algebra, struct fraction a, struct fraction b);
struct fraction fraction_subtract(struct algebra *algebra, struct fraction a, struct fraction b);
struct fraction fraction_multiply(struct algebra *algebra, struct fraction a, struct fraction b);
struct fraction fraction_scale(struct algebra *algebra, double factor, struct fraction a);
/* For an exponent that is not negative. */
struct fraction fraction_power(struct algebra *algebra, struct fraction a, int exponent);

/* For a fraction that is not zero. */
struct term fraction_largest_term(const struct algebra *algebra, struct fraction a);
/* The same value with that term alone for its numerator; the rest becomes a divisor whose largest term is 1. */
struct fraction fraction_factored(struct algebra *algebra, struct fraction a);
/* For a fraction in that form. */
struct fraction fraction_invert(struct algebra *algebra, struct fraction factored);
/* The same value with no negative power of a divisor. */
struct fraction fraction_expanded(struct algebra *algebra, struct fraction a);

bool fraction_has_divisor(struct fraction a);
/* The q for which a = q b as written, or NULL. Neither is zero. */
mpq_srcptr fraction_ratio(struct algebra *algebra, struct fraction a, struct fraction b);
/* Whether no symbol but this one is in the term. */
bool term_is_power_of(const struct term *term, int symbol);

#endif
